"""From an entry of `bots:`, or a bot on the command line, to entrants."""

import os
import re
import unicodedata
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from arena.config.document import json_scalar
from arena.config.recipe import Recipe, looks_like_a_bot, make_recipe
from arena.config.settings import BotEntry
from arena.config.sources import expand, is_bot_material, is_environment_or_output, is_pattern
from arena.errors import InputError, suggest
from arena.registry import builtin_bots

_WITH_PARAMS = re.compile(r"(.+?):([^=:/,]+=.*)", re.DOTALL)
_PARAM_SEPARATOR = re.compile(r",(?=\s*[\w.-]+=)")


class Entrant(Struct, frozen=True):
    name: str
    recipe: Recipe | None
    params: dict[str, Any]
    entry: BotEntry
    found_at: str = ""
    """Its path, if a pattern found it. If such a bot is broken it is absent, and the run goes on."""
    absence: str = ""
    """Why there is no recipe."""


def parse_bot(text: str, game: str, base: Path, warn: Callable[[str], None]) -> BotEntry:
    """Read `NAME` or `PATH`, which may end in `:KEY=VALUE,...`."""
    if not text.strip():
        raise InputError("a bot is empty. Give the name of a built-in bot, or a path.")
    target, params = text, None
    if not os.path.exists(base / text) and (parts := _WITH_PARAMS.fullmatch(text)):
        target = parts[1]
        params = dict(parse_assignment(pair) for pair in _PARAM_SEPARATOR.split(parts[2]))
    if target.lower() in builtin_bots(game):
        if os.path.exists(base / target):
            warn(f"{target} is the built-in bot. For the one in {base}, write ./{target}.")
        return BotEntry(name=text, builtin=target, params=params)
    if is_pattern(target, base):
        return BotEntry(name="*" + text.removeprefix(target), path=target, params=params)
    if not (found := expand(target, base)) and not re.search(r"[./]", target):
        raise InputError(
            f"{target!r} is neither a file nor a built-in {game} bot. {suggest(target, builtin_bots(game))}"
        )
    name = _name_after(found[0]) + text.removeprefix(target) if found else None
    return BotEntry(name=name, path=target, params=params)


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
    return key.strip(), parsed


def find_entrants(entry: BotEntry, game: str, base: Path, warn: Callable[[str], None]) -> list[Entrant]:
    """One entrant, or one for each file or folder that a pattern matches."""
    if entry.builtin and (entry.path or entry.command):
        raise InputError("a bot is either `builtin`, or has a `path` or `command`. Keep one.")
    if not entry.path and entry.command is None:
        return [_builtin(entry, game, warn)]
    if not entry.path:
        if not entry.name:
            raise InputError("a bot with a `command` and no `path` needs a `name`.")
        return [Entrant(checked_name(entry.name), *make_recipe(None, entry, base), entry)]
    paths = expand(entry.path, base)
    if not is_pattern(entry.path, base):
        if not paths:
            raise InputError(f"there is no bot at {base / entry.path}. Check the path.")
        name = checked_name(entry.name) if entry.name else _name_after(paths[0])
        return [Entrant(name, *make_recipe(paths[0], entry, base), entry)]
    template = checked_name(entry.name or "*")
    if "*" not in template:
        raise InputError(
            "bots that a pattern finds are named after their files. Put a * in `name` for that part."
        )
    if not (paths := [path for path in paths if _is_entrant(path, warn)]):
        raise InputError(f"no bot matches {base / entry.path}. Check the pattern.")
    names = _pattern_names(paths, entry.path)
    return [
        _found(template.replace("*", name, 1), path, entry, base)
        for name, path in zip(names, paths, strict=True)
    ]


def _is_entrant(path: Path, warn: Callable[[str], None]) -> bool:
    if path.is_dir() and is_environment_or_output(path):
        if not looks_like_a_bot(path):
            warn(f"{path} is not entered: it looks like a virtual environment, a cache or Arena's results.")
        return looks_like_a_bot(path)
    return is_bot_material(path)


def checked_name(name: str) -> str:
    if not name.strip() or _printable(name) != unicodedata.normalize("NFC", name):
        raise InputError(f"{name!r} cannot be a name. Use printable text on one line.")
    return name


def _found(name: str, path: Path, entry: BotEntry, base: Path) -> Entrant:
    place = _printable(os.path.relpath(path, base))
    try:
        return Entrant(name, *make_recipe(path, entry, base), entry, place)
    except InputError as error:
        return Entrant(name, None, entry.params or {}, entry, place, _printable(str(error)))


def _builtin(entry: BotEntry, game: str, warn: Callable[[str], None]) -> Entrant:
    if not (wanted := entry.builtin or entry.name):
        raise InputError("a bot needs a `path`, a `command` or a `builtin`.")
    if not (module := builtin_bots(game).get(wanted.lower())):
        raise InputError(
            f"{game} has no built-in bot {wanted!r}, and the entry has no `path`. {suggest(wanted, builtin_bots(game))}"
        )
    if entry.build or entry.files or entry.python:
        raise InputError("a built-in bot takes no `build`, `files` or `python`. Leave them out.")
    params = entry.params or {}
    known = getattr(import_module(module), "PARAMS", {}) if params else {}
    for key in params.keys() - known.keys():
        warn(
            f"{game}'s {wanted} ignores the param {key!r}. {suggest(key, known) if known else 'It takes none.'}"
        )
    spec = find_spec(module)
    assert spec and spec.origin  # noqa: PT018
    file = Path(spec.origin)
    recipe = Recipe(file.parent, (file.name,), ".", ("python", file.name))
    return Entrant(checked_name(entry.name or wanted), recipe, params, entry)


def _pattern_names(paths: list[Path], pattern: str) -> list[str]:
    """Named after what the last wildcard matched, so `teams/*/bot.py` gives the teams' names."""
    fixed_tail = next(
        at for at, part in enumerate(reversed(Path(pattern).parts)) if re.search(r"[*?[]", part)
    )
    return [_name_after([path, *path.parents][fixed_tail]) for path in paths]


def _name_after(path: Path) -> str:
    return _printable(path.name if path.is_dir() else path.stem)


def _printable(text: str) -> str:
    """macOS spells accents in file names as two characters, and a name may not be Unicode at all."""
    composed = unicodedata.normalize("NFC", text)
    return "".join(
        "?" if unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") else char for char in composed
    )
