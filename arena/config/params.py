"""Params and options as a command line spells them."""

import json
import re
from collections.abc import Mapping
from typing import Any

import msgspec

from arena.config.document import MAX_NESTING, json_scalar
from arena.errors import InputError
from arena.match.protocol import nesting

_SEPARATOR = re.compile(r",(?=\s*[\w.-]+=)")


def assignments(values: Mapping[str, Any]) -> str:
    """Spell params or options as a command line takes them: `KEY=VALUE,...`."""
    return ",".join(f"{key}={_spelled(value)}" for key, value in values.items())


def _spelled(value: Any) -> str:
    is_word = isinstance(value, str) and value.isalpha() and value not in ("true", "false", "null")
    return str(value) if is_word else json.dumps(value, separators=(",", ":"))


def parse_assignments(text: str) -> dict[str, Any]:
    return dict(map(parse_assignment, _SEPARATOR.split(text)))


def parse_assignment(text: str) -> tuple[str, Any]:
    """Read `KEY=VALUE`. A value that is JSON keeps its type, and any other is text."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{text!r} is not of the form KEY=VALUE.")
    try:
        parsed = msgspec.json.decode(value) if value.startswith(("[", "{", '"')) else json_scalar(value)
        msgspec.json.encode([key, parsed])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{text!r:.80} is neither plain text nor JSON: {error}. Check its quotes.") from None
    if nesting(parsed) > MAX_NESTING:
        raise InputError(f"{text!r:.80} is nested more than {MAX_NESTING} deep. Flatten it.")
    return key.strip(), parsed
