"""Settings as the flags of a command that Arena suggests."""

import json
from collections.abc import Mapping
from typing import Any


def flags(**given: object) -> list[str]:
    """`turn_ms=5` becomes `--turn-ms 5`, and what is None is left out."""
    pairs = (
        (f"--{name.replace('_', '-')}", str(value)) for name, value in given.items() if value is not None
    )
    return [word for pair in pairs for word in pair]


def option_flags(options: Mapping[str, Any]) -> list[str]:
    return [word for key, value in options.items() for word in flags(option=f"{key}={_spelled(value)}")]


def _spelled(value: Any) -> str:
    is_word = isinstance(value, str) and value.isalpha() and value not in ("true", "false", "null")
    return str(value) if is_word else json.dumps(value, separators=(",", ":"))
