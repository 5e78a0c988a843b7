"""Paths and patterns as users write them in settings."""

import glob
import os
import re
from pathlib import Path

from arena.presence import exists


def is_pattern(text: str, base: Path) -> bool:
    return bool(re.search(r"[*?[]", text)) and not os.path.lexists(base / text)


def expand(text: str, base: Path) -> list[Path]:
    """The existing files and folders that a path or pattern names, sorted."""
    text = os.path.expanduser(text)
    names = sorted(glob.glob(text, root_dir=base, recursive=True)) if is_pattern(text, base) else [text]
    if not names:
        exists(base / text)  # This raises if the reason is a folder that may not be entered.
    return [Path(os.path.abspath(base / name)) for name in names if exists(base / name)]
