"""Decides which files make up a bot.

A folder's copy lacks version control data, virtual environments, caches, Arena's results and reports, and tournament
files that the bot does not name. With `build`, it also lacks what git ignores, and an ignored program that `command`
runs.
"""

import os
import re
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from arena.entrants.mentions import Mentions, mentions
from arena.entrants.references import Reference, looks_like_output, references
from arena.errors import InputError
from arena.limits import MAX_DEPTH
from arena.presence import exists
from arena.store.files import STORE_FILE, WORK_FOLDER
from arena.textfile import OUTPUT_MARK

BOT_FILE = "bot.yaml"
MAX_FILES = 100_000
MAX_PATH_BYTES = 2000
"""A path within a bot must leave room for the folder that it is copied into."""

_CLUTTER = re.compile(
    r"\.(git|hg|svn|jj|bzr|idea|vscode|tox|nox|cache|hypothesis|ipynb_checkpoints|DS_Store|\w+_cache)"
    r"|__pycache__|__MACOSX|\._.*|.*\.sw[op]|.*~"
)
_OUTPUT = re.compile(
    r"arena(-.*)?\.sqlite(-\w+)?|(leaderboard|wins|matches|standings|bracket|history|students)\.csv|report\.html"
)
_FOLDER_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", STORE_FILE, WORK_FOLDER)
_TOURNAMENT_KEYS = (
    re.compile(rb"(?im)(^|[{,]\s*)\"?games?\"?\s*:"),
    re.compile(rb"(?im)(^|[\s{,])\"?bots\"?\s*:"),
)


def is_environment_or_output(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in _FOLDER_MARKS)


def is_clutter(name: str) -> bool:
    return bool(_CLUTTER.fullmatch(name))


def is_bot_material(path: Path, *, by_name: bool = False) -> bool:
    """False for version control data, environments, caches, tournament files and Arena's output.

    A bot's own settings may look like a tournament, so such a file belongs to a bot that asks for it `by_name`.
    """
    if is_clutter(path.name):
        return False
    if os.path.isdir(path):
        return path.name != WORK_FOLDER and not is_environment_or_output(path)
    if _OUTPUT.fullmatch(path.name) and os.path.exists(path.parent / STORE_FILE):
        return False
    return os.path.isfile(path) and (by_name or not _is_tournament_file(path)) and not _is_marked_output(path)


def _is_marked_output(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".xml", ".html", ".md") and has_output_mark(path)


def has_output_mark(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return OUTPUT_MARK.encode() in file.read(200)
    except OSError:
        return False  # The error is reported later, if the bot needs the file.


def _is_tournament_file(path: Path) -> bool:
    if path.suffix.lower() not in (".yaml", ".yml") or path.name == BOT_FILE:
        return False
    with path.open("rb") as file:
        text = file.read(1 << 20).replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return all(key.search(text) for key in _TOURNAMENT_KEYS)


def folder_files(folder: Path, ignored: set[Path]) -> set[Path]:
    """A folder's files, except those that are `ignored`."""
    if (folder / "pyvenv.cfg").exists():  # The user has run `python -m venv .` there.
        scripts = os.path.basename(sysconfig.get_path("scripts", "venv"))
        ignored = ignored | {
            folder / name for name in ("pyvenv.cfg", scripts, "include", "lib", "lib64", "share")
        }
    return set(_walk(folder, ignored))


def follow(
    start: Iterable[Reference], home: Path, search_path: list[Path], is_allowed: Callable[[Path], bool]
) -> set[Reference]:
    """These files, the files in these folders, and all that they refer to, transitively.

    A full path is among them even if its file does not exist yet.
    """
    found: set[Reference] = set()
    pending = list(start)
    while pending:
        if (reference := pending.pop()) in found or not is_allowed(reference.path):
            continue
        found.add(reference)
        path, in_place = reference
        if path.is_dir():
            pending += (Reference(file, in_place) for file in _walk(path, set()))
        elif not ("node_modules" in path.parts or is_possible_output(reference) or _is_tournament_file(path)):
            named = mentions(path)
            # A shell script that names a tournament file is likelier to run Arena than to be a bot.
            pending += (
                Reference(each.path, in_place or each.in_place)
                for each in references(named, path, path.parent if in_place else home, search_path)
                if is_wanted(
                    each,
                    by_name=path.suffix not in (".sh", ".bat", ".cmd") and _is_spelled_out(each.path, named),
                )
            )
    return {reference for reference in found if not reference.path.is_dir()}


def is_wanted(reference: Reference, *, by_name: bool) -> bool:
    return is_bot_material(reference.path, by_name=by_name) or is_possible_output(reference)


def is_possible_output(reference: Reference) -> bool:
    path, in_place = reference
    return in_place and (not os.path.exists(path) or (os.path.isfile(path) and looks_like_output(path)))


def _is_spelled_out(path: Path, named: Mentions) -> bool:
    return any(text.endswith(path.name) for text in named.texts)


def check_depth(depth: int, bot: Path) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"has folders over {MAX_DEPTH} deep. Flatten them.", file=bot)


def is_too_deep(root: Path) -> bool:
    """Whether a folder holds more levels, or longer paths, than can be copied. No link is followed."""
    level, longest = [os.fsencode(root)], len(os.fsencode(root)) + MAX_PATH_BYTES
    for _ in range(2 * MAX_DEPTH + 1):  # The bot's own folder may lie as deep again below `root`.
        entries = [entry for folder in level for entry in os.scandir(folder)]
        if any(len(entry.path) > longest for entry in entries):
            return True
        level = [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    return bool(level)


def _walk(folder: Path, ignored: set[Path]) -> Iterator[Path]:
    pending, count = [(folder, {folder.resolve()})], 0
    longest = len(os.fsencode(folder)) + MAX_PATH_BYTES
    while pending:
        current, above = pending.pop()
        check_depth(len(above) - 1, folder)
        for path in current.iterdir():
            if len(os.fsencode(path)) > longest:
                raise InputError(f"has a path of over {MAX_PATH_BYTES:,} bytes. Shorten it.", file=folder)
            if path in ignored or is_clutter(path.name) or not (exists(path) and is_bot_material(path)):
                continue
            if (count := count + 1) > MAX_FILES:
                raise InputError(
                    f"holds over {MAX_FILES:,} files. Give the bot a folder of its own.", file=folder
                )
            if not path.is_dir():
                yield path
            elif (real := path.resolve()) not in above:  # A link may lead back up.
                pending.append((path, above | {real}))
