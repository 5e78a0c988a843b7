"""How Canvas and Moodle name the files in a download of hand-ins.

The facts are from Canvas's `ContentZipper` and `Attachment.make_unique_filename`, and Moodle's `downloader`.

Canvas's `myTeam-1.py` is `myTeam.py` again, unless another of the student's files spells that name.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from arena.config.settings import Platform

_CANVAS = re.compile(
    r"""
    (?: (?P<student> [^/]*? (?: _\d\d? (?=_\d+_\d+_) )? ) _ )??  # A group may be called team_1.
    (?P<late> LATE_ | (?<=_)late_ )?
    (?P<id> anon_[^\W_]+ | (?<=_)\d+ ) _  # While grading is anonymous, there is no name.
    (?: (?P<number> \d{1,30} ) _ (?P<file> [^/]+ ) | (?:text|link)\.html )
    """,
    re.VERBOSE,
)
_CANVAS_REPEAT = re.compile(r"(?<=.)-([1-9]\d?|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12})(?=(\.[A-Za-z]\w*)*$)")
_MOODLE = re.compile(
    r"(?P<student>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]+)(?:_?/|_)(?P<file>.+)"
)


class Upload(NamedTuple):
    """What the name of one file in a download says."""

    student: str
    """The name of the student or group, as the platform spells it."""
    id: str
    file: str
    """The name that it had on the platform. It is empty for text or a link that was typed in."""
    late: bool | None = None
    number: int | None = None
    """A later upload has a higher number."""

    @property
    def original_file(self) -> str:
        """Canvas puts `-1` into the name of a file that the student has uploaded before."""
        return self.file if self.number is None else _CANVAS_REPEAT.sub("", self.file)


def _canvas(name: str) -> Upload | None:
    if not (found := _CANVAS.fullmatch(name)):
        return None
    student, number = found["student"] or found["id"], int(found["number"] or 0)
    return Upload(student, found["id"], found["file"] or "", bool(found["late"]), number)


def _moodle(name: str) -> Upload | None:
    if not (found := _MOODLE.fullmatch(name)):
        return None
    return Upload(found["student"], found["id"] or "", found["file"] if found["kind"] == "file" else "")


class Naming(NamedTuple):
    read: Callable[[str], Upload | None]
    example: str


NAMINGS: dict[Platform, Naming] = {
    "canvas": Naming(_canvas, "name_1234_56789_bot.py"),
    "moodle": Naming(_moodle, "Name_1234_assignsubmission_file/bot.py"),
}
