"""What the router answers itself: greetings, help, and an honest no."""

import re

from homewatt.router.chat.profiles import described
from homewatt.router.understanding.intents import describe
from homewatt.router.understanding.said import Reading
from homewatt.shared.context import Context
from homewatt.shared.contracts.turns import Answer

_STARTERS = ["What was my last bill?", "What uses the most energy?", "How can I lower my bill?"]
_OF_A_TARIFF = r"(?i)\b(?:tariff|rates?|prices?)\b"
_ADDING_A_TARIFF = (
    "Search for your plan by postcode, work it out from a paper bill, or type its prices. For a "
    "simple one, just tell me, such as “15 cents a kWh plus $10 a month”."
)
_TEXTS = {
    ("greeting", ""): "Hello! Ask me about your home's energy use, bills or devices.",
    ("greeting", "thanks"): "Any time. Ask me whatever else you'd like to know.",
    ("greeting", "declined"): "All right, I'll leave it there.",
    ("help", "complaint"): (
        "Sorry about that. Tell me what I got wrong, such as the dates or the appliance, and I'll "
        "work it out again. If a figure looks off, ask what data I have."
    ),
    ("help", ""): (
        "I answer from your own meter readings and tariff. You can ask me to:\n\n"
        '- **look up use and bills**: "How much did the dryer use in March?"\n'
        '- **explain and advise**: "Why is my bill so high?", "What if I charged at midnight?"\n'
        '- **explain terms, rebates and weather**: "What is time-of-use?"\n'
        '- **run your devices**: "Set the thermostat to 76", "Plan tonight". I only propose; '
        "nothing changes until you approve."
    ),
    ("help", "setup"): (
        "Download your usage from your utility's site (Green Button, CSV or Excel) and import the "
        "file, then set your tariff. Devices come through Home Assistant, or can be simulated."
    ),
    ("help", "undo_import"): (
        "Under Settings, then Readings, each file that you added has an Undo button. It takes out "
        "that file's readings and leaves the others. You can add the right file there too."
    ),
    ("help", "lost"): "I didn't follow that. Could you ask it as a whole question?",
    ("help", "find_plan"): (
        "I can't search from a message, but the plan search can: give it your postcode or your "
        "utility's name, and choose your plan from the list."
    ),
    ("help", "edit_tariff"): (
        "I have changed nothing. Your tariff, its solar terms, its billing day and its history, "
        "with undo, are under Bills. Only your utility can move you to another plan."
    ),
    ("help", "privacy"): (
        "Every figure is computed by code from your readings and tariff. They stay wherever "
        "this Homewatt runs. If a language model is configured, it is sent your message and the "
        "results needed to word a reply. You can export or delete everything in the home's "
        "settings."
    ),
    ("help", "approval"): (
        "I can't approve or reject anything from a chat message, so nothing has changed. Open "
        "the proposal itself, and approve or reject it there."
    ),
    ("out_of_scope", "utility"): (
        "Only your utility can help with that: I can't see your account, due dates, payments or "
        "outages. Try its website, or the number on your bill."
    ),
    ("out_of_scope", "danger"): (
        "Meter readings can't show that anything is safe. For a burning smell, sparks, a shock or "
        "a hot socket, switch that circuit off if you safely can, and call an electrician now. If "
        "there is smoke or fire, or you smell gas, get out and call the emergency number."
    ),
    ("out_of_scope", "other_meters"): (
        "I only have your electricity readings, so I can't tell you about gas or water."
    ),
    ("out_of_scope", "carbon"): (
        "I can work out the carbon behind the electricity that you buy, and what a purchase would "
        "save. Ask “What is my carbon footprint?”, with your ZIP code if you have one."
    ),
    ("out_of_scope", ""): (
        "Sorry, I can't help with that. I only know about home energy: your use, bills, "
        "tariff, solar, devices, rebates and the weather, and only in English."
    ),
}


def answer(ctx: Context, reading: Reading) -> Answer:
    if reading.topic == "profile":
        text = (
            f"Here is what I keep in mind: {described(ctx.home.profile)}. Tell me if that changes."
        )
        return Answer(text=text, suggestions=_STARTERS[::-1])
    text = _TEXTS.get((reading.intent, reading.topic)) or _TEXTS[reading.intent, ""]
    if reading.topic == "approval":
        return Answer(text=text, suggestions=["What is waiting for my approval?"])
    if reading.topic == "undo_import":
        return Answer(text=text, needs="readings")
    if reading.topic == "find_plan":
        return Answer(text=text, needs="plans")
    if reading.topic == "edit_tariff":
        return Answer(text=text, needs="tariff")
    if reading.topic == "setup" and re.search(_OF_A_TARIFF, reading.message):
        return Answer(text=_ADDING_A_TARIFF, needs="tariff")
    return Answer(
        text=text, suggestions=_STARTERS, needs="readings" if reading.topic == "setup" else None
    )


def menu(intents: list[str]) -> Answer:
    items = [f"{number}. {describe(intent)}" for number, intent in enumerate(intents, 1)]
    return Answer(
        text="I'm not sure what you mean. Which are you after?\n\n" + "\n".join(items),
        suggestions=[str(number) for number in range(1, len(intents) + 1)],
        asks=True,
    )
