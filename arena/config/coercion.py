"""Reads what a user typed as the type that a setting or a game's option has."""

from contextlib import suppress
from typing import Any

from msgspec import inspect as types

NULLS = ("", "~", "null")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def coerce(value: Any, wanted: types.Type) -> Any:
    """Allow any letter case, YAML's other spellings, and a single value in place of a list.

    A value that does not fit is returned as it is, for the caller to refuse.
    """
    kinds = {type(kind): kind for kind in getattr(wanted, "types", [wanted])}
    if isinstance(value, dict) and isinstance(struct := kinds.get(types.StructType), types.StructType):
        fields = {field.name: field.type for field in struct.fields}
        folded = {
            key.lower(): coerce(item, fields.get(key.lower(), types.AnyType())) for key, item in value.items()
        }
        return folded if len(folded) == len(value) else value  # A key in two spellings must be refused.
    if value is not None and isinstance(listed := kinds.get(types.ListType), types.ListType):
        return [coerce(item, listed.item_type) for item in (value if isinstance(value, list) else [value])]
    if not isinstance(value, str) or types.StrType in kinds:
        return value
    word = value.lower()
    if types.BoolType in kinds and word in _BOOLEANS:
        return _BOOLEANS[word]
    if isinstance(literal := kinds.get(types.LiteralType), types.LiteralType) and word in literal.values:
        return word
    if types.NoneType in kinds and word in NULLS:
        return None
    for kind, number in ((types.IntType, int), (types.FloatType, float)):
        if kind in kinds and any(map(str.isdigit, word)):  # `nan` and `inf` have no digit.
            with suppress(ValueError):
                return number(word)
    return value
