"""Reads YAML, or a dict, into typed settings, and knows the line of every value.

It works from YAML's nodes, which keep spelling, lines and repeated keys. The wanted type decides
what a scalar means, so a bot named `no` or `1.10` keeps that name.
"""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from numbers import Integral, Real
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

import yaml
from msgspec import Meta
from msgspec import inspect as types
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from arena.config.coercion import NULLS, coerce
from arena.config.yaml_errors import explain_yaml
from arena.errors import InputError, suggest
from arena.games.interface import Json
from arena.textfile import read_text

MAX_FILE_BYTES = 1 << 20
MAX_NESTING = 64
MAX_VALUES = 100_000
MAX_CHARACTERS = 4_000_000
"""Both limits include the keys, and count an alias as all that it stands for."""
ANY_CASE = Meta(extra={"any_case": True})
"""Marks a dict whose keys, like a struct's, are read in lower case."""
_TOO_DEEP = f"is nested more than {MAX_NESTING} deep. Flatten it."
_TOO_MUCH = (
    f"holds over {MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters once aliases are expanded. Use fewer."
)

_JSON_SCALAR = re.compile(r"true|false|null|-?(0|[1-9][0-9]{0,300})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_SHAPES: dict[type, tuple[type, ...]] = {
    MappingNode: (types.StructType, types.DictType),
    SequenceNode: (types.ListType,),
    ScalarNode: (types.StrType,),
}
_SHAPE_NAMES: dict[type, str] = {MappingNode: "a mapping", SequenceNode: "a list"}

T = TypeVar("T")
Keys: TypeAlias = tuple[str | int, ...]
ErrorAt: TypeAlias = Callable[[Keys, str], InputError]
"""Makes an error that names the line on which a key was set."""


@contextmanager
def errors_at(error_at: ErrorAt, *keys: str | int) -> Iterator[None]:
    """Add a key's file and line to any `InputError`."""
    try:
        yield
    except InputError as error:
        raise error_at(keys, str(error)) from None


def json_scalar(text: str) -> Json:
    """A JSON number, boolean or null keeps its type. Anything else is text."""
    if _JSON_SCALAR.fullmatch(text):
        value = json.loads(text)
        if not isinstance(value, float) or math.isfinite(value):
            return value
    return text


def _refuse_excess(text: str, path: Path) -> None:
    """Check the limits with libyaml if it is there, since PyYAML's own parser takes seconds to reach them."""
    depth = values = 0
    with suppress(yaml.YAMLError):  # `from_file` reports it, in the same words on every machine.
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            depth -= isinstance(event, yaml.CollectionEndEvent)
            values += isinstance(event, yaml.NodeEvent)
            if depth > MAX_NESTING or values > MAX_VALUES:
                message = _TOO_DEEP if depth > MAX_NESTING else _TOO_MUCH
                line = event.start_mark.line + 1 if event.start_mark else None
                raise InputError(message, file=path, line=line)
            depth += isinstance(event, yaml.CollectionStartEvent)


