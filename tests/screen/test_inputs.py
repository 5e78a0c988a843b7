"""`arena replay --inputs` against what real bots read."""

import subprocess

import pytest
from harness import ARENA, arena, read_csv, write

from arena import run
from arena.analysis.played import PlayedMatch
from arena.errors import InputError
from arena.views.screen.showing import print_inputs

# It logs each line before it acts on it. `how` and `when` say what goes wrong.
LOGGER = """
import json, sys, time
for line in sys.stdin.buffer:
    message = json.loads(line)
    if message["type"] == "start":
        game, seat, params, turns = message["game"], message["seat"], message["params"], 0
        log = open(f"{params['logs']}/{game}-{params['name']}-{seat}-{message['seats']}", "wb", 0)
    log.write(line)
    if message["type"] == "end":
        continue
    turns += message["type"] == "turn"
    reply = {"ready": True, "action": {"tron": "E", "pacman": "Stop", "tetris": {"rot": 0, "x": 2}}.get(game, [])}
    how = params["how"] if turns == params["when"] else None
    if how in ("crash", f"crash in seat {seat}"):
        sys.exit(1)
    until = time.process_time() + 0.15
    while how == "slow" and time.process_time() < until:
        pass
    time.sleep(60 * (how == "timeout"))
    reply.update({"illegal": {"action": 7}, "protocol": {"turn": 99}}.get(how, {}))
    print(json.dumps(reply), flush=True)
"""
LANES = (
    "12 9\n"
    + "".join(
        "#" * 12 + f"\n#{seat}{' ' * room}".ljust(13, "#") + "\n"
        for seat, room in ((1, 9), (2, 8), (3, 1), (4, 7))
    )
    + "#" * 12
    + "\n"
)


def play(folder, games, conducts, **settings):
    write(folder / "logger.py", LOGGER)
    bots = [
        {
            "name": name,
            "path": str(folder / "logger.py"),
            "command": "python -S logger.py",
            "params": {"logs": str(folder), "name": name, "how": how, "when": when, "é": 1.5},
        }
        for name, (how, when) in conducts.items()
    ]
    bots += settings.pop("more", [])
    run({"games": games, "bots": bots, "rounds": 1, **settings}, out=folder / "out", workers=1)
    ids = dict.fromkeys(row["match"] for row in read_csv(folder / "out/matches.csv"))
    return [PlayedMatch.load(folder / "out", each) for each in ids]


def compare(folder, matches, capsysbinary):
    """Every seat of every match. Returns what was printed."""
    printed = []
    for match in matches:
        for seat, result in enumerate(match.seats):
            capsysbinary.readouterr()
            print_inputs(match, str(seat))
            log = folder / f"{match.replay.start.game}-{result.bot}-{seat}-{len(match.seats)}"
            printed.append(capsysbinary.readouterr().out)
            assert printed[-1] == (log.read_bytes() if log.exists() else b"")
    return printed


def test_all_five_games_with_and_without_a_crash(tmp_path, capsysbinary):
    names = ("tron", "tetris", "pacman", "ants", "bomberman")
    games = [{"game": game, "options": {"max_turns": 6}} for game in names]
    matches = play(tmp_path, games, {"a": (None, 0), "b": ("crash in seat 1", 1)})
    printed = compare(tmp_path, matches, capsysbinary)
    assert len(printed) == 20
    assert sum(b'"type":"end"' in lines for lines in printed) == 15


@pytest.mark.parametrize(
    ("conducts", "statuses"),
    [
        (
            {"a": ("slow", 1), "b": ("illegal", 4), "c": ("protocol", 1), "d": (None, 0)},
            {"illegal", "protocol"},
        ),
        ({"a": (None, 0), "b": ("crash", 0), "c": (None, 0)}, {"crash", "absent"}),
    ],
)
def test_four_seats_that_fail_or_leave_early(tmp_path, capsysbinary, conducts, statuses):
    write(tmp_path / "entries/broken.zip", "no zip")
    games = [{"game": "tron", "maps": [str(write(tmp_path / "lanes.txt", LANES))]}]
    more = [{"path": str(tmp_path / "entries/*")}] * ("absent" in statuses)
    matches = play(tmp_path, games, conducts, more=more, limits={"turn_ms": 100, "bank_ms": 5000})
    printed = b"".join(compare(tmp_path, matches, capsysbinary))
    assert {seat.status for match in matches for seat in match.seats} == {"ok", *statuses}
    if "illegal" in statuses:
        assert b'"bank_ms":4' in printed
    assert b'"reason":"in progress"' in printed or "absent" in statuses


def test_the_command(tmp_path):
    games = [{"game": "pacman", "options": {"max_turns": 40}}]
    limits = {"turn_ms": 150, "bank_ms": 0}
    match = play(tmp_path, games, {"a": (None, 0), "b": ("timeout", 3)}, limits=limits)[0]
    seat = [each.bot for each in match.seats].index("b")
    command = ["replay", tmp_path / "out", match.id[:8]]
    assert arena(*command, "--inputs", "b").stdout == (tmp_path / f"pacman-b-{seat}-2").read_text()
    assert "timeout in turn" in arena(*command, "--html", tmp_path / "m.html").stdout
    assert (tmp_path / "m.html").exists()
    with subprocess.Popen(
        [*ARENA, *command, "--inputs", "0"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as cut:
        cut.stdout.close()
        assert cut.stderr.read() == b""
    with pytest.raises(InputError, match=r"no seat or bot '2'\. Its seats are 0 \("):
        print_inputs(match, "2")
