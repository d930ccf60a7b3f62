"""Every regular expression in the source, found from the calls that use one.

A call's pattern is evaluated in its module. A local name in it takes each value that it is
given: by an assignment, by a loop over a table, or by the callers of its function. A caller whose
argument depends on a value known only at run time, such as a count of days, is passed over.
"""

import ast
import importlib
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

ROOT = Path(__file__).parents[2]
_RE_METHODS = {"match", "fullmatch", "search", "findall", "finditer", "split", "sub", "subn"}
_PANDAS_METHODS = {"match", "fullmatch", "contains", "extract", "findall", "replace", "split"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


@dataclass(frozen=True)
class Use:
    place: str
    """The module, and the function if there is one."""
    pattern: re.Pattern
    method: str
    """`match`, `fullmatch`, or `search` for any method that tries every position."""


class Module:
    def __init__(self, path):
        parts = path.with_suffix("").parts
        start = len(parts) - parts[::-1].index("homewatt")
        self.name = ".".join(parts[start:]).removesuffix(".__init__")
        self.calls, self.parents = [], {}
        waiting = [ast.parse(path.read_text(encoding="utf-8"))]
        while waiting:
            node = waiting.pop()
            if isinstance(node, ast.Call):
                self.calls.append(node)
            for child in ast.iter_child_nodes(node):
                self.parents[child] = node
                waiting.append(child)

    @property
    def names(self):
        return vars(importlib.import_module(f"homewatt.{self.name}"))

    def place_of(self, node):
        functions = [each.name for each in self.ancestors(node) if isinstance(each, _FUNCTIONS)]
        return ".".join([self.name, *functions[-1:]])

    def ancestors(self, node):
        while node := self.parents.get(node):
            yield node


def find_uses():
    """The uses, and the places where a pattern could not be worked out."""
    uses, compiled, unknown = set(), set(), set()
    for module in _modules():
        for call in module.calls:
            if not isinstance(call.func, ast.Attribute) or not call.args:
                continue
            owner, method = call.func.value, call.func.attr
            is_re = isinstance(owner, ast.Name) and owner.id == "re"
            is_pandas = isinstance(owner, ast.Attribute) and owner.attr == "str"
            if is_re and method in (*_RE_METHODS, "compile"):
                patterns = _patterns_given(module, call)
                if not patterns:
                    unknown.add(module.place_of(call))
            elif is_pandas and method in _PANDAS_METHODS:
                patterns = _patterns_given(module, call)
            elif method in _RE_METHODS and not _splits_a_string(call):
                patterns = [v for v in _values(module, owner) if isinstance(v, re.Pattern)]
            else:
                continue
            how = method if method in ("match", "fullmatch") else "search"
            found = {Use(module.place_of(call), pattern, how) for pattern in patterns}
            (compiled if method == "compile" else uses).update(found)
    used = {use.pattern for use in uses}
    return uses | {use for use in compiled if use.pattern not in used}, unknown


@cache
def _modules():
    folders = [*ROOT.glob("*/homewatt"), *ROOT.glob("services/*/homewatt")]
    return [Module(path) for folder in sorted(folders) for path in sorted(folder.rglob("*.py"))]


@cache
def _calls_by_name():
    calls = defaultdict(list)
    for module in _modules():
        for call in module.calls:
            name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
            calls[name].append((module, call))
    return calls


def _splits_a_string(call):
    return call.func.attr == "split" and isinstance(call.args[0], ast.Constant)


def _patterns_given(module, call):
    flags = 0
    for argument in [*call.args[1:], *(keyword.value for keyword in call.keywords)]:
        if re.fullmatch(r"re\.[A-Z]+( \| re\.[A-Z]+)*", ast.unparse(argument)):
            flags = eval(ast.unparse(argument))
    patterns = []
    for value in _values(module, call.args[0]):
        with suppress(re.error, TypeError):  # it came from another function of the same name
            patterns.append(value if isinstance(value, re.Pattern) else re.compile(value, flags))
    return patterns


class _Generalised(ast.NodeTransformer):
    """Any word stands for escaped text, and a look-up in a table gives each of its values."""

    def __init__(self, module):
        self.module, self.choices = module, {}

    def visit_Call(self, call):
        method = getattr(call.func, "attr", None)
        if method in ("escape", "join") and "re.escape" in ast.unparse(call):
            return ast.Constant("word")
        looked_up = method == "get" and call.args and self._each(call.func.value, call.args[0])
        return looked_up or self.generic_visit(call)

    def visit_Subscript(self, node):
        return self._each(node.value, node.slice) or self.generic_visit(node)

    def _each(self, table, key):
        written = ast.unparse(table)
        if isinstance(key, ast.Constant) or not re.fullmatch(r"(\w+\.)?[A-Z_]+", written):
            return None
        with suppress(NameError, AttributeError):
            name = f"each_{len(self.choices)}"
            self.choices[name] = list(eval(written, dict(self.module.names)).values())
            return ast.Name(name, ast.Load())


_known = {}


def _values(module, node):
    """All that an expression can be, as far as the source alone says."""
    if isinstance(node, ast.Constant):
        return [node.value]
    if isinstance(node, ast.IfExp):
        return _values(module, node.body) + _values(module, node.orelse)
    if node not in _known:
        _known[node] = []  # in case it depends on itself
        _known[node] = list(_evaluated(module, node))
    return _known[node]


def _evaluated(module, node):
    generalised = _Generalised(module)
    tree = generalised.visit(ast.parse(f"({ast.unparse(node)})", mode="eval"))
    names = [each for each in ast.walk(tree) if isinstance(each, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    choices = generalised.choices
    for name in sorted({name.id for name in names} - own - choices.keys()):
        values = _local_values(module, node, name)
        if values == [] or (values is None and _does_other_work(module.names.get(name))):
            return
        if values is not None:
            choices[name] = values
    code = compile(ast.fix_missing_locations(tree), module.name, "eval")
    for chosen in product(*choices.values()):
        with suppress(Exception):  # not every combination can occur
            value = eval(code, module.names | dict(zip(choices, chosen, strict=True)))
            yield list(value) if isinstance(value, Iterator) else value


def _does_other_work(value):
    """Only a function that gives text, a pattern or a table is called."""
    returned = getattr(value, "__annotations__", {}).get("return", "str")
    return callable(value) and not re.search("str|Pattern|Any", str(returned))


def _local_values(module, node, name):
    """None if the name is not a local one."""
    for scope in module.ancestors(node):
        for loop in [scope, *getattr(scope, "generators", [])]:
            if isinstance(loop, ast.For | ast.comprehension) and _binds(loop.target, name):
                tables = [t for t in _values(module, loop.iter) if hasattr(t, "__iter__")]
                return _unpacked(loop.target, name, [row for table in tables for row in table])
        if isinstance(scope, _FUNCTIONS):
            sources = [*_assignments(module, scope, name), *_arguments(module, scope, name)]
            if sources:
                values = [value for source in sources for value in source]
                return list({repr(v) if isinstance(v, str) else id(v): v for v in values}.values())
    return None


def _binds(target, name):
    return any(
        isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store) and part.id == name
        for part in ast.walk(target)
    )


def _unpacked(target, name, values):
    if isinstance(target, ast.Name):
        return values
    at = next(at for at, part in enumerate(target.elts) if _binds(part, name))
    rows = [value for value in values if isinstance(value, tuple | list) and len(value) > at]
    return _unpacked(target.elts[at], name, [row[at] for row in rows])


@cache
def _statements(function):
    kinds = (ast.Assign, ast.AnnAssign, ast.NamedExpr, ast.FunctionDef)
    return [node for node in ast.walk(function) if isinstance(node, kinds) and node is not function]


def _assignments(module, function, name):
    for node in _statements(function):
        if isinstance(node, ast.FunctionDef):
            if node.name == name:
                exec(ast.unparse(node), names := dict(module.names))
                yield [names[name]]
            continue
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        if isinstance(target, ast.Tuple) and isinstance(node.value, ast.Tuple):
            pairs = zip(target.elts, node.value.elts, strict=False)
        else:
            pairs = [(target, node.value)]
        for part, value in pairs:
            if value and isinstance(part, ast.Name | ast.Tuple) and _binds(part, name):
                yield _unpacked(part, name, _values(module, value))


def _may_call(caller, module, function):
    if function.name.startswith("_") or module.parents[function].__class__ in _FUNCTIONS:
        return caller is module
    return module.name.split(".")[0] in ("shared", caller.name.split(".")[0])


def _arguments(module, function, name):
    """Only a parameter that is typed as text or as a pattern is followed to the callers."""
    signature = function.args
    positional = [each.arg for each in signature.args if each.arg not in ("self", "cls")]
    for parameter in filter(None, [*signature.args, *signature.kwonlyargs, signature.vararg]):
        if parameter.arg != name:
            continue
        yield [False, True] if getattr(parameter.annotation, "id", "") == "bool" else []
        if not parameter.annotation or not re.search(
            "str|Pattern", ast.unparse(parameter.annotation)
        ):
            return
        for caller, call in _calls_by_name()[function.name]:
            if not _may_call(caller, module, function):
                continue
            given = [keyword.value for keyword in call.keywords if keyword.arg == name]
            if name in positional:
                given += call.args[positional.index(name) :][:1]
            for argument in given:
                if not isinstance(argument, ast.Starred):
                    yield _values(caller, argument)