class Document:
    def __init__(self, root: Node | None, file: Path | None) -> None:
        self.file = file
        self._root = root
        self._lines: dict[Keys, int | None] = {}
        self._values = self._characters = 0

    @classmethod
    def from_file(cls, path: Path, *, pipe_ok: bool = False) -> Self:
        lines = read_text(path, MAX_FILE_BYTES, pipe_ok=pipe_ok).rstrip().split("\n")
        text = "".join(line.rstrip(" \t") + "\n" for line in lines)  # PyYAML refuses a trailing tab.
        try:
            _refuse_excess(text, path)
            return cls(yaml.compose(text, yaml.SafeLoader), path)
        except InputError:
            raise
        except yaml.MarkedYAMLError as error:
            raise explain_yaml(error, text, path) from None
        except yaml.reader.ReaderError as error:
            raise InputError(
                f"holds the control character {text[error.position]!r}. Remove it.",
                file=path,
                line=text.count("\n", 0, error.position) + 1,
            ) from None
        except (ValueError, OverflowError) as error:
            raise InputError(f"is not valid YAML: {error}. Check its escapes.", file=path) from None
        except RecursionError:
            raise InputError(_TOO_DEEP, file=path) from None

    @classmethod
    def from_mapping(cls, settings: Mapping[str, Any]) -> Self:
        return cls(_to_node(settings, 0, count(1)), None)

    def read(self, kind: type[T]) -> T:
        if self._root is None:
            raise self.error((), "is empty. Write its settings as `key: value` lines.")
        settings: T = self._convert(self._root, types.type_info(kind), ())
        return settings

    def error(self, keys: Keys, message: str) -> InputError:
        """An error at the value that `keys` lead to, or at the nearest one around it."""
        while keys and keys not in self._lines:
            keys = keys[:-1]
        return InputError(message, file=self.file, line=self._lines.get(keys))

    def _visit(self, node: Node, keys: Keys, merge_depth: int = 0) -> None:
        """Note the node's line, and count it against the limits."""
        if keys:
            self._lines.setdefault(keys, _line(node))
        self._values += 1
        self._characters += len(node.value) if isinstance(node, ScalarNode) else 0
        if len(keys) + merge_depth > MAX_NESTING:
            raise self.error(keys, _TOO_DEEP)
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise self.error(keys, _TOO_MUCH)

    def _convert(self, node: Node, wanted: types.Type, keys: Keys) -> Any:
        self._visit(node, keys)
        if isinstance(wanted, types.UnionType):
            choices = [choice for choice in wanted.types if not isinstance(choice, types.NoneType)]
            fitting = [choice for choice in choices if isinstance(choice, _SHAPES[type(node)])]
            wanted = (fitting or choices)[0]
        fold_case = False
        if isinstance(wanted, types.Metadata):
            fold_case, wanted = wanted.extra == ANY_CASE.extra, wanted.type
        match wanted, node:
            case types.StructType(), MappingNode():
                return self._struct(node, wanted, keys)
            case types.DictType() | types.AnyType(), MappingNode():
                pairs = self._pairs(node, keys, fold_case=fold_case).items()
                value_type = getattr(wanted, "value_type", wanted)
                return {key: self._convert(value, value_type, (*keys, key)) for key, value in pairs}
            case types.ListType() | types.AnyType(), SequenceNode():
                item_type = getattr(wanted, "item_type", wanted)
                return [self._convert(item, item_type, (*keys, at)) for at, item in enumerate(node.value)]
            case types.ListType(), _:
                return [self._convert(node, wanted.item_type, (*keys, 0))]
            case _, ScalarNode():
                return self._scalar(node, wanted, keys)
        raise self._mismatch(node, wanted, keys)

    def _scalar(self, node: ScalarNode, wanted: types.Type, keys: Keys) -> Any:
        text: str = node.value
        if "\0" in text or not _is_unicode(text):
            raise self.error(keys, f"{text!r:.60} holds a character that is not text. Remove it.")
        if isinstance(wanted, types.AnyType):
            return text if node.style else json_scalar(text)
        if not _fits(value := coerce(text, wanted), wanted):
            raise self._mismatch(node, wanted, keys)
        return value

    def _struct(self, node: MappingNode, wanted: types.StructType, keys: Keys) -> Any:
        fields = {field.encode_name: field for field in wanted.fields}
        values = {}
        for key, value in self._pairs(node, keys, fold_case=True).items():
            if key not in fields:
                raise self.error((*keys, key), f"unknown key {key!r:.60}. {suggest(key, fields)}")
            blank = isinstance(value, ScalarNode) and not value.style and value.value.lower() in NULLS
            named_null = key == "name" and value.start_mark and value.value
            # A bare `sandbox:` is refused, since its author may think that it turns the sandbox on.
            bare_switch = isinstance(fields[key].type, types.BoolType) and value.value == ""
            if not blank or named_null or bare_switch:
                values[fields[key].name] = self._convert(value, fields[key].type, (*keys, key))
        return wanted.cls(**values)

    def _pairs(self, node: MappingNode, keys: Keys, *, fold_case: bool, depth: int = 0) -> dict[str, Node]:
        own: dict[str, Node] = {}
        inherited: dict[str, Node] = {}
        for key_node, value in node.value:
            self._visit(key_node, keys, depth)
            if not isinstance(key_node, ScalarNode) or not _is_unicode(key_node.value):
                raise InputError("a key must be plain text.", file=self.file, line=_line(key_node))
            if key_node.tag.endswith(":merge"):
                for merged in value.value if isinstance(value, SequenceNode) else [value]:
                    if not isinstance(merged, MappingNode):
                        raise self.error(keys, "`<<` must name a mapping, as in `<<: *defaults`.")
                    self._visit(merged, keys, depth)
                    for pair in self._pairs(merged, keys, fold_case=fold_case, depth=depth + 1).items():
                        inherited.setdefault(*pair)
                continue
            key = key_node.value.lower() if fold_case else key_node.value
            if key in own:
                first = self._lines[*keys, key]
                message = (
                    f"the key {key!r:.60} is repeated{f' from line {first}' if first else ''}. Keep one."
                )
                raise InputError(message, file=self.file, line=_line(key_node))
            self._lines[*keys, key] = _line(key_node)
            own[key] = value
        return inherited | own

    def _mismatch(self, node: Node, wanted: types.Type, keys: Keys) -> InputError:
        subject = next((f"`{key}`" for key in reversed(keys) if isinstance(key, str)), "the file")
        found = _SHAPE_NAMES.get(type(node)) or f"{node.value!r:.60}"
        return self.error(keys, f"{subject} must be {_describe(wanted)}, not {found}.")


