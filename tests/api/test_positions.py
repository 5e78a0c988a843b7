"""Positions are saved, checked, and played on from."""

import json
from pathlib import Path

import pytest
from harness import CORRIDORS, write_bot
from harness import arena as run_command

import arena
from arena import InputError
from arena.analysis.played import PlayedMatch
from arena.registry import game_names
from arena.system import commands

pytestmark = pytest.mark.usefixtures("here")

THREE_LANES = (
    "12 7\n"
    + "".join(f"{'#' * 12}\n#{seat}{' ' * free:#<9}#\n" for seat, free in ((1, 9), (2, 7), (3, 6)))
    + "#" * 12
    + "\n"
)


def east(observation, seat):
    return "E"


def moves(match):
    return match.turns()[["turn", "seat", "action"]].to_dict("records")


@pytest.fixture
def corridor():
    """Seat 0 wins from this file with sound play."""
    arena.play("tron", [east], map=CORRIDORS).position(4).save("open/four.json")
    return Path("open/four.json")


@pytest.mark.parametrize("game", game_names())
def test_the_same_bots_repeat_the_match(game):
    bots = ["baseline", "random"]
    match = arena.play(game, bots, seed=5, options={"max_turns": 40})
    for turn in (1, match.last_turn // 2, match.last_turn):
        match.position(turn).save("position.json")
        again = arena.play(game, bots, start="position.json")
        assert (again.result, moves(again)) == (match.result, moves(match))
        assert again.turns().dropna(subset="bot").turn.min() == turn
        assert again.position(turn) == match.position(turn) == arena.Position.load("position.json")


def test_a_process_hears_the_opening_and_its_answers_are_discarded(here, corridor):
    write_bot(
        here / "bot.py",
        turn=f"note({str(here / 'heard')!r}, turn); reply['action'] = 'E' if turn > 3 else 'bad'",
    )
    assert (
        "bot won after 8 turns" in run_command("play", "tron", "bot.py", "random", "--from", corridor).stdout
    )
    assert (here / "heard").read_text().split() == list("12345678")


@pytest.mark.parametrize(("code", "turn"), [({"turn": "assert turn < 2"}, 2), ({"top": "sys.exit()"}, 0)])
def test_the_position_is_reached_although_a_bot_fails_on_the_way(here, corridor, command, code, turn):
    write_bot(here / "bot.py", **code)
    results = arena.run(
        {"game": "tron", "bots": ["bot.py", "random"], "rounds": 1, "positions": "open"}, out="out"
    )
    match_id = results.matches().query("bot == 'bot' and seat == 0").match.item()
    match = results.match(match_id)
    assert (match.result.ranks, match.result.reason, match.last_turn) == ([2, 1], "fault", 4)
    assert [fault.turn for fault in match.faults] == [turn]
    sent = [json.loads(line) for line in command("replay", "out", match_id, "--inputs", "bot").splitlines()]
    assert [line.get("turn", 0) for line in sent] == list(range(turn + 1))


@pytest.mark.parametrize(
    "code",
    [
        {"top": "sys.exit()"},
        {"turn": "assert turn < 2"},
        {"turn": "reply['action'] = 'E' if turn < 2 else 0"},
    ],
)
def test_a_seat_that_was_lost_in_the_opening_is_no_fault_of_its_new_bot(here, code):
    write_bot(here / "bot.py", **code)
    match = arena.play("tron", ["bot.py", east, east], map=THREE_LANES)
    position = match.position(5)
    again = arena.play("tron", [east], start=position)
    assert (again.faults, again.result.ranks, moves(again)) == ([], [3, 1, 2], moves(match))
    assert arena.play("tron", ["bot.py", east, east], start=position).result == match.result


@pytest.mark.parametrize("code", [{"top": "sys.exit()"}, {"turn": "assert turn < 2"}])
def test_a_seat_that_was_lost_in_the_opening_stays_below_a_later_fault(here, code):
    def late_fault(observation, seat):
        return "E" if observation["heads"][seat][0] < 5 else "bad"

    write_bot(here / "bot.py", **code)
    match = arena.play("tron", ["bot.py", late_fault, east], map=THREE_LANES)
    assert match.result.ranks == [3, 2, 1]
    for first in ("bot.py", east):
        assert arena.play("tron", [first, late_fault, east], start=match.position(4)).result == match.result


def test_solo_positions_among_others_are_refused_before_play(here):
    for seats in (1, 2):
        arena.play("tetris", ["random"] * seats).position(2).save(f"open/{seats}.json")
    with pytest.raises(InputError, match=r"1\.json has one seat and 2\.json has 2"):
        arena.run({"game": "tetris", "bots": ["baseline", "random"], "positions": "open"}, out="out")
    with pytest.raises(InputError, match="has one seat"):
        arena.regress("tetris", "baseline", "random", start="open", max_pairs=2, out="out")
    assert not (here / "out").exists()


def test_a_tournament_plays_each_position_from_every_seat_and_resumes(here, corridor, capsys, command):
    arena.play("tron", ["random"] * 3, seed=1).position(3).save("open/three.json")
    arena.play("tron", ["random"], map=CORRIDORS, seed=0).position(4).save("open/twin.json")
    cup = {"game": "tron", "bots": ["baseline", "roomy", "random"], "rounds": 1, "positions": "open"}
    results = arena.run(cup, out="out")
    assert "the position twin.json repeats four.json" in capsys.readouterr().err
    rows = results.matches()
    assert rows.groupby(["map", "bot"]).seat.nunique().groupby("map").min().to_dict() == {
        "four.json": 2,
        "three.json": 3,
    }
    assert set(rows.query("map == 'four.json' and seat == 0")["rank"]) == {1}

    # The bots had the round's seed, which a position from such a match must keep.
    row = rows.query("map == 'three.json'").iloc[0]
    match = results.match(row.match)
    assert moves(arena.play("tron", match.bots, start=match.position(6))) == moves(match)
    assert moves(arena.play("tron", match.bots, start="open/three.json", seed=row.seed)) == moves(match)
    assert "Opening's move" in command("replay", "out", row.match, "--turn", 2)
    assert "Then chose" in command("replay", "out", row.match, "--turn", 3)
    assert json.loads(command("replay", "out", row.match, "--inputs", "0").splitlines()[1])["turn"] == 1

    arena.play("tron", ["random"] * 3, seed=1).position(4).save("open/three.json")
    arena.run(cup | {"maps": "random"}, out="out")
    assert "Played 9 matches and reused 6." in capsys.readouterr().err


def test_verify_compares_only_the_answers_that_were_played(here, corridor, command, monkeypatch):
    write_bot(here / "bot.py", turn="reply['action'] = 'bad' if turn < 4 else os.environ['WAY']")
    (here / "cup.yaml").write_text("{game: tron, rounds: 1, positions: open, bots: [bot.py, random]}")
    monkeypatch.setenv("WAY", "E")
    command("run", "cup.yaml")
    assert "same answers as before: bot." in command("run", "cup.yaml", "--verify")
    monkeypatch.setenv("WAY", "N")
    assert "playing again: bot." in command("run", "cup.yaml", "--verify")


def test_a_regression_test_names_the_position_in_its_commands(here, corridor):
    write_bot(here / "bot.py", turn="assert turn < 5")
    result = arena.regress(
        "tron", "bot.py", "baseline", start="open/*.json", fail_on_new_fault=True, max_pairs=2, progress=False
    )
    (fault,) = result.baselines[0].new_faults
    assert result.verdict == "FAIL"
    assert "--from open/four.json" in fault.command
    assert "died" in run_command(*fault.command.split()[1:]).stdout


def test_the_command_shows_and_saves_a_turn(here, command):
    results = arena.run(
        {"game": "tron", "bots": ["baseline", "random"], "rounds": 1}, out="out", progress=False
    )
    match_id = results.matches().match[0]
    match = results.match(match_id)
    shown = command("replay", "out", match_id, "--turn", 3, "--save", "a b.json")
    assert shown.startswith(match.game_at(3).draw().rstrip())
    assert f"arena play tron BOT BOT --from {commands.quote('a b.json')}" in shown
    assert arena.Position.load("a b.json") == match.position(3)
    for watched in (
        command("replay", "out", match_id, "--turn", 3, "--watch"),
        run_command("play", "tron", "random", "--from", "a b.json", "--watch").stdout,
    ):
        assert match.game_at(3).draw().rstrip() in watched
        assert match.game_at(2).draw().rstrip() not in watched

    assert "needs the turn" in command("replay", "out", match_id, "--save", "x.json", expect=2)
    for turn in (0, match.last_turn + 1):
        assert f"from 1 to {match.last_turn}." in command("replay", "out", match_id, "--turn", turn, expect=2)
    write_bot(here / "mine.py")
    assert "would be overwritten" in command(
        "replay", "out", match_id, "--turn", 1, "--save", "mine.py", expect=2
    )
    assert PlayedMatch.load(Path("out"), match_id).replay.start.opening is None


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"game": "ants"}, "a position of ants, not of tron"),
        ({"rules_version": 99}, "version 99 of the tron rules"),
        ({"format": 2, "unknown": 1}, "from a newer Arena"),
        ({"steps": [{"0": "E", "1": "E"}] * 8}, "is over after 8 turns"),
        ({"steps": [{"0": "E", "1": "E"}] * 20}, "is over after 8 turns"),
        ({"steps": [{"0": "E", "1": "E"}]}, "remove its `state_hash`"),
        ({"steps": [{"0": "E", "1": "E", "2": "E"}]}, "step 1 of this position names seat 2"),
        ({"early_drops": [[2]]}, "`early_drops` of this position names seat 2"),
        ({"options": {"seed": 1}}, "cannot be set up"),
        ({"seats": 3}, "cannot be set up"),
        ({"steps": None}, "is not a position"),
    ],
)
def test_a_file_that_cannot_be_played_is_refused(corridor, command, change, words):
    corridor.write_text(json.dumps(json.loads(corridor.read_text()) | change))
    message = command("play", "tron", "random", "--from", corridor, expect=2)
    assert f"{corridor}: " in message
    assert words in message


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"options": {"max_turns": 5}}, "Leave max_turns out"),
        ({"seats": 3}, "Leave seats out"),
        ({"positions": "none"}, "no position at"),
    ],
)
def test_settings_that_contradict_a_position_are_refused(corridor, keys, words):
    with pytest.raises(InputError, match=words):
        arena.run({"game": "tron", "bots": ["random", "baseline"], "positions": "open", **keys})
    with pytest.raises(InputError, match="has its own map"):
        arena.play("tron", [east], start=corridor, map=CORRIDORS)


def test_saving_a_position_beside_a_bot_leaves_its_version(here, corridor):
    write_bot(here / "mybot" / "bot.py")
    cup = {"game": "tron", "bots": ["mybot", "random"], "rounds": 1}
    before = arena.run(cup, out="out").matches()
    arena.Position.load(corridor).save("mybot/lost.json")
    assert list(arena.run(cup, out="out").matches().match) == list(before.match)
