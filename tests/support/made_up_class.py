"""A made-up class as Canvas exports it. `python made_up_class.py FOLDER 200` writes one of 200 students."""

import csv
import io
import sys
import tarfile
import zipfile
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

_BOT = """\
import json, random, sys

SKILL = {skill}  # The share of its moves for which it looks at the room behind a step.
STEPS = dict(N=(0, -1), E=(1, 0), S=(0, 1), W=(-1, 0))


def room(board, start):
    seen, todo = set(), [start]
    while todo and len(seen) < 10 + 60 * SKILL:
        x, y = cell = todo.pop()
        if cell not in seen and 0 <= y < len(board) and x >= 0 and board[y][x : x + 1] == " ":
            seen.add(cell)
            todo += [(x + a, y + b) for a, b in STEPS.values()]
    return len(seen)


for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        seat, dice = message["seat"], random.Random(message["seed"])
        print(json.dumps(dict(ready=True, reuse=True)), flush=True)
    elif message["type"] == "turn":
        board, (x, y) = message["observation"]["board"], message["observation"]["heads"][seat]
        rooms = dict((step, room(board, (x + a, y + b))) for step, (a, b) in STEPS.items())
        free = [step for step in STEPS if rooms[step]] or ["N"]
        step = max(free, key=rooms.get) if dice.random() < SKILL else dice.choice(free)
        print({signature!r}, "turn", message["turn"], file=sys.stderr)
        print(json.dumps(dict(action=step, debug=dict(note={signature!r}))), flush=True)
"""
_COLOURS = ["Amber", "Azure", "Coral", "Ebony", "Ivory", "Jade", "Lilac", "Ochre", "Ruby", "Teal"]
_ANIMALS = ["Otters", "Herons", "Badgers", "Geckos", "Lynxes", "Moths", "Newts", "Ravens", "Seals", "Yaks"]

KINDS = {
    "plain": 2,
    "resubmitted": 2,
    "late": 1,
    "zipped": 3,
    "missing": 1,
    "crashing": 2,
    "pdf only": 1,
    "pdf last": 2,
    "no team": 1,
    "tarred": 1,
    "cut zip": 1,
    "repeated upload": 1,
    "text entry": 1,
    "no row": 1,
}
"""What the first teams do, with their sizes. After them, four teams in five are of the usual kinds."""


class MadeUpStudent(NamedTuple):
    name: str
    id: str
    team: str
    kind: str


def bot_source(skill=0.5, signature=""):
    """A Tron bot. Like a student's, it prints its author's name."""
    return _BOT.format(skill=skill, signature=signature)


def zipped(members):
    """`members` maps names, or `ZipInfo`s, to their content."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    """`members` maps names, or `TarInfo`s, to their content."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name) if isinstance(name, str) else name
            data = content.encode() if isinstance(content, str) else content
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def write_class(folder, size):
    """Write submissions.zip, and roster.csv, which is the gradebook's export with a `team` column."""
    students, files, uploads = [], {}, count(88_000_001)
    usual = cycle(["plain", "zipped", "plain", "resubmitted", "late", "plain", "tarred"])
    kinds = (kind for lap in count() for each in KINDS for kind in [each, *_take(usual, 4 if lap else 0)])
    for number, kind in enumerate(kinds):
        first = len(students) + 1
        if first > size:
            break
        team = "" if kind in ("no team", "no row") else _team_name(number)
        members = [
            MadeUpStudent(f"Student {n:03}", str(7_310_000 + n), team, kind)
            for n in range(first, min(first + KINDS[kind], size + 1))
        ]
        students += members
        for author, name, content in _uploads(kind, members, skill=round(number * 0.618 % 1, 2)):
            start = f"{author.name.lower().replace(' ', '')}_{'LATE_' * (kind == 'late')}{author.id}"
            files[f"{start}_{next(uploads)}_{name}" if name else f"{start}_text.html"] = content
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "submissions.zip").write_bytes(zipped(files))
    _write_gradebook(folder / "roster.csv", [each for each in students if each.kind != "no row"])
    return students


def _take(items, number):
    return [next(items) for _ in range(number)]


def _team_name(number):
    lap, rest = divmod(number, len(_COLOURS) * len(_ANIMALS))
    animal, colour = divmod(rest, len(_COLOURS))
    return f"{_COLOURS[colour]} {_ANIMALS[(animal + colour) % len(_ANIMALS)]}{f' {lap + 1}' if lap else ''}"


def _uploads(kind, members, skill):
    """Each upload's author, name and content, oldest first."""
    first, last = members[0], members[-1]
    bot, draft = (bot_source(each, f"{first.name} {first.id}") for each in (skill, 0))
    folder = {f"{first.name}/bot.py": bot, f"{first.name}/README.md": first.id}
    return {
        "resubmitted": [(last, "bot.py", draft), (first, "bot-1.py", bot)],
        "zipped": [(last, "project.zip", zipped(folder)), (last, "report.pdf", "%PDF")],
        "missing": [],
        "crashing": [(first, f"{first.id}.py", f"import helper_of_{first.id}\n{bot}")],
        "pdf only": [(first, "report.pdf", "%PDF")],
        "pdf last": [(first, "bot.py", bot), (last, "report.pdf", "%PDF")],
        "tarred": [(first, "bot-2.tar.gz", tarred(folder))],
        "cut zip": [(first, "bot.zip", zipped(folder)[:100])],
        "repeated upload": [(first, "bot.py", "unfinished("), (first, "bot-1.py", bot)],
        "text entry": [(first, "", "<p>I will send it tomorrow.</p>")],
    }.get(kind, [(first, "bot.py", bot)])


def _write_gradebook(path, students):
    header = [
        "Student",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Section",
        "Tournament (5501)",
        "Current Score",
        "team",
    ]
    rows = [
        header,
        ["", "", "", "", "", "Manual Posting", "", ""],
        ["    Points Possible", "", "", "", "", "100.00", "(read only)", ""],
        *([s.name, s.id, f"00{s.id[::-1]}", f"login{s.id}", "AI 101", "", "", s.team] for s in students),
        ["Student, Test", "7399999", "", "0f" * 20, "AI 101", "", "", ""],
    ]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


if __name__ == "__main__":
    write_class(Path(sys.argv[1]), int(sys.argv[2]))
