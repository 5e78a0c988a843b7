"""What a bot in the sandbox may take from this machine: its own files, and those that the user names for it."""

import os
import re
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from msgspec import structs

from arena.config.paths import is_pattern
from arena.entrants.launching import installed_program
from arena.entrants.protocols import Framework
from arena.errors import InputError
from arena.limits import MAX_DEPTH

MAX_WORDS = 1000
"""The most words in a command. bubblewrap takes 9,000 arguments, including its own."""

_PYTHON_NAME = re.compile(r"(python|pypy)[0-9.]*")


class Confinement:
    def __init__(self, own: Path | None, home: Path, named: Iterable[Path]) -> None:
        """`named` are the paths that the user gave. One that the bot's author replaced by a link is left out."""
        self._own = [own] if own else []
        self._named = [path for path in named if not (self.is_own(path) or _link_on_the_way(path, home))]

    def is_own(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self._own))

    def is_allowed(self, path: Path) -> bool:
        return any(_lies_in(path, place) for place in (*self._own, *self._named))

    def stray_links(self) -> set[Path]:
        """The links in the bot's folder that lead to files it is not allowed."""
        links = set()
        pending = [(folder, 0) for folder in self._own if os.path.isdir(folder)]
        while pending:
            folder, depth = pending.pop()
            for path in folder.iterdir():
                if not path.is_symlink():
                    # A bot may lie MAX_DEPTH below its hand-in, and is refused if it is that deep again.
                    pending += [(path, depth + 1)] if path.is_dir() and depth < 2 * MAX_DEPTH else []
                elif not self.is_allowed(path):
                    links.add(path)
        return links


def _lies_in(path: Path, place: Path) -> bool:
    return path.is_relative_to(place) and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(place))


def fixed_part(pattern: str, base: Path) -> Path:
    """The part of a pattern before its first wildcard, as a full path."""
    parts = Path(os.path.abspath(base / os.path.expanduser(pattern))).parts
    return Path(*takewhile(lambda part: not is_pattern(part, base), parts))


def refuse_links(path: Path, below: Path) -> None:
    """Refuse a hand-in that is a link or lies behind one, since it could lead to any of the user's files."""
    if link := _link_on_the_way(path, below):
        raise InputError(
            "is a link, which the sandbox does not follow. Put the bot's own files there.", file=link
        )


def _link_on_the_way(path: Path, start: Path) -> Path | None:
    steps = (each for each in (path, *path.parents) if start in each.parents)
    return next(filter(os.path.islink, steps), None)


def chosen_python(name: str, file: Path) -> str:
    """Find the interpreter that a bot.yaml names. It must be installed, since it also runs outside the sandbox."""
    if not _PYTHON_NAME.fullmatch(name):
        raise InputError(
            "in the sandbox, `python` must be a plain name such as python3.12. "
            "Name any other interpreter in the tournament file.",
            file=file,
        )
    if not (found := installed_program(name)):
        raise InputError(f"the interpreter {name!r} was not found. Install it, or check `python`.")
    return found


def refuse_own_python(python: str, bots: Iterable[Path]) -> None:
    places = [Path(os.path.realpath(each)) for each in (Path(python), *Path(python).parents)]
    for bot in map(os.path.realpath, bots):
        if any(place.is_relative_to(bot) for place in places):
            raise InputError(
                f"the interpreter {python} is among a bot's files, and would run outside the sandbox. "
                "Make the environment in another folder."
            )


def refuse_long(command: tuple[str, ...]) -> None:
    if len(command) > MAX_WORDS:
        raise InputError(f"a command has over {MAX_WORDS:,} words. Put it into a script.")


def own_framework(framework: Framework, mark: str, own: Path | None) -> Framework:
    """The part of a framework that lies in the bot itself. That part must include the file `mark`."""
    files = tuple(name for name in framework.files if own and _lies_in(framework.folder / name, own))
    if mark not in files:
        raise InputError(
            f"in the sandbox a bot gets no file from outside itself, such as {framework.folder / mark}. "
            "Name that folder with `framework` in the tournament file, or with --framework."
        )
    return structs.replace(framework, files=files)
