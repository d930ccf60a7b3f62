"""A chat reply as it should be spoken: short, with no markup, and with its symbols in words."""

import calendar
import re

from homewatt.router.chat.records import Reply
from homewatt.router.markdown import Node, nodes_of
from homewatt.shared.domain import wording

ENOUGH_WORDS = 50  # about twenty seconds
MOST_CAVEAT_WORDS = 25
_NOTE = "Note: "
_NAMES = {name[:3]: name for name in (*calendar.month_name[1:], *calendar.day_name)}
_MONTH = "|".join(calendar.month_abbr[1:])
_DAY = "|".join(calendar.day_abbr)
_IN_WORDS = [
    (r"(?<=\d)\s?[-–]\s?(?=[$€£]?\d)", " to "),
    (r"(?<=\w)/(?=kWh?\b|day\b|month\b|year\b)", " a "),
    (r"\b(a|each|per|one|every) kWh\b", r"\1 kilowatt hour"),
    (r"\bkWh\b", "kilowatt hours"),
    (r"\b(a|each|per|one|every) kW\b", r"\1 kilowatt"),
    (r"\bkW\b", "kilowatts"),
    (r"(?<=\d) h\b", " hours"),
    (r"(?<=\d) min\b", " minutes"),
    (r"(?<=\d) mph\b", " miles an hour"),
    (r"(?<=\d) km/h\b", " kilometres an hour"),
    (r"(?<=\d) W\b", " watts"),
    (r"(?<=\d) kg\b", " kilograms"),
    (r" ?°[FC]\b", " degrees"),
    (r"(?<=\d)%", " percent"),
    (r"(?<![\w)])[-−](?=[$€£]?\d)", "minus "),
    (r"(?<![\d.,])1 (cent|hour|minute)s\b", r"1 \1"),
    (r"\b(\d[\d,]{2,20})\.\d(?= kilo)", r"about \1"),
    (r" ?\(([^()]*)\)", r", \1,"),
    (r",(?=[.,:;?])|(?<=\?)”?[.,]|[“”\"]|\[\d+\]|https?://\S+", ""),
]


def spoken(reply: Reply) -> str:
    """A question comes last, because Home Assistant listens on only after a question mark."""
    sentences, caveats = _sentences(reply.text)
    if reply.proposal and reply.proposal.get("status") == "pending":
        title = str(reply.proposal.get("title", "")).rstrip(".")
        said = [f"I propose: {title}.", *reply.proposal.get("misses", [])]
        said += [each for each in sentences if each.startswith("Expected cost")][:1]
        said.append(reply.proposal.get("simulation_note") or "")
        return _in_words([*said, "Nothing changes until you approve it on Homewatt's page."])
    question = [each for each in sentences if each.endswith("?")][-1:] if reply.asks else []
    answer = [each for each in sentences if each not in question]
    is_about_danger = "emergency" in reply.text
    said = list(answer) if is_about_danger else _opening(answer, ENOUGH_WORDS) or answer[:1]
    said += _opening(caveats, MOST_CAVEAT_WORDS)
    if len(said) < len(answer) + len(caveats):
        said.append("There is more on Homewatt's page.")
    return _in_words([*said, *question]) or "The answer is on Homewatt's page."


def _sentences(markdown: str) -> tuple[list[str], list[str]]:
    """Those of the answer, and those of its caveats. Tables and commands cannot be spoken."""
    answer: list[str] = []
    caveats: list[str] = []
    for line in filter(None, map(str.strip, _plain(nodes_of(markdown)).splitlines())):
        whole = line.removeprefix(_NOTE) + ("" if line[-1] in ".?!:" else ".")
        found = [each for each in re.split(r"(?<=[.?!]) (?=[A-Z“])", whole) if "`" not in each]
        (caveats if line.startswith(_NOTE) else answer).extend(found)
    return answer, caveats


def _plain(nodes: list[Node]) -> str:
    text = ""
    for node in nodes:
        if isinstance(node, str):
            text += node
        elif node["tag"] == "code":
            text += f"`{_plain(node['children'])}`"
        elif node["tag"] in ("strong", "em", "a", "s"):
            text += _plain(node["children"])
        elif node["tag"] not in ("table", "pre"):
            text += f"\n{_plain(node['children'])}\n"
    return text


def _opening(sentences: list[str], most_words: int) -> list[str]:
    kept = []
    for sentence in sentences:
        if (most_words := most_words - len(sentence.split())) < 0:
            break
        kept.append(sentence)
    if kept and kept[-1].endswith(":"):  # it heads a list that was cut off
        kept.pop()
    return kept


def _in_words(sentences: list[str]) -> str:
    text = " ".join(filter(None, sentences))
    text = re.sub(rf"\b({_MONTH}|{_DAY})[-–](?={_MONTH}|{_DAY})", r"\1 to ", text)
    text = re.sub(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b", _date, text)
    short_names = rf"\b(?:{_MONTH}|{_DAY})\b"
    text = re.sub(short_names, lambda found: _NAMES[found[0]], text)
    text = re.sub(r"(?<=:\d\d)[-–](?=\d)", " to ", text)
    text = re.sub(r"\b(\d\d):(\d\d)\b(?! [ap]m)", _clock, text)
    text = re.sub(r"([$€£])(0\.\d+)", _coins, text)
    for symbol, words in _IN_WORDS:
        text = re.sub(symbol, words, text)
    return " ".join(text.split())


def _clock(found: re.Match[str]) -> str:
    return wording.clock(int(found[1]) + int(found[2]) / 60)


def _coins(found: re.Match[str]) -> str:
    return f"{100 * float(found[2]):g} {'pence' if found[1] == '£' else 'cents'}"


def _date(found: re.Match[str]) -> str:
    return f"{calendar.month_name[int(found[2])]} {int(found[3])}, {found[1]}"
