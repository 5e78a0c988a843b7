"""Checks the names that users give to entrants, and derives names from paths."""

import re
import unicodedata
from pathlib import Path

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
    return as_name(
        path.name if path.is_dir() else Path(re.sub(r"(?i)(?<=.)\.tar(?=\.gz$)", "", path.name)).stem
    )


def as_name(text: str) -> str:
    """Join letters with their accents, which macOS keeps apart, and replace what cannot be printed by `?`."""
    composed = unicodedata.normalize("NFC", text)
    return "".join(
        "?" if unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") else char for char in composed
    )
