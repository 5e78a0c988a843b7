"""Swiss, adaptive and knockout tournaments, and their history, played by real bots."""

import json
import subprocess

import pytest
from harness import ARENA, read_csv, tables, wait_until, write
from racers import write_racer

import arena
from arena.api.run import TournamentRun
from arena.store.reader import read_store


def racer(name, level):
    return {"name": name, "path": "racer.py", "params": {"x": 6, "level": level}}


@pytest.fixture
def cup(here):
    write_racer(here)
    bots = [racer(name, 2 * number) for number, name in enumerate("abcde")]
    return {"name": "cup", "game": "tron", "maps": ["race.txt"], "rounds": 4, "bots": bots}


def run(cup):
    """Return the results, and the number of matches that a dry run said would be played."""
    job = TournamentRun(cup, None, progress=False)
    foreseen = job.dry_run(fresh=False)
    results = arena.run(cup)
    return results, foreseen.total - foreseen.reused


def all_tables(folder):
    further = [read_csv(path, without=["time"]) for path in sorted(folder.glob("[bhs]*.csv"))]
    return [*tables(folder), *further]


@pytest.mark.parametrize("format", ["swiss", "adaptive", "knockout"])
def test_a_killed_run_resumes_to_the_result_of_an_unbroken_one(here, cup, format):
    # The gate holds the later matches up, so that the kill comes in the middle.
    gate = f"while os.path.exists({str(here / 'gate')!r}) and next(starts) > 5: __import__('time').sleep(1)"
    write_racer(here, top="starts = iter(range(10**6))", start=gate)
    cup |= {"format": format, "limits": {"start_ms": 99_000}} | (
        {} if format == "knockout" else {"final": {"top": 3}}
    )
    write(here / "cup.yaml", json.dumps(cup))

    def stored():
        with read_store(here / "killed") as store:
            return store.current_count() if store and store.plan() else 0

    write(here / "gate", "")
    with subprocess.Popen([*ARENA, "run", "cup.yaml", "--out", "killed", "--workers", "1"]) as runner:
        wait_until(lambda: stored() >= 6)
        runner.kill()
    (here / "gate").unlink()
    before = stored()
    resumed = arena.run("cup.yaml", out="killed", workers=2, progress=False)
    arena.run("cup.yaml", out="unbroken", workers=1, progress=False)
    assert before < resumed.matches().match.nunique()
    assert all_tables(here / "killed") == all_tables(here / "unbroken")


def test_a_swiss_has_standings_and_its_final_changes_no_rating(here, cup, command):
    plain, foreseen = run(cup | {"format": "swiss"})
    assert foreseen == plain.matches().match.nunique() == 16
    results, _ = run(cup | {"format": "swiss", "final": {"top": 4, "pairs": 1}})
    standings, bracket = results.standings(), results.bracket()
    assert list(standings) == ["game", "place", "bot", "points", "buchholz"]
    assert standings.points.sum() == 16 + 4 * 2
    assert list(bracket) == ["game", "stage", "bot", "opponent", "points", "opponent_points", "winner"]
    assert list(bracket.stage) == [1, 1, 2]
    assert {*bracket.bot, *bracket.opponent} <= set(standings.bot[standings.place <= 4])
    assert results.matches().match.nunique() == 16 + (bracket.points + bracket.opponent_points).sum()
    assert results.leaderboard().equals(plain.leaderboard())
    assert results.split("seat").equals(plain.split("seat"))
    assert len(results.history()) == 5
    assert "Semi-finals" in command("leaderboard", "results/cup")
    run(cup | {"rounds": 1})
    assert not [*here.glob("results/cup/[bs]*.csv")]


def test_an_adaptive_run_pays_only_for_what_is_new_and_keeps_a_history(here, cup, capsys):
    cup |= {"format": "adaptive", "bots": cup["bots"][:4]}
    a, b, c, d = cup["bots"]
    nights = [
        ({}, 16),
        ({}, 0),
        ({"bots": [a, b, c, d, racer("e", 1)]}, 8),
        ({"bots": [racer("a", 20), b, c, d, racer("e", 1)]}, 8),
        ({"options": {"max_turns": 99}}, 16),
    ]
    for changes, matches in nights:
        results, foreseen = run(cup | changes)
        assert foreseen == matches
        assert f"Played {matches} matches" in capsys.readouterr().err
    history = results.history()
    assert list(history) == ["time", "game", "bot", "version", "rank", "elo", "score"]
    assert list(history.groupby("time").size()) == [4, 5, 5, 4]
    assert list(history[history.bot == "a"]["rank"])[2] == 1
    assert history.tail(4).elo.tolist() == results.leaderboard().elo.tolist()
    assert len(read_csv(here / "results/cup/history.csv")) == len(history)


def test_an_adaptive_run_counts_the_matches_of_a_round_robin(cup):
    before, _ = run(cup | {"rounds": 1})
    after, foreseen = run(cup | {"format": "adaptive"})
    assert foreseen == 0
    assert after.leaderboard().equals(before.leaderboard())


def test_a_users_own_history_file_stays_and_stops_nothing(here, cup, capsys):
    mine = write(here / "results/cup/history.csv", "my,notes\n")
    cup |= {"rounds": 1, "bots": cup["bots"][:2]}
    arena.run(cup)
    assert "history.csv is not written" in capsys.readouterr().err
    mine.rename(mine := mine.with_name("bracket.csv"))
    with pytest.raises(arena.InputError, match=r"bracket\.csv would be overwritten"):
        arena.run(cup | {"format": "knockout"})
    assert mine.read_text() == "my,notes\n"


def test_an_adaptive_event_keeps_apart_from_another_and_says_what_it_cannot_know(cup, capsys):
    cup["games"] = [cup.pop("game"), {"game": "tron", "name": "ladder", "format": "adaptive"}]
    with pytest.raises(arena.InputError, match="ladder would count the matches of tron too"):
        arena.run(cup)
    cup["games"][1] |= {"seed": 1, "rounds": 1, "maps": ["race.txt", "random"]}
    TournamentRun(cup, None).dry_run(fresh=False)
    said = capsys.readouterr().err
    assert "ladder plays one map a round, so only the first 1." in said
    assert "The counts are estimates" in said
