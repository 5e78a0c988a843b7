import json
import os
import shlex
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from harness import ARENA, CORRIDORS, wait_until, write, write_bot
from racers import BEST_X, RACE_FLAGS, write_racer

import arena
from arena.store.reader import read_store

pytestmark = pytest.mark.usefixtures("here")

X = {"x": (0.0, 10.0)}
FOLDER = Path("results/tune-tron-racer")


def tune(bot="racer.py", params=X, **keys):
    keys = {"games": 200, "workers": 1, "map": RACE_FLAGS[1], "progress": False} | keys
    return arena.tune("tron", bot, params=params, **keys)


def stored_matches(folder=FOLDER):
    with read_store(folder) as store:
        return len(list(store.all_matches("tron"))) if store else 0


def logging_params(folder):
    return f"print(os.getpid(), params['x'], file=open({str(folder / 'starts.log')!r}, 'a'))"


def shares_processes(folder):
    """The check of reuse gives a process two values, so only a third shows that the tuning did."""
    starts = set((folder / "starts.log").read_text().splitlines())
    return max(Counter(line.split()[0] for line in starts).values()) > 2


def test_the_command_tunes_proves_the_gain_and_says_what_it_found(here, command):
    write_racer(here)
    ranges = ["--param", "x=0.0:10.0", "--param", "level=0:5", "--param", "unused=0.1:10:log"]
    output = command(
        "tune", "tron", "racer.py:style=wild,x=2", *ranges, *RACE_FLAGS, "--games", 1000, "--json", "out.json"
    )
    result = json.loads(Path("out.json").read_text())
    assert result["start"] == {"level": 2, "unused": 0.5, "x": 2.0}
    assert (result["params"]["x"], result["params"]["level"]) == (pytest.approx(BEST_X, abs=0.7), 5)
    assert (result["games"], result["test_games"], stored_matches()) == (1000, 200, 1000)
    assert 100 < result["elo_low"] < result["elo"] < result["elo_high"]
    assert (result["no_difference"], result["at_edge"]) == (["unused"], ["level"])
    assert "tuning level=2 unused=0.5 x=2" in output
    assert "unused made no difference" in output
    assert "level ended at the edge" in output
    assert "The tuned params are stronger than the start.\n" in output
    (pasted,) = shlex.split(output.partition("For a command line: ")[2].partition("\n")[0])
    match = arena.play("tron", [pasted, "random"], map=RACE_FLAGS[1])
    assert match._played.replay.start.seats[0].params == {"style": "wild", **result["params"]}
    assert 'params: {"style": "wild", "x": ' in output
    assert "Its result is in" in command("leaderboard", FOLDER)
    stored = arena.load(FOLDER)
    params = stored.leaderboard().set_index("bot").params.map(json.loads)
    assert params["racer:style=wild,x=2 (tuned)"] == {"style": "wild", **result["params"]}
    assert "(plus) has the params" in command("replay", FOLDER, stored.matches().match[0])


def test_a_killed_tuning_resumes_to_the_same_answer_with_other_workers_and_extends(here):
    write_racer(here, top="from time import sleep", start="sleep(0.02 if os.environ.get('SLOW') else 0)")
    unbroken = tune(out="unbroken")
    words = [*ARENA, "tune", "tron", "racer.py", "--param", "x=0.0:10.0", *RACE_FLAGS, "--games", "200"]
    with subprocess.Popen(words, env=os.environ | {"SLOW": "1"}, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: stored_matches() > 5)
        process.kill()
    assert stored_matches() < 200
    assert tune(workers=3) == unbroken
    assert stored_matches() == 200
    assert tune(games=300).params != unbroken.params
    assert stored_matches() <= 300 + unbroken.test_games


def test_an_sdk_bot_keeps_its_processes_even_if_it_plays_at_random(here):
    write_racer(here, start=f"self.rng = random; {logging_params(here)}")
    tune(games=52)
    assert shares_processes(here)


def test_a_bot_that_holds_on_to_its_first_params_is_measured_under_the_right_ones(here, capsys):
    limit = "assert params['x'] < 6"  # The check's farthest values crash.
    write_racer(here, start=limit)
    write_racer(here, "holder.py", top="first = {}", start=f"{limit}; params = first.setdefault(0, params)")
    held, taken = tune("holder.py", games=52), tune(games=52)
    assert (held.params, held.elo_low) == (taken.params, taken.elo_low)
    assert capsys.readouterr().err.count("may hold on to its first params") == 1


@pytest.mark.parametrize(
    ("play", "is_kept"), [("params['x'] + dice.gauss()", True), ("random.uniform(0, 8)", False)]
)
def test_a_bot_without_the_sdk_keeps_its_process_only_if_it_is_seen_to_take_new_params(
    here, capsys, play, is_kept
):
    write_racer(here)
    write_bot(
        here / "bare.py",
        start=f"last = {play}; reply['rereads_params'] = None; {logging_params(here)}",
        turn="reply['action'] = 'E' if turn < last else 'N'",
    )
    assert tune("bare.py", games=52).start == {"x": 5.0}
    assert shares_processes(here) == is_kept
    assert ("rereads_params" in capsys.readouterr().err) != is_kept


