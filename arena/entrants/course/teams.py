"""Groups a class's hand-ins into teams, and gives each team a name that may be published.

A team is known by its first id in text order, so renaming it replays nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from arena.config.names import as_name
from arena.config.settings import Platform
from arena.entrants.course.download import HandIn
from arena.entrants.course.roster import Roster, Student, plain_id, words
from arena.errors import first_few
from arena.hashing import digest, hash_text

_PSEUDONYM_LETTERS = "bcdfghjklmnpqrstvwxz"
"""Without vowels and digits, a pseudonym cannot happen to spell a name or an id."""
_SHORTEST_CLUE = 3


@dataclass
class Team:
    name: str
    key: str
    """It follows from its first member's id, so neither a new name nor another member's hand-in changes it."""
    members: list[Student] = field(default_factory=list)
    hand_ins: list[HandIn] = field(default_factory=list)
    note: str = ""


def teams_without_roster(hand_ins: list[HandIn]) -> list[Team]:
    uses = Counter(each.student for each in hand_ins)
    return [
        Team(as_name(each.student if uses[each.student] == 1 else each.label), _key(each), [], [each])
        for each in hand_ins
    ]


def teams_of(
    roster: Roster,
    hand_ins: list[HandIn],
    platform: Platform | None,
    secret: int,
    warn: Callable[[str], None],
) -> list[Team]:
    """The teams in the roster's order. A student without a team is one alone, and so is a hand-in without a row."""
    members = defaultdict[tuple[str, str], list[Student]](list)
    for student in roster.students:
        members[student.team.casefold(), "" if student.team else student.key].append(student)
    teams = [_team(min(student.key for student in each), each, secret) for each in members.values()]
    team_of = {student.key: team for team in teams for student in team.members}
    index, unlisted = _Index(roster), dict[str, Team]()
    for hand_in in hand_ins:
        authors = index.moodle_authors(hand_in) if platform == "moodle" else index.with_id(hand_in.id)
        # One of Moodle's groups hands in for all its members, whatever their teams.
        for team, author in {team_of[each.key].key: (team_of[each.key], each) for each in authors}.values():
            known = hand_in._replace(late=author.late, time=author.time) if platform == "moodle" else hand_in
            team.hand_ins.append(known._replace(student=author.name) if _is_by(hand_in, author) else known)
        if not authors:
            key = hand_in.label if _key(hand_in) in team_of else _key(hand_in)
            team = unlisted.setdefault(key, _team(key, [], secret))
            team.hand_ins.append(hand_in)
            team.note = f"No row of the roster matches {hand_in.label}."
    if playing := [
        f"{each.label} as {team.name}"
        for team in unlisted.values()
        for each in team.hand_ins
        if not each.instead
    ]:
        warn(
            f"these hand-ins match no row of {roster.path}, and play under pseudonyms: {first_few(playing, 20)}."
        )
    if exposing := [team.name for team in teams if index.is_named_in(team)]:
        warn(
            f"{roster.path}: these teams' names hold a student's name or id, which a site would publish: "
            f"{first_few(exposing, 20)}. Rename them, which replays nothing."
        )
    return [*teams, *unlisted.values()]


def _team(id: str, members: list[Student], secret: int) -> Team:
    name, key = members[0].team if members else "", hash_text(secret, id, size=16)
    letters = (_PSEUDONYM_LETTERS[byte % len(_PSEUDONYM_LETTERS)] for byte in digest("pseudonym", key))
    return Team(name or f"anon-{''.join(letters)}", key, members)


def _key(hand_in: HandIn) -> str:
    return plain_id(hand_in.id or hand_in.student)


def _is_by(hand_in: HandIn, student: Student) -> bool:
    return bool(student.name) and student.id == _key(hand_in)


class _Index:
    """Finds a roster's rows by id, by name and by group."""

    def __init__(self, roster: Roster) -> None:
        students = roster.students
        self._ids = _grouped((each.id, each) for each in students)
        self._names = _grouped((_name_key(each.name), each) for each in students if not roster.is_worksheet)
        self._groups = _grouped(("".join(words(each.group or each.team)), each) for each in students)
        self._private = {clue for each in students for clue in _private_words(each)}

    def with_id(self, id: str) -> list[Student]:
        return self._ids.get(plain_id(id), [])

    def moodle_authors(self, hand_in: HandIn) -> list[Student]:
        """The number in Moodle's names is a participant's or a group's, so the name must agree too."""
        said = words(hand_in.student)
        by_id = self.with_id(hand_in.id)
        group = self._groups.get("".join(said), [])
        # Older Moodles put the group before the name, as in `Lab 2-Ada Byron`.
        parts = hand_in.student.split("-")
        names = (_name_key("-".join(parts[start:])) for start in range(len(parts)))
        namesakes = next((self._names[name] for name in names if name in self._names), [])
        return (
            [each for each in by_id if each.name and set(words(each.name)) <= set(said)]
            or (namesakes if len(namesakes) == 1 else [])
            or group
            or [each for each in by_id if not each.name or set(words(each.name)) & set(said)]
        )

    def is_named_in(self, team: Team) -> bool:
        """Whether its name holds any student's id or whole name, or a part of a member's name."""
        said = words(team.members[0].team)
        runs = {"".join(said[start:end]) for end in range(len(said) + 1) for start in range(end)}
        return not runs.isdisjoint(self._private) or any(
            len(word) >= _SHORTEST_CLUE and word in runs for each in team.members for word in words(each.name)
        )


def _name_key(name: str) -> str:
    """A name is written with either part first, and Moodle drops its apostrophes from a file's name."""
    return " ".join(sorted(words(name.replace("'", ""))))


def _private_words(student: Student) -> Iterator[str]:
    name = words(student.name)
    spellings = [words(text.partition("@")[0]) for text in (student.id, *student.private)]
    # A name is written with either part first.
    spellings += (name[start:] + name[:start] for start in range(len(name)))
    return (clue for clue in map("".join, spellings) if len(clue) >= _SHORTEST_CLUE)


def _grouped(pairs: Iterable[tuple[str, Student]]) -> dict[str, list[Student]]:
    groups = defaultdict(list)
    for key, student in pairs:
        if key:
            groups[key].append(student)
    return groups
