"""The script that a command hands to an interpreter: whether it is there, and where a link to it leads."""

import os
import re
import shutil
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from arena.entrants.mentions import mentions
from arena.entrants.references import INTERPRETERS, ModuleSearch, references
from arena.pathnames import relative

_SHELLS = re.compile(r"(ba|da|z)?sh(\.exe)?")
_OTHER_INTERPRETERS = re.compile(r"(lua|luajit|tclsh|racket|Rscript)[0-9.]*(\.exe)?")
_SCRIPT = re.compile(r"(?s).*\.(py3?|pyz|[cm]?js|ts|jar|java|rb|pl|php|jl|dll|lua|tcl|rkt|R|sh|bash)")
_PLAIN_FLAG = re.compile(
    r"-[uOBEsSIPqbwx]+|--[\w-]+=.*|-[XDW].+|-(jar|ea|server)|--(no|enable|expose)-[\w-]+"
)
"""These flags take no further word. After any other, the next word may be the flag's value and no script."""


def script_index(command: tuple[str, ...]) -> int | None:
    """The place of the script among a command's words, if it surely has one."""
    name = os.path.basename(command[0])
    if any(known.fullmatch(name) for known in (INTERPRETERS, _OTHER_INTERPRETERS, _SHELLS)):
        for index, word in enumerate(command[1:], 1):
            if not _PLAIN_FLAG.fullmatch(word):
                is_script = _SCRIPT.fullmatch(word) or (name.startswith("python") and word != "-")
                return index if is_script and not word.startswith("-") else None
    return None


def missing_script(command: tuple[str, ...], home: Path) -> str | None:
    """The command's script, if it is not there."""
    if (index := script_index(command)) is None or os.path.lexists(home / command[index]):
        return None
    is_on_path = _SHELLS.fullmatch(os.path.basename(command[0])) and shutil.which(command[index])
    return None if is_on_path else command[index]


def missing_module(command: tuple[str, ...], home: Path) -> str | None:
    """The module of `python -m`, if it is neither in `home` nor installed for Arena's own Python."""
    words = [word for word in command[1:] if not _PLAIN_FLAG.fullmatch(word)]
    if len(words) < 2 or words[0] != "-m" or not (top := words[1].partition(".")[0]).isidentifier():
        return None
    is_own = os.path.isdir(home / top) or any(ModuleSearch().files(home, top))
    return None if is_own or top in sys.modules or find_spec(top) else words[1]


def through_link(command: tuple[str, ...], home: Path, is_allowed: Callable[[Path], bool]) -> tuple[str, ...]:
    """Start a link's target in its place if that needs its own neighbours, since a copy of the link has none."""
    index = script_index(command) or 0
    link = home / command[index]
    if not ((index or os.path.dirname(command[0])) and os.path.islink(link) and os.path.isfile(link)):
        return command
    target = link.resolve()
    if os.path.isabs(command[index]) or target.parent == link.parent.resolve() or not is_allowed(target):
        return command
    neighbours = references(mentions(target), target, target.parent, [])
    if not any(not each.in_place and each.path != target for each in neighbours):
        return command
    # Paths in a recipe are joined without following links, so `..` must mean the same either way.
    name = relative(target, home.resolve())
    if os.path.realpath(os.path.normpath(home / name)) != str(target):
        name = relative(target, home)
    return (*command[:index], name, *command[index + 1 :])
