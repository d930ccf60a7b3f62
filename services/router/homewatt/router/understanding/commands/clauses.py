"""Cutting a message into clauses, and telling an order from what stands around it."""

import re
from functools import cache
from itertools import pairwise

from homewatt.router.understanding import mood
from homewatt.router.understanding.commands.tagging import (
    SCENERY,
    Clause,
    Role,
    core_of,
    is_same_device,
    tagged,
)
from homewatt.router.understanding.commands.vocabulary import Setting, pattern, respelled
from homewatt.shared.domain.language import Words
from homewatt.shared.domain.language.things import read_things, thing_called

MOST_CLAUSES = 30
_SLIPS = "start cheapest freezing warmer cooler cancel optimize lower raise degrees"
_DAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?\b"
_SETTING = r"\d(?:%| ?[ap]m)?|\b(?:on|off|now)\b"


def clauses_of(message: str, setting: Setting, *, corrects: bool = False) -> list[Clause]:
    own = [name for name in setting.own.names if not thing_called(name.lower())]
    text = Words(message, [_SLIPS, *own]).text
    text = respelled(respelled(text, "as_correction") if corrects else text, "respellings")
    pieces = [each for joint, piece in _cut(text) for each in _by_device(joint, piece)]
    if len(pieces) > MOST_CLAUSES:
        return [Clause(text, unread=["a message of so many parts"])]
    clauses: list[Clause] = []
    cues: dict[str, str] = {}
    is_in_request = False
    for (joint, piece), (following, _) in pairwise([*pieces, (".", "")]):
        clause, before = tagged(piece, joint, setting), clauses[-1] if clauses else None
        clause.tags |= cues
        is_in_request = clause.is_imperative or (is_in_request and joint != ".")
        clause.role = _role(
            clause, before, is_in_request=is_in_request, is_followed=following != "."
        )
        if before and clause.role == "background" and not joint and _is_its_opening(clauses):
            clause = tagged(f"{before.text} {piece}", clauses.pop().joint, setting)
            clause.role = "background"
        clauses.append(clause)
        # In "no wait, that's too cold, 74" the cue holds until the next order.
        cues = {tag: "" for tag in ("rather", "too") if clause.has(tag) and clause.role != "order"}
        cues |= {"rather": ""} if clause.role == "retraction" else {}
    return _revised(clauses, setting)


def _is_its_opening(clauses: list[Clause]) -> bool:
    """The last only begins a remark, as in "tomorrow I have a flight"."""
    last = clauses[-1]
    is_order = last.is_imperative or last.is_wish or last.device or last.has("rather")
    is_more = is_order or last.verb != "set" or (last.amounts and not last.unread)
    is_first = last.joint == "." or clauses[-2].role in ("background", "filler")
    return last.role == "order" and is_first and not is_more


def _revised(clauses: list[Clause], setting: Setting) -> list[Clause]:
    """Some roles show only once the rest of the message has been read."""
    for clause, following in pairwise(clauses):
        is_own = not (clause.holds("hearsay") or clause.holds("denial"))
        asked = pattern("polite").sub("", following.core).strip(" ?")
        is_taken_up = pattern("go_ahead").fullmatch(asked) and clause.device and is_own
        if is_taken_up and clause.role in ("background", "question"):
            clause.role, following.role = "order", "filler"  # "9 pm suits the dryer. Do that"
            clause.tags["go_ahead"] = following.text
    if all(clause.role != "order" for clause in clauses):
        clauses = [_unless_put_off(clause, setting) for clause in clauses]
    # After the last order, "wait, it's not loaded" and "actually I'll do it" take it back.
    last = max(
        (at for at, each in enumerate(clauses) if each.role == "order"), default=len(clauses)
    )
    for clause in clauses[last:]:
        is_no = clause.role == "filler" and re.search(r"\b(?:no|nope|nah)\b", clause.text)
        if is_no or (
            clause.role == "background" and clause.has("rather") and not clause.has("aside")
        ):
            clause.role = "retraction"
    return clauses


