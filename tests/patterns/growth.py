"""How the work of a regular expression grows with the length of the text. No clock is read.

Texts that repeat what each of the pattern's loops accepts are run through a backtracking matcher
that counts the loops' turns. The counts are a polynomial in the number of repeats, and their
differences give its degree.
"""

import re
import sys
from functools import cache
from itertools import groupby, pairwise
from re import _compiler, _parser
from re import _constants as op

LINEAR, QUADRATIC, WORSE = 1, 2, 3
_REPEATS = (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT)
_LETTERS = (op.LITERAL, op.NOT_LITERAL, op.ANY, op.IN)
_LOOKAROUNDS = (op.ASSERT, op.ASSERT_NOT)
_ALPHABET = "a1A \n-.,\t" + "".join(map(chr, range(33, 127))) + "\r\0•°£€¢–—’é"
_SIZES = (6, 12, 18, 24)
_MOST_TURNS = 100_000


class _TooManyTurns(Exception):
    pass


def slow_text(pattern, method, allowed):
    """A start and a piece to repeat, on which the work grows faster than allowed; or None."""
    tree = _parser.parse(pattern.pattern, pattern.flags)
    if _loops_in_a_row(tree) + (method == "search") <= allowed:
        return None
    matcher = _Matcher(tree)
    usual_depth = sys.getrecursionlimit()
    sys.setrecursionlimit(50_000)  # the matcher goes one call deeper for each letter
    try:
        for start, piece in dict.fromkeys(_trials(tree, "")):
            if _grows_faster(matcher, method, start, piece, allowed):
                return start, piece
    except _TooManyTurns:
        return start, piece
    finally:
        sys.setrecursionlimit(usual_depth)
    return None


def _grows_faster(matcher, method, start, piece, allowed):
    counts = []
    for size in _SIZES[: allowed + 2]:
        counts.append(matcher.turns(f"{start}{piece * size}\n\0", method))
        differences = counts
        while len(differences) > 1:
            differences = [after - before for before, after in pairwise(differences)]
        if differences[0] <= 0:
            return False
    return True


def _parts(kind, value):
    """The sequences inside one node of a parsed pattern."""
    if kind is op.BRANCH:
        return value[1]
    if kind is op.GROUPREF_EXISTS:
        return [value[1], value[2] or []]
    if kind is op.ATOMIC_GROUP:
        return [value]
    return [value[-1]] if kind in (op.SUBPATTERN, *_REPEATS, *_LOOKAROUNDS) else []


def _is_loop(kind, value):
    return kind in _REPEATS and value[1] is op.MAXREPEAT


def _loops_in_a_row(sequence):
    """An upper bound on the degree at one position, which spares most patterns the trials."""
    total = 0
    for kind, value in sequence:
        inner = max(map(_loops_in_a_row, _parts(kind, value)), default=0)
        if _is_loop(kind, value):
            is_one_letter = len(value[2]) == 1 and value[2][0][0] in _LETTERS
            total += 1 if is_one_letter else WORSE
        else:
            total += inner * value[1] if kind in _REPEATS else inner
    return total


def _compiled(node, flags):
    state = _parser.State()
    state.flags = flags
    return _compiler.compile(_parser.SubPattern(state, [node]))


@cache
def _accepted(kind, value):
    """One letter of each sort that a class accepts."""
    if kind is op.LITERAL:
        return [chr(value)]
    letters = _compiled((kind, value), re.UNICODE).findall(_ALPHABET)
    sorts = {}
    for letter in letters:
        sort = (
            letter.islower(),
            letter.isupper(),
            letter.isdigit(),
            letter in " \t",
            letter == "\n",
        )
        sorts.setdefault(sort, letter)
    return list(sorts.values()) or ["a"]


def _examples(sequence, optional=False):
    """A few short texts that match. The first takes the first choice everywhere."""
    texts = [""]
    for kind, value in sequence:
        if kind in _LETTERS:
            own = _accepted(kind, tuple(value) if kind is op.IN else value)
        elif kind in _LOOKAROUNDS:
            is_behind = kind is op.ASSERT and value[0] < 0 and not texts[0]
            own = _examples(value[1]) if is_behind else [""]
        else:
            own = [text for part in _parts(kind, value) for text in _examples(part, optional)]
            if kind in _REPEATS:
                own = [text * max(value[0], optional) for text in own]
        first, *others = list(dict.fromkeys(own))[:12] or [""]
        texts = [text + first for text in texts] + [texts[0] + other for other in others]
    return texts[:12]


