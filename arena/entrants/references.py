"""What a bot's file refers to: the files that it names, and the installed helpers that it imports.

When in doubt a file counts. Too many files cost a replay, but too few give a stale result.
"""

import glob
import os
import re
import time
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from arena import system
from arena.entrants.imports import imports_of
from arena.entrants.mentions import JAVASCRIPT, Mentions
from arena.registry import plugin_packages

_WAYS_TO_ANY_GAME = ("arena.make_game.", "arena.rl.")
_COARSEST_CLOCK = 2
"""On some disks, changes within this many seconds leave a folder the same time stamp."""

INTERPRETERS = re.compile(r"(python|pypy|node|nodejs|deno|bun|java|ruby|perl|php|julia|dotnet)[0-9.]*")
_INPUT_SUFFIXES = re.compile(
    r"\.(py|[cm]?js|jar|sh|so|json|toml|ya?ml|np[yz]|pth?|onnx|pkl|pickle|h5|safetensors|bin|dat|nnue|weights)"
)


class Reference(NamedTuple):
    path: Path
    in_place: bool = False
    """Reached by its full path, so a copy would go unused."""


def python_path() -> list[Path]:
    """The folders on PYTHONPATH that are the same wherever a bot runs."""
    return [Path(each) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(each)]


def references(said: Mentions, file: Path, home: Path, search_path: list[Path]) -> Iterator[Reference]:
    """The files and folders that `file` mentions, for a bot that runs in `home`."""
    bases = list(dict.fromkeys([home, *file.parents[: 3 if said.looks_up else 1]]))
    named = [path for base in bases for text in said.texts for path in _named_paths(base, text, file.suffix)]
    # `.` and `..` are not the bot's data, but like any named folder they may be put on sys.path.
    yield from (Reference(path) for path in named if not home.is_relative_to(path))
    absolute = [Path(text) for text in said.texts if os.path.isabs(text) and text.strip("/")]
    # A bot may also be told to write to a full path, and its log must not make it a new version.
    for path in absolute:
        if os.path.isfile(path) and (_INPUT_SUFFIXES.fullmatch(path.suffix) or _is_own_program(path)):
            yield Reference(path, in_place=True)
    near, far = (
        [*bases, *filter(os.path.isdir, named)],
        list(filter(os.path.isdir, [*absolute, *search_path])),
    )
    for dots, name in said.modules:
        for root in [file.parents[min(dots, len(file.parents)) - 1]] if dots else near:
            yield from map(Reference, _module_files(root, name))
        if not dots and name.partition(".")[0] != "arena":
            yield from (Reference(path, in_place=True) for root in far for path in _module_files(root, name))
    if file.suffix in JAVASCRIPT:
        for shelf in (folder / "node_modules" for folder in file.parents):
            # All of it, since packages require each other.
            if any(
                text[0] not in "./" and os.path.isdir(shelf / text.partition("/")[0]) for text in said.texts
            ):
                yield Reference(shelf)


def _is_own_program(path: Path) -> bool:
    """An executable, but none of the system's or an interpreter, whose version is taken as it reports it."""
    installed = system.files.is_in_system_folder(path) or INTERPRETERS.fullmatch(path.name)
    return system.files.is_executable(path) and not installed


def helper_files(files: list[Path]) -> dict[str, Path]:
    """The modules of Arena and its plugins that these files import, directly or not, by their own names."""
    found: dict[str, Path] = {}
    pending = [file for file in files if file.suffix == ".py"]
    imported: set[str] = set()
    while pending:
        file = pending.pop()
        for dots, name in imports_of(file):
            if dots:
                owner = next((key for key, path in found.items() if path == file), None)
                name = ".".join([*owner.split("/")[:-dots], name]) if owner else ""
            if (root := _package_root(name.partition(".")[0])) is None:
                continue
            paths = [(root, path) for path in _module_files(root, name, imported)]
            if f"{name}.".startswith(_WAYS_TO_ANY_GAME):
                paths += _engine_files()
            for top, path in paths:
                key = "/".join(path.parts[len(top.parts) :])
                if key not in found and key != "arena/__init__.py":  # it only forwards names
                    found[key] = path
                    pending.append(path)
    return found


def _engine_files() -> Iterator[tuple[Path, Path]]:
    """All that may be a game's code, ours or a plugin's, each with the folder that it is imported from."""
    for package in sorted(plugin_packages() | {"arena"}):
        if root := _package_root(package):
            patterns = (
                ["arena/games/**/*.py"] if package == "arena" else [f"{package}/**/*.py", f"{package}.py"]
            )
            yield from ((root, path) for pattern in patterns for path in root.glob(pattern))


@cache
def _package_root(package: str) -> Path | None:
    spec = find_spec(package) if package in plugin_packages() | {"arena"} else None
    if spec is None or spec.origin is None:
        return None
    return Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]


def _module_files(root: Path, dotted: str, seen: set[str] | None = None) -> Iterator[Path]:
    """The files that importing a name from `root` would run, but for those of the packages `seen` before."""
    folder, seen = os.fspath(root), set() if seen is None else seen
    for part in filter(None, dotted.split(".")):
        if (stem := os.path.join(folder, part)) not in seen:
            if not os.path.isdir(folder):
                return
            seen.add(stem)
            candidates = [
                f"{stem}.py",
                f"{stem}/__init__.py",
                f"{stem}.so",
                *_tagged_extensions(folder, part),
            ]
            yield from map(Path, filter(os.path.isfile, candidates))
        folder = stem


def _tagged_extensions(folder: str, module: str) -> list[str]:
    """Such as `module.cpython-311-darwin.so`. Each hand-in of a class asks this of one folder, for each import."""
    try:
        status = os.stat(folder)
        settled = time.time() - status.st_ctime > _COARSEST_CLOCK
        names = _remembered_extensions(folder, status.st_ctime_ns) if settled else _extensions(folder)
    except (OSError, ValueError):
        return []
    return [os.path.join(folder, name) for name in names if name.startswith(f"{module}.")]


def _extensions(folder: str) -> list[str]:
    return [name for name in os.listdir(folder) if name.endswith(".so")]


@lru_cache(256)
def _remembered_extensions(folder: str, _changed_at: int) -> list[str]:
    return _extensions(folder)


def _named_paths(base: Path, text: str, suffix: str) -> Iterator[Path]:
    text = text if os.path.lexists(text) else text.lstrip("/")  # as in here + "/weights.json"
    if not text.strip("*/") or os.path.isabs(text):
        return
    if "*" in text:
        pattern = "*".join(map(glob.escape, re.split(r"\*+", text.removeprefix("*/"))))
        # A log message such as f"{elapsed}s" must not pass for a pattern.
        like_a_path = re.search(r"\.[A-Za-z]\w*$|\w/", pattern) and not pattern.startswith("/")
        names = glob.glob(pattern, root_dir=base) if like_a_path else []
    else:
        names = [text] if suffix == ".py" else [text, text + suffix, text + ".json" * (suffix in JAVASCRIPT)]
    for name in names:
        if os.path.exists(path := os.path.normpath(base / name)):
            yield Path(path)
