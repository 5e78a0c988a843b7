"""Enters one bot for each team of a class, from an entry with `from` or `roster`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from arena.config.names import as_name
from arena.config.paths import is_pattern
from arena.config.settings import BotEntry
from arena.config.tournament import EventSettings
from arena.entrants.course.download import HandIn, read_download
from arena.entrants.course.roster import read_roster
from arena.entrants.course.teams import Team, teams_of, teams_without_roster
from arena.entrants.finding import Entrant, absolute, find_entrants, find_unpacked, name_template
from arena.errors import InputError, first_few
from arena.hashing import hash_text
from arena.store.schema import PlannedRoster, PlannedStudent

_CANVAS_TEST_STUDENT = "studenttest"


class Course(NamedTuple):
    entrants: list[Entrant]
    roster: PlannedRoster | None


def enter_course(entry: BotEntry, settings: EventSettings, warn: Callable[[str], None]) -> Course:
    path = _checked_path(entry, settings.folder)
    template = name_template(entry)
    roster = read_roster(absolute(entry.roster, settings.folder)) if entry.roster else None
    found: dict[str, Entrant] = {}
    if entry.platform:
        hand_ins = _without_test_student(read_download(path, entry.platform, warn), warn)
    else:  # Each file or folder that the pattern finds is named after a student's id.
        bots = find_entrants(
            structs.replace(entry, name=None), settings.game, settings.folder, warn, sandbox=settings.sandbox
        )
        found = {bot.found_at: bot for bot in bots}
        hand_ins = [HandIn(id := bot.name.partition("@")[0], id, bot.found_at) for bot in bots]
    if skipped := [f"{each.label}: {each.instead}" for each in hand_ins if each.instead]:
        warn(f"these hand-ins are no bots, and are not entered: {'; '.join(skipped)}.")

    if roster:
        teams = teams_of(roster, hand_ins, entry.platform, settings.secret, warn)
    else:
        teams = teams_without_roster(hand_ins)
    entrants, rows = [], {}
    for team in teams:
        name, identity = template.replace("*", team.name, 1), "t" + hash_text(template, team.key)
        chosen, note = _choose(team, warn)
        if chosen:
            bot = found.get(chosen.place) or _bot_of(chosen, name, entry, settings, warn)
            entrants.append(
                structs.replace(
                    bot,
                    name=name,
                    # A bot whose name is taken is called by this, so it must not be a path with a student's name.
                    found_at=f"{name} (team)",
                    lineage=name,
                    path=None,
                    identity=identity,
                    note=as_name(" ".join(filter(None, (team.note, note, chosen.note, bot.note)))),
                    late=chosen.late,
                )
            )
        for each in team.members:
            rows[each.key] = PlannedStudent(
                each.cells, each.label, identity=identity if chosen else "", note="" if chosen else note
            )
    if not roster:
        return Course(entrants, None)
    return Course(entrants, PlannedRoster(roster.columns, [rows[each.key] for each in roster.students]))


def _checked_path(entry: BotEntry, base: Path) -> Path:
    if not entry.path or entry.builtin or entry.grid or entry.revs or (entry.platform and entry.rev):
        raise InputError(
            "a class's entry needs a `path`, and takes no `builtin`, `grid` or `revs`, nor `rev` with `from`."
        )
    path = absolute(entry.path, base)
    if entry.platform and not os.path.exists(path):
        raise InputError(
            f"there is no download at {path}. Name the zip, or its unpacked folder, without a *."
        )
    if not entry.platform and not is_pattern(entry.path, base):
        raise InputError(
            "`roster` needs `from: canvas` or `from: moodle`, or a pattern that finds files named by id, "
            "as in `path: submissions/*`."
        )
    return path


def _without_test_student(hand_ins: list[HandIn], warn: Callable[[str], None]) -> list[HandIn]:
    if any(each.student == _CANVAS_TEST_STUDENT for each in hand_ins):
        warn("the hand-in of Canvas's Test Student is not entered.")
    return [each for each in hand_ins if each.student != _CANVAS_TEST_STUDENT]


def _choose(team: Team, warn: Callable[[str], None]) -> tuple[HandIn | None, str]:
    """The team's latest hand-in that is a bot, and a note on the others."""
    if not (bots := [each for each in team.hand_ins if not each.instead]):
        instead = as_name(", ".join(each.instead for each in team.hand_ins))
        return None, f"No bot was handed in{instead and f', only {instead}'}."
    notes = [f"{each.label} handed in no bot, only {each.instead}." for each in team.hand_ins if each.instead]
    chosen, *others = sorted(bots, key=lambda each: -(each.time or 0))
    # Handing in the same files again does not make a team late.
    copies = [each for each in bots if each is chosen or (each.folder and each.folder == chosen.folder)]
    chosen = chosen._replace(late=min(copies, key=lambda each: each.time or 0).late)
    if differing := [each for each in others if each not in copies]:
        passed_over = first_few([each.label for each in differing])
        if all(each.time and each.time != chosen.time for each in differing):
            notes.insert(0, f"The latest hand-in plays, by {chosen.label}. Passed over: {passed_over}.")
        else:
            notes.insert(0, f"The hand-in by {chosen.label} plays, but that by {passed_over} may be later.")
            warn(f"{team.name}: {notes[0]} Arena cannot tell; remove those that should not count.")
    elif notes:
        notes.insert(0, f"The hand-in by {chosen.label} plays.")
    return chosen, " ".join(notes)


def _bot_of(
    hand_in: HandIn, name: str, entry: BotEntry, settings: EventSettings, warn: Callable[[str], None]
) -> Entrant:
    if not hand_in.folder:
        return Entrant(name, None, entry.params or {}, entry, absence=as_name(hand_in.problem))
    return find_unpacked(name, hand_in.folder, hand_in.place, entry, settings, warn)
