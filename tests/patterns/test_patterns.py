"""No regular expression in the source takes more than linear time, unless its text is short."""

import re

import pytest

from homewatt.analysis.meter_files import labels
from homewatt.shared.domain.language import Words
from homewatt.shared.errors import Invalid
from tests.patterns.finding import find_uses
from tests.patterns.growth import LINEAR, QUADRATIC, slow_text
from tests.surroundings import confined_to

# These may be quadratic, and no worse. `test_short_text_is_kept_short` holds their bounds.
ON_SHORT_TEXT = (
    "router.chat.",
    "router.understanding.",
    "shared.domain.language.",
    "analysis.meter_files.labels.is_only",
)
TOKEN_RULES = "router.understanding.questions.token_line."
# Their patterns cannot be worked out from the source.
MADE_AT_RUN_TIME = {
    "analysis.catalogues.cdr.plan_name": "plain words, on a name cut to 140 characters",
    "eval.judging.referee._has_words": "written by a scenario's author",
    "eval.judging.referee._says": "device names and fixed words",
    "eval.judging.quoted._label": "device names and fixed words",
    "eval.study.definitions._pattern": "compiled only",
    "eval.truth.household.spoken": "circuit names and fixed words",
}


def over_tokens(pattern):
    """A rule of the questions' grammar. Its loops over one token's fields end with the token."""
    text = pattern.pattern.replace("[A-Z]++", "[A-Z]{2,20}")
    return re.compile(re.sub(r"\[\^\\t\]\*\+|\.\*\+?", "", text))


def test_no_pattern_in_the_source_can_stall_the_server():
    with confined_to({}):
        uses, unknown = find_uses()
    assert not (new := unknown - MADE_AT_RUN_TIME.keys()), f"Put the pattern in a table: {new}"
    assert len(uses) > 2000
    places = {}
    for use in uses:
        pattern = use.pattern
        if use.place.startswith(TOKEN_RULES) and "(?:<" in pattern.pattern:
            pattern = over_tokens(pattern)
        elif use.place == f"{TOKEN_RULES}has":
            continue  # meant for another method called `has`
        allowed = QUADRATIC if use.place.startswith(ON_SHORT_TEXT) else LINEAR
        places[pattern, use.method, allowed] = use.place
    slow = [
        f"{place}: {pattern.pattern[:200]} is slow on {text[0]!r} + {text[1]!r} * n"
        for (pattern, method, allowed), place in places.items()
        if (text := slow_text(pattern, method, allowed))
    ]
    assert not slow, "Bound a repeat, or make it possessive:\n" + "\n".join(sorted(slow))


@pytest.mark.parametrize(
    ("pattern", "method", "degree"),
    [
        (r"\t+| {3,}", "search", 1),
        (r"\s*[-•]\s+", "match", 1),
        (r"\s*[-•]\s+", "search", 2),
        (r"\d+ of \d+", "search", 2),
        (r"(?<!\d)\d+ of \d+", "search", 1),
        (r"\d*\.?\d+", "fullmatch", 2),
        (r"\bpool\b.*\bpump", "search", 2),
        (r"\bpool\b.{0,200}\bpump", "search", 1),
        (r"\b[\w-]*\d", "search", 2),
        (r"a.*b.*c", "search", 3),
        (r"(\w+ ?)+", "fullmatch", 3),
        (r"(\w++ ?)+", "fullmatch", 1),
    ],
)
def test_the_growth_of_known_patterns_is_found(pattern, method, degree):
    too_slow = [bool(slow_text(re.compile(pattern), method, most)) for most in (LINEAR, QUADRATIC)]
    assert too_slow == [degree > LINEAR, degree > QUADRATIC]


def test_short_text_is_kept_short(start):
    assert len(Words("ﷺ" * 2000).text) <= 4000
    assert len(labels.words("net " * 10_000)) <= 300
    world = start("router")
    with pytest.raises(Invalid, match="over 2,000 characters"):
        world.api.post(f"{world.home()}/chat", {"message": "a" * 2001})
