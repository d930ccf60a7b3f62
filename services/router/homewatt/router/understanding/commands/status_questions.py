"""Messages that order nothing: questions about devices, and words about a proposal."""

import re

from homewatt.router.understanding.commands.implied_device import spoken_of
from homewatt.router.understanding.commands.tagging import Clause
from homewatt.router.understanding.commands.vocabulary import first_in
from homewatt.router.understanding.said import Doubt, Reading, Said
from homewatt.shared.contracts.commands import ProposalTalk, Proposing, Status


def talk(said: Said, about: str, clauses: list[Clause]) -> Reading:
    """It keeps what made the proposal, which the next message may yet correct."""
    last = said.last.request if said.last else None
    subject = last.subject if isinstance(last, ProposalTalk) else last
    subject = subject if isinstance(subject, Proposing) and subject.proposal_id else None
    devices = named_in(clauses)
    request = ProposalTalk.model_validate({"about": about, "devices": devices, "subject": subject})
    return Reading(
        said.message, said.intent, request=request, things=devices or spoken_of(said.last)
    )


def status(said: Said, clauses: list[Clause]) -> Reading:
    asking = [clause for clause in clauses if clause.role == "question"] or clauses
    text = " ".join(clause.text for clause in asking)
    devices, about = named_in(asking), first_in(text, "about") or "state"
    if not (devices or said.intent == "device_list" or any(c.has("every") for c in asking)):
        if any(clause.has("it") for clause in asking) and not any(c.has("air") for c in asking):
            devices = named_in(clauses) or spoken_of(said.last)
        if about == "state" and first_in(text, "figures") in ("setpoint", "temperature"):
            devices = devices or ["thermostat"]
    is_yes_or_no = re.match(r"(?!.*\b(?:what|which|when|how|or)\b).*\b(?:is|are|leave)\b", text)
    fields = {"about": about, "figure": first_in(text, "figures"), "devices": devices}
    request = Status.model_validate(
        fields | {"whether": first_in(text, "whether") if is_yes_or_no else ""}
    )
    unread = [w for c in asking if c.role != "background" for w in c.unread_besides("status")]
    doubt = None
    if unread:
        nearest = f"What is the {devices[0]} doing?" if devices else "What is on right now?"
        question = (
            f"I did not understand “{unread[0]}”. I can tell how a device is now, what it can do "
            "and what is scheduled for it. Which would help?"
        )
        doubt = Doubt(question, [nearest, "What is scheduled?"], unread=unread)
    intent = said.intent if said.intent == "device_list" else "device_status"
    return Reading(said.message, intent, request=request, doubt=doubt, things=devices)


def named_in(clauses: list[Clause]) -> list[str]:
    return list(dict.fromkeys(clause.device for clause in clauses if clause.device))
