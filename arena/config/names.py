"""Checks the names that users give to entrants, and derives names from paths."""

import json
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.errors import InputError


def checked_name(name: str) -> str:
    if not name.strip() or as_name(name) != unicodedata.normalize("NFC", name):
        raise InputError(f"{name!r} cannot be a name. Use printable text on one line.")
    return name


def pattern_names(paths: list[Path], pattern: str) -> list[str]:
    """Name each path after what the last wildcard matched, so that `teams/*/bot.py` gives the teams' names."""
    fixed_tail = next(
        at for at, part in enumerate(reversed(Path(pattern).parts)) if re.search(r"[*?[]", part)
    )
    return [name_after([path, *path.parents][fixed_tail]) for path in paths]


def name_after(path: Path) -> str:
    return as_name(path.name if path.is_dir() else path.stem)


def assignments(values: Mapping[str, Any]) -> str:
    """Spell params or options as a command line takes them: `KEY=VALUE,...`."""
    return ",".join(f"{key}={_spelled(value)}" for key, value in values.items())


def _spelled(value: Any) -> str:
    is_word = isinstance(value, str) and value.isalpha() and value not in ("true", "false", "null")
    return str(value) if is_word else json.dumps(value, separators=(",", ":"))


def as_name(text: str) -> str:
    """Join letters with their accents, which macOS keeps apart, and replace what cannot be printed by `?`."""
    composed = unicodedata.normalize("NFC", text)
    return "".join(
        "?" if unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") else char for char in composed
    )
