"""Cutting a message into its requests. Background stays with the request that it introduces."""

import re

from homewatt.router.understanding.mood import (
    ACTS,
    holds_back,
    is_question,
    may_propose,
    opens_request,
)
from homewatt.shared.domain.language import Words

MOST_REQUESTS = 3
_JOINT = re.compile(
    r"(?P<sentence>(?<=[?!])\s+|(?<=\w\w\.)(?<![Vv]s\.)\s+|\s*[;\n]\s*)"
    r"|,?\s+(?:and also|and then|and|also|then|plus|&)\s+"
    r"|(?P<comma>,\s+(?=(?:is|are|what|how)\b))",
    re.IGNORECASE,
)
_NARRATES = re.compile(
    r"\b(?:i|we|it|they|is|are|was|were|has|have|had|got|ran|went|broke|came|keeps|seems|\w+ed)\b"
    r"|'s\b|[,.]"
)


def split(message: str) -> list[str]:
    """The pieces are the user's own words, in order."""
    joints = list(_JOINT.finditer(message))
    pieces: list[str] = []
    start = 0
    for index, joint in enumerate(joints):
        end = joints[index + 1].start() if index + 1 < len(joints) else len(message)
        left, right = message[start : joint.start()], message[joint.end() : end]
        if joint["comma"] and not re.match(r"(?i)(?:what|how|is|are)\b(?! if| about)", left):
            continue  # "in June, what did we use?"
        if len(pieces) < MOST_REQUESTS - 1 and _separate(left, right, bool(joint["sentence"])):
            pieces.append(left)
            start = joint.end()
    return [*pieces, message[start:]]


def _separate(left: str, right: str, new_sentence: bool) -> bool:
    left, right = Words(left).text, Words(right).text
    if len(right.split()) < 3 or not opens_request(right):
        return False
    if not any(opens_request(part) for part in re.split(r"[,.!?;] ", left)):
        # "Solar in May" is a request of its own; "the oven was on" is background.
        is_terse = 1 < len(left.split()) < 7 and not _NARRATES.search(left)
        return is_terse and not new_sentence and is_question(right)
    if may_propose(left):
        if re.search(r"(?<!the )\b(?:1st|beforehand)\W*$", right):
            return False  # "Start the washer. Check that it's loaded first."
        return not holds_back(right) or "?" in right  # "Set it to 70. Actually, don't."
    if may_propose(right.rstrip("?")):
        # In "should I lower the heat and stop the pump", the question covers both verbs.
        covers = holds_back(left) or re.search(rf"\b(?:i|to|we|you) {ACTS}\b", left)
        return (new_sentence and not holds_back(left)) or not covers
    return True
