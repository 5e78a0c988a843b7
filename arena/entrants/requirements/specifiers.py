"""Reads a bot's `requirements`, and lets through nothing but the names and versions of packages."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from arena.errors import InputError
from arena.textfile import read_text

MAX_FILE_BYTES = 1 << 20
MAX_SPECIFIERS = 500
MAX_LENGTH = 300

_FILE_SUFFIXES = (".txt", ".in")
# Without a slash, a colon or an @, pip can take no part of it for a path or a URL.
_HARMLESS = re.compile(r"""[\w.*+!<>=~,;()\[\]'" \t-]+""", re.ASCII)
_ARCHIVE = re.compile(r"(?i)\.(whl|zip|egg|tar|tar\.\w+|t[gbxl]z)(\[.*\])?$")


def read_requirements(items: Iterable[str], find_file: Callable[[str], Path]) -> tuple[str, ...]:
    """Each item is a specifier or the name of a requirements file. Equal requirements give the same result."""
    found = set()
    for item in items:
        if not item.lower().endswith(_FILE_SUFFIXES):
            found.add(specifier(item))
            continue
        file = find_file(item)
        lines = read_text(file, MAX_FILE_BYTES, fallback="cp1252", pipe_ok=False).split("\n")
        for number, line in enumerate(lines, 1):
            if text := re.split(r"(?:^|\s)#", line)[0].strip():
                found.add(specifier(text, file, number))
    if len(found) > MAX_SPECIFIERS:
        raise InputError(
            f"`requirements` names over {MAX_SPECIFIERS} packages. Keep those that the bot imports."
        )
    return tuple(sorted(found))


def specifier(text: str, file: Path | None = None, line: int | None = None) -> str:
    """The usual spelling of a requirement such as `NumPy >= 2`."""
    from packaging.requirements import InvalidRequirement, Requirement  # Most runs have no requirements.
    from packaging.utils import canonicalize_name

    if len(text) <= MAX_LENGTH and _HARMLESS.fullmatch(text):
        with suppress(InvalidRequirement):
            requirement = Requirement(text)
            if not any(map(_ARCHIVE.search, [requirement.name, str(requirement).partition(";")[0]])):
                requirement.name = canonicalize_name(requirement.name)
                return str(requirement)
    raise InputError(
        f"`requirements` cannot take {text!r:.80}. Write a package's name and any version, as in numpy>=2, "
        f"in at most {MAX_LENGTH} characters. Options, paths and URLs are not allowed.",
        file=file,
        line=line,
    )