def _unless_put_off(clause: Clause, setting: Setting) -> Clause:
    """With no other order to limit, "don't start it until 10" is an order for 10."""
    said, end = pattern("put_off").fullmatch(clause.core.rstrip("?")), clause.timing.end
    is_order = said and end and end.clock and clause.role == "negation"
    return (
        tagged(" at ".join(said.groups()), clause.joint, setting) if said and is_order else clause
    )


def _joint_in(match: re.Match[str]) -> str:
    """The joining word, or else the stop or comma that the marks amount to."""
    if match["word"] or not match[0]:
        return match["word"] or ""
    return "." if re.match("[.!?;]", match[0]) else ","


@cache
def _joints() -> re.Pattern[str]:
    word, sub, opening, verb = (
        pattern(key).pattern for key in ("conjunction", "subordinate", "run_on", "imperative")
    )
    order = rf"(?:just |let's )?{verb} (?:the|my|our|it|on|off|up|down|charging|ac|at|to)\b"
    order += r"|(?:can|could) you\b"
    return re.compile(
        rf"[.!?;]+(?!\d)|[,:](?!\d)|,(?<!\d,)| - |[()\"]|(?P<word>{word})"
        rf"|(?<= )(?={sub}|{opening}|(?P<verb>{order}|(?:back )?(?:on|off) (?:again )?at\b))"
    )


def _cut(text: str) -> list[tuple[str, str]]:
    pieces: list[tuple[str, str]] = []
    start, joint = 0, "."
    for match in _joints().finditer(text):
        left, right = text[start : match.start()].strip(), text[match.end() :].strip()
        found = _joint_in(match)
        if _is_break(left, found, right) if found else _runs_on(left, right, bool(match["verb"])):
            if left:
                pieces.append((joint, f"{left}?" if "?" in match[0] else left))
            # Of ", and" the word is kept, but nothing weakens the end of a sentence.
            joint, start = found if left or joint != "." else joint, match.end()
    rest = text[start:].strip()
    return [*pieces, (joint, rest)] if rest else pieces


def _by_device(joint: str, text: str) -> list[tuple[str, str]]:
    """Terse orders run together, as in "pump off thermostat 77"."""
    for thing in read_things(Words(text))[1:]:
        left, right = text[: thing.start].strip(), text[thing.start :]
        if re.search(rf"(?:{_SETTING})$", left) and re.search(_SETTING, text[thing.end :]):
            return [(joint, left), *_by_device(",", right)]
    return [(joint, text)]


def _is_break(left: str, joint: str, right: str) -> bool:
    """Not within "Monday and Friday", "between 1 and 5" or "an hour and 10 minutes"."""
    if re.search(rf"\b{_DAY}$", left) and re.match(f"(?:and )?{_DAY}", right):
        return False
    is_length = left.endswith(("hour", "hours")) and re.match(r"\d+ min", right)
    return joint != "and" or not (is_length or re.search(r"\bbetween (?!.* and )", left))


def _runs_on(left: str, right: str, starts_order: bool) -> bool:
    """Whether a new clause begins here, though nothing marks it."""
    core = core_of(left)
    if not core:
        return False
    last = left.split()[-1]
    if pattern("subordinate").match(right):
        return not (pattern("before_if").fullmatch(last) or pattern("negation").fullmatch(core))
    if right.startswith(("on ", "off ", "back ")):  # "on at 11 off at 3"
        return bool(re.search(r"\b(?:at|from) (?:\d\S*(?: [ap]m)?|noon|midnight)$", left))
    if pattern("unbroken").fullmatch(last):
        return False
    if right.startswith(("not", "don't")):
        return not pattern("finite").fullmatch(last) and right.strip(" .!") != "not"
    if mood.is_question(core) and not pattern("polite").match(core):
        return False
    # "The kids turn the heat up" is one clause, and "it's cold turn the heat up" is two.
    is_whole = pattern("finite").search(core) or pattern("subordinate").match(core)
    is_whole = is_whole or re.search(r"\d", core) or pattern("ending").search(core)
    return not starts_order or bool(is_whole and not pattern("causing").match(core))


