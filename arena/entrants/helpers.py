"""Finds the modules of Arena and its plugins that a bot imports, since they count for its version."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from arena.entrants.installed import locations
from arena.entrants.mentions import MAX_SCANNED_BYTES, scan
from arena.entrants.references import ModuleSearch

SDK_FILE = "arena/sdk/__init__.py"
_WAYS_TO_ANY_GAME = ("arena.game_class.", "arena.make_game.", "arena.rl.")
_NO_PART_OF_PLAY = ("arena/__init__.py", "arena/rl/opponents.py", "arena/runner/lineup.py", "arena/system/")
"""The first only forwards names. The next two serve training, and would bring in all of the runner.

The last is the plumbing of the adapters, whose bots must have the same version on every system.
"""
_PLAIN_IMPORT = re.compile(rb"\n *(?:from (\.*)([\w.]*) )?import (\([\w\s,]*\)|[\w., ]+)(?=\n)")
_SIGN_OF_OTHER_IMPORTS = re.compile(rb"import|arena(?<![\"'`]arena)|\\\n")


def helper_files(files: list[Path]) -> dict[str, Path]:
    """The installed modules that these files import, directly or not.

    Each has a key such as `arena/games/tron/rules.py`, which is the same in every kind of install.
    """
    found: dict[str, Path] = {}
    pending = [("", file) for file in files]
    search = ModuleSearch()
    while pending:
        importer, file = pending.pop()
        # The SDK's revision stands for whatever the SDK imports.
        if file.suffix != ".py" or importer == SDK_FILE or file.stat().st_size > MAX_SCANNED_BYTES:
            continue
        for dots, name in imports_in(file.read_bytes()):
            if dots:
                name = ".".join([*importer.split("/")[:-dots], name]) if importer else ""
            for key, path in _imported_files(name, search):
                if key not in found and not key.startswith(_NO_PART_OF_PLAY):
                    found[key] = path
                    pending.append((key, path))
    return found


@lru_cache(1024)
def imports_in(source: bytes) -> frozenset[tuple[int, str]]:
    """What Python source imports, in the form of `Mentions.modules`.

    The built-in bots reach a hundred files, and parsing them all would add half a second to every run.
    So a file whose imports are all plain statements is only searched.
    """
    lines = b"\n" + source + b"\n"
    if _SIGN_OF_OTHER_IMPORTS.search(_PLAIN_IMPORT.sub(b"", lines)):
        return scan(source, python=True, unquoted=True).modules
    return frozenset(
        (len(dots), (module + b"." + name if dots or module else name).decode())
        for dots, module, names in _PLAIN_IMPORT.findall(lines)
        for name in re.findall(rb"(?:^|[(,])\s*([\w.]+)", names)
    )


def _imported_files(name: str, search: ModuleSearch) -> Iterator[tuple[str, Path]]:
    parts = name.split(".")
    package = ".".join(parts[:2]) if ".".join(parts[:2]) in locations() else parts[0]
    if package in locations():
        inside = ".".join(parts[package.count(".") :])
        for path in search.files(locations()[package].parent, inside):
            yield _key(package, path), path
    if f"{name}.".startswith(_WAYS_TO_ANY_GAME):
        for package, place in locations().items():
            if package not in ("arena", "arena.bots"):
                for path in place.glob("**/*.py") if place.is_dir() else [place]:
                    yield _key(package, path), path


def _key(package: str, path: Path) -> str:
    return "/".join([*package.split(".")[:-1], *path.parts[len(locations()[package].parts) - 1 :]])
