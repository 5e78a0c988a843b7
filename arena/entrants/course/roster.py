"""Reads a roster: a table of ids and teams, which may be a gradebook's export with a `team` column added."""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from arena.config.names import as_name
from arena.csv_table import CsvTable, label, quote

MAX_ROSTER_BYTES = 16 << 20
MAX_STUDENTS = 5_000
MAX_TEAM_LENGTH = 100

_ID_COLUMNS = ("id", "identifier", "ID number")
"""The second is that of Moodle's grading worksheet, and the third that of its gradebook."""
_NAME_COLUMNS = ("student", "name", "full name", "first name", "last name", "surname")
_PRIVATE_COLUMNS = (*_ID_COLUMNS, "SIS User ID", "SIS Login ID", "username", "email", "email address")
_ADVICE = "A roster needs the columns `id` and `team`. Add `team` to the gradebook's export, even if it stays empty."
_NO_STUDENTS = ({"points", "possible"}, {"test", "student"})
"""The names in these rows of Canvas's export."""
_MOODLE_TIME = "%A, %d %B %Y, %I:%M %p"


class Student(NamedTuple):
    cells: list[str]
    id: str
    """As a download spells it. It is empty if the roster has only Moodle's `ID number`, which no download does."""
    name: str
    team: str
    private: list[str]
    """All the ids and addresses in the row."""
    group: str
    """This field and the following ones come from Moodle's grading worksheet."""
    late: bool | None
    time: float | None

    @property
    def key(self) -> str:
        return self.id or " ".join(self.private) or self.name

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.id else self.name or self.key


class Roster(NamedTuple):
    path: Path
    columns: list[str]
    students: list[Student]
    is_worksheet: bool
    """Whether it is Moodle's grading worksheet, whose ids must be those of the download."""


def read_roster(path: Path) -> Roster:
    table = CsvTable(path, ("team", *_ID_COLUMNS), MAX_ROSTER_BYTES)
    id_column = next((name for name in _ID_COLUMNS if label(name) in table.labels), "id")
    id_at, _ = table.find([id_column, "team"], _ADVICE)
    table.select([id_column, "team"], lambda cells: cells[id_at].isdecimal(), "student")
    students: list[Student] = []
    lines: dict[str, int] = {}
    for cells in table.rows():
        student = _student(
            table, cells[: len(table.header)], "" if id_column == "ID number" else cells[id_at]
        )
        if student.team and not student.key:
            raise table.error(
                f"this member of {quote(student.team)} has no id. Fill it in, or remove the row."
            )
        if not student.key or set(words(student.name)) in _NO_STUDENTS:
            continue
        if (first := lines.setdefault(student.key, table.line)) != table.line:
            raise table.error(f"{quote(student.key)} is on line {first} too. Give each student one row.")
        if len(students) == MAX_STUDENTS:
            raise table.error(f"a roster may have {MAX_STUDENTS:,} students. Split the class.")
        students.append(student)
    if not students:
        raise table.error("no student stands below the header. Add a row for each.")
    return Roster(path, table.header, students, id_column == "identifier")


def _student(table: CsvTable, cells: list[str], id: str) -> Student:
    row = dict(zip(table.labels, cells, strict=True))

    def values(*columns: str) -> list[str]:
        return [row[label(name)] for name in columns if row.get(label(name))]

    if re.fullmatch(r"\d[.,]\d+E\+\d+", id, re.IGNORECASE):
        raise table.error(
            f"a spreadsheet has rounded the id {id}. Import that column as text, and save again."
        )
    if len(team := as_name(" ".join(row["team"].split()))) > MAX_TEAM_LENGTH:
        raise table.error(f"the team {quote(team)} has over {MAX_TEAM_LENGTH} characters. Shorten it.")
    status, time = row.get("status", ""), None
    with suppress(ValueError):
        changed = datetime.strptime(row.get("lastmodifiedsubmission", ""), _MOODLE_TIME)
        time = changed.replace(tzinfo=UTC).timestamp()
    return Student(
        cells,
        plain_id(id),
        as_name(" ".join(values(*_NAME_COLUMNS))),
        team,
        values(*_PRIVATE_COLUMNS),
        row.get("group", ""),
        "late" in words(status) if status.startswith(("Submitted for grading", "Draft")) else None,
        time,
    )


def plain_id(text: str) -> str:
    """One spelling for `007` and `7.0`, which spreadsheets turn into each other, and Moodle's `Participant 7`."""
    number = re.fullmatch(r"(?:Participant )?0*([0-9]+)(?:[.,]0{1,2})?", text)
    return number[1] if number else as_name(text).casefold()


def words(text: str) -> list[str]:
    """The words and numbers in a name, without case or accents. `RedTeam7` has three."""
    plain = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).casefold())
