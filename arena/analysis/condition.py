"""Conditions on the rows of matches.csv, such as `width < 20 and map != 'maze'`.

Python's parser reads the text, but nothing is executed: each kind of node that is allowed becomes a function here.
As in SQL, a comparison with a missing value is neither true nor false. That is None.
"""

import ast
import operator
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from arena.analysis.match_table import is_per_seat
from arena.analysis.tables import Cells
from arena.errors import InputError

MAX_LENGTH = 10_000
MAX_DEPTH = 50

Test: TypeAlias = Callable[[list[Cells], Cells], bool | None]
"""It takes the rows of a match, and the one among them that is being judged."""

_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}
_OVER_SEATS = {"any": any, "all": all}
_TRUTHS = {"true": 1, "false": 0}
_SYNTAX = (
    "Compare columns, numbers and quoted text with == != < <= > >= or in, "
    "and join the comparisons with and, or, not, any(...) or all(...)."
)


class _Operand(NamedTuple):
    value: Callable[[Cells], Any]
    is_text: bool
    is_list: bool = False


def parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise InputError(f"the condition is longer than {MAX_LENGTH:,} characters. Shorten it.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text.strip().replace("\n", " "), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"the condition {text!r:.200} cannot be read. {_SYNTAX}") from None


def names_in(tree: ast.expr) -> list[str]:
    """The names that stand for columns."""
    functions = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    names = (node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in functions)
    return [name for name in dict.fromkeys(names) if name not in _TRUTHS]


class Condition:
    """`names` maps the names in the tree to some of the `columns`, which are those of the rows to be judged."""

    def __init__(self, tree: ast.expr, names: Mapping[str, str], columns: Mapping[str, type]) -> None:
        self._names, self._columns = names, columns
        self._in_call = False
        self.needs_one_seat = False
        """Whether it names a seat's column outside `any` and `all`."""
        self.texts: list[tuple[str, str]] = []
        """Each column that is tested for being equal to some text, with that text."""
        self._test = self._compile(tree, 0)

    def holds(self, rows: list[Cells]) -> bool | None:
        """Whether one of a match's rows meets the condition."""
        return _over_seats(any, self._test, rows) if self.needs_one_seat else self._test(rows, rows[0])

    def _compile(self, node: ast.expr, depth: int) -> Test:
        if depth > MAX_DEPTH:
            raise InputError(f"the condition is nested more than {MAX_DEPTH} deep. Simplify it.")
        match node:
            case ast.BoolOp(joint, parts):
                return _joined([self._compile(part, depth + 1) for part in parts], isinstance(joint, ast.Or))
            case ast.UnaryOp(ast.Not(), part):
                test = self._compile(part, depth + 1)
                return lambda rows, row: None if (truth := test(rows, row)) is None else not truth
            case ast.Call(ast.Name(name), [part], []) if name in _OVER_SEATS:
                if self._in_call:
                    raise InputError("any(...) and all(...) cannot be nested. Join them with and, or or.")
                self._in_call = True
                test = self._compile(part, depth + 1)
                self._in_call = False
                return lambda rows, _: _over_seats(_OVER_SEATS[name], test, rows)
            case ast.Compare(first, signs, others):
                steps = zip([first, *others], signs, others, strict=False)
                return _joined([self._compare(*step) for step in steps], False)
        raise _not_allowed(node)

    def _compare(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> Test:
        first, second, whole = self._operand(left), self._operand(right), ast.Compare(left, [sign], [right])
        within = isinstance(sign, ast.In | ast.NotIn)
        fits = (second.is_list or second.is_text) if within else not second.is_list
        if type(sign) not in _COMPARISONS or first.is_list or not fits:
            raise _not_allowed(whole)
        if first.is_text != second.is_text:
            raise InputError(f"{_quote(whole)} compares text with a number. Put quotes around text only.")
        if (
            isinstance(left, ast.Name)
            and first.is_text
            and (second.is_list or isinstance(sign, ast.Eq | ast.NotEq))
        ):
            texts = (str(each.value) for each in ast.walk(right) if isinstance(each, ast.Constant))
            self.texts += [(self._names[left.id], text) for text in texts]
        compare = _COMPARISONS[type(sign)]

        def test(_: list[Cells], row: Cells) -> bool | None:
            a, b = first.value(row), second.value(row)
            return None if a is None or b is None else compare(a, b)

        return test

    def _operand(self, node: ast.expr) -> _Operand:
        if isinstance(node, ast.Name) and (column := self._names.get(node.id)):
            self.needs_one_seat |= is_per_seat(column) and not self._in_call
            return _Operand(operator.itemgetter([*self._columns].index(column)), self._columns[column] is str)
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            items = set(map(_constant, node.elts))
            if len(kinds := {isinstance(item, str) for item in items}) != 1:
                raise InputError(f"{_quote(node)} must list some numbers, or else some texts.")
            return _Operand(lambda _: items, kinds.pop(), is_list=True)
        value = _constant(node)
        return _Operand(lambda _: value, isinstance(value, str))


def _constant(node: ast.expr) -> float | str:
    match node:
        case ast.Constant(int() | float() | str() as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.Name(name) if name in _TRUTHS:
            return _TRUTHS[name]
    raise _not_allowed(node)


def _joined(tests: list[Test], decisive: bool) -> Test:
    """Join tests by `or` if one that is true decides, and by `and` if one that is false does."""

    def joined(rows: list[Cells], row: Cells) -> bool | None:
        truths = [test(rows, row) for test in tests]
        return decisive if decisive in truths else None if None in truths else not decisive

    return joined if len(tests) > 1 else tests[0]


def _over_seats(combine: Callable[[Iterable[bool]], bool], test: Test, rows: list[Cells]) -> bool | None:
    """Seats that lack a value have no say, since often only one bot reports a metric."""
    truths = [truth for row in rows if (truth := test(rows, row)) is not None]
    return combine(truths) if truths else None


def _not_allowed(node: ast.expr) -> InputError:
    return InputError(f"{_quote(node)} cannot stand there in a condition. {_SYNTAX}")


def _quote(node: ast.expr) -> str:
    try:
        return f"`{ast.unparse(node):.200}`"
    except (RecursionError, ValueError):  # A long sum is a deep tree, and a number may have too many digits.
        return "a long part"