def test_params_that_crash_lose_and_are_reported_with_their_values(here, command):
    write_racer(here, merit="x", start="assert params['x'] < 4, f'too bold at {params}'")
    output = command(
        "tune",
        "tron",
        "racer.py",
        "--param",
        "x=0.0:10.0",
        *RACE_FLAGS,
        "--games",
        60,
        "--batch",
        4,
        "--json",
        "out.json",
    )
    result = json.loads(Path("out.json").read_text())
    (fault,) = result["faults"]
    (low, high), (_, highest_sound) = fault["spans"]["x"], result["faultless"]["x"]
    assert 1 < result["params"]["x"] <= highest_sound < 4 <= low <= fault["params"]["x"] <= high
    assert f"too bold at {{'x': {fault['params']['x']}," in fault["stderr"]
    assert f"with x from {low} to {high}" in output


def test_a_bot_that_always_crashes_stops_the_tuning(here):
    write_racer(here, start="self.act = None")
    with pytest.raises(arena.ArenaError, match=r"(?s)faults decided.*x from .*not callable"):
        tune(games=60)
    assert stored_matches() == 40


def test_write_sets_the_params_only_after_a_gain(here, capsys):
    write_racer(here, "mine/bot.py")
    settings = write(here / "mine/bot.yaml", "params:\n  x: 0.5  # the boldness\n")
    result = tune("mine", write=True)
    assert result
    assert settings.read_text() == (written := f"params:\n  x: {result.params['x']}  # the boldness\n")
    result = tune("mine", {"unused": (0.0, 1.0)}, games=52, write=True)
    assert (bool(result), result.elo, settings.read_text()) == (False, pytest.approx(0), written)
    assert result.message.startswith("No gain was shown")
    assert "is left as it is" in capsys.readouterr().err


def test_write_never_replaces_params_that_were_not_tested(here):
    write_racer(here, "mine/bot.py")
    with pytest.raises(arena.InputError, match="never tested"):
        tune("mine:x=0.5", write=True)


def test_games_that_only_repeat_prove_no_gain(here):
    write_racer(here, start="self.rng.gauss = lambda: 0")
    result = tune(games=400)
    assert not result
    assert "repeating" in result.message


def test_against_other_bots(here):
    write_racer(here)
    result = tune(against=["racer.py:x=3", "racer.py:x=4"], games=400)
    assert result
    assert result.params["x"] == pytest.approx(BEST_X, abs=1.5)
    assert all(
        "racer.py:x=" in "".join(bots) for _, bots in arena.load(FOLDER).matches().groupby("match").bot
    )


def test_solo_tetris_and_more_seats(here):
    keys = {"games": 52, "batch": 4, "progress": False, "workers": 1}
    options = {"height": 8, "max_turns": 40}
    solo = arena.tune(
        "tetris",
        "quest:lookahead=0,edges=-5",
        params={"edges": (-10.0, 10.0)},
        seats=1,
        options=options,
        **keys,
    )
    assert solo.params["edges"] > 0
    assert 0 < solo.gain_low < solo.score - solo.start_score < solo.gain_high
    write_racer(here)
    arena.tune(
        "tron",
        "racer.py",
        params=X,
        seats=3,
        filler="random",
        options={"max_turns": 1, "max_side": 15},
        **keys,
    )
    assert set(arena.load(FOLDER).matches().seat) == {0, 1, 2}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--param x=10.0:0.0", "is reversed. Write x=0.0:10.0."),
        ("--param x=3:3", "is empty"),
        ("--param x=0:9:log", "must begin above 0"),
        ("--param x=0:1e99", "reaches beyond"),
        ("--param x=0..9", "is not a range"),
        ("--param x=0:nan", "is not a range"),
        ("--param x=0:5 --param x=0:6", "given twice"),
        ("", "name from 1 to 200 params"),
        ("--param x=2.0:10.0", "starts with x=1.0, outside the range 2.0:10.0"),
        ("--param unused=0:1", "only whole numbers. Write unused=0.0:1.0."),
        ("--param levle=0:5", "does not declare the param 'levle'. Did you mean 'level'?"),
        ("--param style=0:5", "only numbers can be tuned"),
        ("--param x=0:5 --games 51", "need --games 52 at the very least"),
        ("--param x=0:5 --games 100 --against random", "need --games 104 at the very least"),
        ("--param x=0:5 --games 100 --batch 40", "Lower it to 16"),
        ("--param x=0:5 --write", "--write needs a bot that is a folder"),
    ],
)
def test_bad_input_is_refused_before_any_match(here, command, words, message):
    write_racer(here)
    assert message in command("tune", "tron", "racer.py", *words.split(), expect=2)
    assert stored_matches() == 0


def test_a_param_that_the_bot_lacks_starts_in_the_middle(here):
    write_racer(here)
    result = tune(params={"unset": (1, 100, "log")}, games=52)
    assert result.start == {"unset": 10}
    assert "names no present value for unset" in result.warnings[0]
    with pytest.raises(arena.InputError, match="It declares none"):
        tune("baseline")


def test_other_results_are_not_taken_over(here):
    write_racer(here)
    arena.run(
        {
            "game": "tron",
            "rounds": 1,
            "maps": write(here / "map.txt", CORRIDORS),
            "bots": ["random", "baseline"],
        },
        out="cup",
        progress=False,
    )
    with pytest.raises(arena.InputError, match="holds a tournament's results"):
        tune(out="cup")