def _trials(sequence, before):
    """For each loop: a long run inside it, and the way into it again and again."""
    for node in sequence:
        if _is_loop(*node):
            body = node[1][2]
            pieces = [text for text in (*_examples(body), *_examples(body, optional=True)) if text]
            for piece in dict.fromkeys([*pieces, *(pieces[0] + other for other in pieces[1:])]):
                yield before, piece
                yield "", before + piece
            yield "", f"{before}{pieces[0]} "
        for part in _parts(*node):
            yield from _trials(part, before)
        before += _examples([node])[0]


class _Matcher:
    """Backtracks as `re` does. Each step takes a position, and gives the match's end or None."""

    def __init__(self, tree):
        self.text, self.count, self.must_end = "", 0, False
        self.first_step = self._sequence(tree, tree.state.flags, self._finish)

    def turns(self, text, method):
        self.text, self.count, self.must_end = text, 0, method == "fullmatch"
        at = 0
        while at < len(text):
            end = self.first_step(at)
            if method != "search":
                break
            at = max(end or 0, at + 1)
        return self.count

    def _finish(self, at):
        return None if self.must_end and at < len(self.text) else at

    def _sequence(self, sequence, flags, then):
        for is_word, run in groupby(reversed(sequence), lambda node: node[0] is op.LITERAL):
            if is_word:
                then = self._word("".join(chr(code) for _, code in run)[::-1], flags, then)
            else:
                for node in run:
                    then = self._step(node, flags, then)
        return then

    def _word(self, word, flags, then):
        fold = str.lower if flags & re.IGNORECASE else str
        word, length = fold(word), len(word)
        return lambda at: then(at + length) if fold(self.text[at : at + length]) == word else None

    def _step(self, node, flags, then):
        kind, value = node
        if kind in (*_LETTERS, op.AT):
            match = _single(kind, tuple(value) if kind is op.IN else value, flags)
            return lambda at: then(found.end()) if (found := match(self.text, at)) else None
        if kind is op.SUBPATTERN:
            return self._sequence(value[3], (flags | value[1]) & ~value[2], then)
        if kind in (op.BRANCH, op.GROUPREF_EXISTS):
            return self._choice(_parts(kind, value), flags, then)
        if kind in (op.MAX_REPEAT, op.MIN_REPEAT):
            return self._repeat(node, flags, then)
        if kind in (op.POSSESSIVE_REPEAT, op.ATOMIC_GROUP):
            inner = value if kind is op.ATOMIC_GROUP else [(op.MAX_REPEAT, value)]
            alone = self._sequence(inner, flags, lambda at: at)
            return lambda at: None if (end := alone(at)) is None else then(end)
        if kind in _LOOKAROUNDS:
            look = self._sequence(value[1], flags, lambda at: at)
            back = value[1].getwidth()[0] if value[0] < 0 else 0
            wanted = kind is op.ASSERT
            return lambda at: (
                then(at) if (at >= back and look(at - back) is not None) == wanted else None
            )
        return lambda at: None  # a back-reference: failing is the most work

    def _choice(self, options, flags, then):
        initials = [chr(o[0][1]).lower() if o and o[0][0] is op.LITERAL else None for o in options]

        @cache
        def steps_for(letter):  # word lists are long, so only the words that could match are tried
            pairs = zip(options, initials, strict=True)
            return [self._sequence(o, flags, then) for o, first in pairs if first in (None, letter)]

        def choose(at):
            for step in steps_for(self.text[at : at + 1].lower()):
                if (end := step(at)) is not None:
                    return end
            return None

        return choose

    def _repeat(self, node, flags, then):
        kind, (least, most, body) = node
        is_loop = _is_loop(*node)
        # A bounded repeat only multiplies the work, but would look like a loop on short texts.
        least, most = min(least, 4), most if is_loop else min(most, 4)
        state = [(0, -1)]  # the turns taken, and where the last one began

        def turn(at):
            done, began = state[-1]
            self.count += is_loop
            if self.count > _MOST_TURNS:
                raise _TooManyTurns
            if kind is op.MIN_REPEAT and done >= least and (end := then(at)) is not None:
                return end
            if done < most and (at != began or done < least):
                state.append((done + 1, at))
                end = once(at)
                state.pop()
                if end is not None:
                    return end
            return then(at) if kind is op.MAX_REPEAT and done >= least else None

        def enter(at):
            state.append((0, -1))
            end = turn(at)
            state.pop()
            return end

        once = self._sequence(body, flags, turn)
        return enter


@cache
def _single(kind, value, flags):
    return _compiled((kind, value), flags).match