def _role(clause: Clause, before: Clause | None, *, is_in_request: bool, is_followed: bool) -> Role:
    core, timing = clause.core.rstrip("?"), clause.timing
    unadorned = pattern("polite").sub("", core, count=1).strip() if clause.opens("polite") else core
    is_after_order = before is not None and before.role == "order"
    if is_after_order and re.fullmatch(r"(?:oh )?(?:no wait|wait no|nah|nope)", clause.text):
        return "retraction"
    if before and not before.is_imperative and clause.text == "right?":
        return "question"
    if not unadorned or pattern("courtesy").fullmatch(unadorned):
        return "filler"
    if pattern("retraction").fullmatch(re.sub(r" (?:please|thanks|lol|though)$", "", core)):
        return "retraction"
    # "Should it rain, ..." is a condition, for it has no question mark and an order follows.
    if clause.opens("subordinate") or (
        clause.opens("if") and (is_followed or not clause.joint) and "?" not in clause.text
    ):
        # In "I get cold when it rains" it belongs to the remark. An "if" is never let go so.
        is_remark = before and before.role in ("background", "question") and not clause.joint
        return before.role if before and is_remark and not clause.opens("if") else "condition"
    # The question mark of "can you set it to 72 and start the dryer?" asks nothing.
    is_request = is_in_request and not (
        clause.joint == "," and clause.unread and not clause.is_imperative
    )
    is_chore = unadorned.startswith(("do the", "give the")) and clause.device and not clause.unread
    is_chore = is_chore and (clause.says_what or bool(clause.timing.start))
    if mood.is_question(unadorned if is_request else clause.core) and not is_chore:
        return "question"
    is_timed = timing.start or timing.end or timing.minutes or timing.last_day
    is_timed = is_timed and not (clause.has("delay") and timing.end and not timing.end.clock)
    is_rest = clause.opens("negation") and clause.has("every") and not clause.says_what
    is_spared = clause.holds("sparing") and (clause.device or clause.has("every"))
    if (is_rest or is_spared) and not is_timed:
        return "sparing"
    if before and is_after_order and clause.holds("expected") and clause.device:
        return "order" if is_same_device(clause.device, before.device) else "background"
    if clause.opens("negation"):
        is_aside = clause.holds("indifferent") and not (clause.device or timing.prices)
        return "background" if is_aside else "negation"
    if before and before.role == "background" and before.holds("quoting") and clause.joint != ".":
        return "background"  # someone else's order
    is_stated = clause.is_stated
    if before and clause.joint == "and" and not (clause.is_wish or clause.opens("polite")):
        # In "I get home and turn the heat up", the second verb has the subject of the first.
        is_carried = {"condition": is_stated, "sparing": clause.device and not clause.says_what}
        has_subject = is_stated and not pattern("finite").match(core)
        is_carried |= dict.fromkeys(("question", "background", "negation"), not has_subject)
        # "Not before 10" is a bound, and negates nothing that follows.
        if is_carried.get(before.role) and not before.core.startswith(("not before", "not after")):
            return before.role
    return "order" if clause.is_imperative or _is_order(clause, is_stated) else "background"


def _is_order(clause: Clause, is_stated: bool) -> bool:
    """Without an imperative: a wish, a need, or a terse order or part of one."""
    is_about_device = bool(clause.device) or clause.has("it", "air", "temperature", "every")
    if clause.is_wish:
        is_own = clause.opens("wish") or not re.match(r"(?:i|we|he|she|they)\b", clause.core)
        is_read = not (clause.unread or clause.has(*SCENERY))
        return is_own and not clause.holds("hearsay") and (is_about_device or is_read)
    if is_stated:  # but "so that it's done by 6" is a deadline
        is_deadline = clause.has("ready") and clause.timing.by and not clause.unread
        return bool(is_deadline and is_about_device and clause.joint.startswith("so"))
    if clause.has("narrowing") or (clause.device and (clause.says_what or clause.joint == "and")):
        return True
    if any(amount.unit == "money" for amount in clause.amounts):
        return False
    if clause.has(*SCENERY) and not (clause.verb in ("on", "off") and clause.timing.start):
        return clause.opens("detail") and not re.match("(?:on|at|in) [a-z]", clause.core)
    is_timed_figure = clause.core[0].isdigit() and bool(clause.timing.start)
    return clause.opens("detail") or is_timed_figure or not clause.unread