def _fits(value: Any, wanted: types.Type) -> bool:
    match wanted:
        case types.IntType(ge=low, le=high) | types.FloatType(ge=low, le=high) if isinstance(
            value, int | float
        ):
            return (low is None or value >= low) and (high is None or value <= high)
        case types.LiteralType():
            return value in wanted.values
    return isinstance(value, bool) or isinstance(wanted, types.StrType)


def _describe(wanted: types.Type) -> str:
    match wanted:
        case types.IntType(ge=int(low), le=int(high)):
            return f"a whole number from {low:,} to {high:,}"
        case types.IntType():
            return "a whole number"
        case types.FloatType(ge=low, le=high) if low is not None and high is not None:
            return f"a number from {low:,} to {high:,}"
        case types.BoolType():
            return "true or false"
        case types.LiteralType():
            return " or ".join(map(str, wanted.values))
        case types.StrType():
            return "text"
    return "a mapping of `key: value`"


def _line(node: Node) -> int | None:
    return node.start_mark.line + 1 if node.start_mark else None


def _is_unicode(text: str) -> bool:
    """Whether it can be encoded. A YAML escape can spell half a surrogate pair, which cannot."""
    return text.isascii() or not re.search("[\ud800-\udfff]", text)


def _to_node(value: Any, depth: int, counter: Iterator[int]) -> Node:
    if depth > MAX_NESTING:
        raise InputError(f"the settings are nested more than {MAX_NESTING} deep. Flatten them.")
    if next(counter) > MAX_VALUES:
        raise InputError(f"the settings hold over {MAX_VALUES:,} values. Use fewer.")
    if isinstance(value, Mapping):
        pairs = [tuple(_to_node(part, depth + 1, counter) for part in pair) for pair in value.items()]
        return MappingNode("", pairs)
    if isinstance(value, list | tuple):
        return SequenceNode("", [_to_node(item, depth + 1, counter) for item in value])
    if isinstance(value, str | PathLike):
        return ScalarNode("", fspath(value), style='"')
    if value is None or isinstance(value, bool):
        return ScalarNode("", json.dumps(value))
    if isinstance(value, Real) and math.isfinite(value):
        return ScalarNode("", json.dumps(int(value) if isinstance(value, Integral) else float(value)))
    raise InputError(f"{value!r} cannot be a setting. Use text, finite numbers, lists and dicts.")
