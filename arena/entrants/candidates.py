"""Chooses a bot's main file when several could be it, and says what was passed over.

An exact name beats a copy such as `bot (1).py`, and a later copy beats an earlier one.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from arena.config.names import as_name
from arena.entrants.archives import BOT_LIMIT, name_parts, open_archive, unpacking
from arena.errors import InputError, first_few
from arena.pathnames import relative

_COPY_MARK = re.compile(r"(?:[ _-]*\(\d{1,3}\)|-\d{1,3}|[ _-]+copy(?: \d{1,3})?)+$")
"""Browsers, course sites and file managers add these to a name that is taken."""


class Candidate(NamedTuple):
    """The better of two candidates sorts first. The fields are in the order in which they decide."""

    is_empty: bool
    is_template: bool
    is_copy: bool
    depth: int
    name_index: int
    """The place of its name among the wanted ones."""
    negated_copy_number: int
    parts: tuple[str, ...]
    """Unlike a path, its parts sort alike on every system."""

    @property
    def file(self) -> Path:
        return Path(*self.parts)


_WHY_PASSED_OVER = (
    "empty",
    "the framework's unchanged template",
    "named like a copy",
    "in a deeper folder",
    "a less usual name",
    "an earlier copy",
    "later in the alphabet",
)
"""For each field of `Candidate`, the reason if that field decides."""


def ranked(files: Iterable[Path], names: Sequence[str], templates: Collection[Path] = ()) -> list[Candidate]:
    """The files that have one of these names, or are named like a copy of one, with the best first."""
    wanted, blank = [name.lower() for name in names], [_without_blanks(file) for file in templates]
    found = []
    for file in files:
        name, stem = file.name.lower(), file.stem.lower()
        mark = "" if name in wanted or not (match := _COPY_MARK.search(stem)) else match[0]
        if (usual := stem.removesuffix(mark) + file.suffix.lower()) in wanted:
            is_template = bool(blank) and _without_blanks(file) in blank
            number = max(map(int, re.findall(r"\d+", mark)), default=0)
            traits = not file.stat().st_size, is_template, bool(mark), len(file.parts)
            found.append(Candidate(*traits, wanted.index(usual), -number, file.parts))
    return sorted(found)


def _without_blanks(file: Path) -> bytes:
    return b"".join(file.read_bytes().removeprefix(b"\xef\xbb\xbf").split())


def explain_choice(chosen: Candidate, others: Sequence[Candidate], top: Path) -> str:
    """A sentence that names the files by their paths below `top`. It is empty if there was no choice."""
    passed_over = []
    for other in others:
        fields: Iterable[tuple[str, Any, Any]] = zip(_WHY_PASSED_OVER, chosen, other, strict=True)
        why = next(why for why, won, lost in fields if won < lost)
        passed_over.append(f"{relative(other.file, top)} ({why})")
    return as_name(f"Chose {relative(chosen.file, top)} over {first_few(passed_over)}.") if others else ""


def explain_main_file(chosen: Candidate, others: Sequence[Candidate], archives: list[Path], top: Path) -> str:
    """All the reasons to doubt that the chosen file is the bot that its author meant."""
    name, notes = chosen.file.name, [explain_choice(chosen, others, top)]
    if chosen.is_template:
        notes.append(f"{relative(chosen.file, top)} is the framework's unchanged template.")
    notes += (f"Passed over the {name} in {each.name}." for each in archives if _holds(each, name))
    return as_name(" ".join(notes).strip())


def _holds(archive: Path, name: str) -> bool:
    with suppress(InputError), unpacking(archive.name), open_archive(archive, BOT_LIMIT) as members:
        return any(name_parts(member.name.lower())[-1:] == (name.lower(),) for member in members)
    return False
