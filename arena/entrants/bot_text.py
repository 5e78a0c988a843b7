"""Takes apart a bot as it is written on the command line: `PATH@REV:KEY=VALUE,...`."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arena.config.paths import expand
from arena.entrants.git.repository import Repository
from arena.errors import InputError
from arena.pathnames import slashed

MAX_LENGTH = 4096
"""The most characters before the params."""
MAX_AT_SIGNS = 16
"""Each `@` may take a call to git, to see whether a revision follows it."""

_WITH_PARAMS = re.compile(rf"(.+?)(:[^=:/,{re.escape(os.sep)}]+=.*)", re.DOTALL)


class BotText(NamedTuple):
    target: str
    """A path, a pattern or the name of a built-in bot."""
    revision: str | None
    params: str
    """The params with the colon before them, or empty if there are none."""


def split_bot(text: str, base: Path) -> BotText:
    """Paths and revisions may both hold `@` and `:`, so this prefers a split that names an existing path."""
    if not text.strip():
        raise InputError("a bot is empty. Give the name of a built-in bot, or a path.")
    target, params = (text, "") if os.path.exists(base / text) else _split_params(text)
    if len(target) > MAX_LENGTH or target.count("@") > MAX_AT_SIGNS:
        raise InputError(
            f"{target!r:.60} has over {MAX_LENGTH:,} characters or {MAX_AT_SIGNS} @ signs. Give a shorter path."
        )
    if "@" not in target or expand(target, base):
        return BotText(target, None, params)
    folders = [
        at for at, char in enumerate(slashed(target)) if char == "/" and at and expand(target[:at], base)
    ]
    splits = [
        BotText(target[:at], target[at + 1 :], params)
        for at in range(max(folders, default=0) + 1, len(target))
        if target[at] == "@"
    ]
    if not splits:
        return BotText(target, None, params)
    existing = [split for split in reversed(splits) if expand(split.target, base)]
    chosen = (existing or [split for split in splits if _revision_exists(split, base)] or splits)[0]
    if not chosen.revision:
        raise InputError(f"{text!r} has no revision after its @. Write one, as in {chosen.target}@HEAD.")
    return chosen


def name_at(name: str, revision: str) -> str:
    """Put a revision into a name: `mine:risk=3` at `v1` is `mine@v1:risk=3`."""
    stem, params = _split_params(name)
    return f"{stem}@{revision}{params}"


def _split_params(text: str) -> tuple[str, str]:
    parts = _WITH_PARAMS.fullmatch(text)
    return (parts[1], parts[2]) if parts else (text, "")


def _revision_exists(split: BotText, base: Path) -> bool:
    with suppress(InputError):
        return bool(split.revision and Repository.around(base / split.target).find(split.revision))
    return False
