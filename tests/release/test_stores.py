"""Stores and replays of format 1 must open for ever. Read first/README.md before changing anything here."""

import hashlib
import json
import shutil
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import arena
from arena.analysis.played import PlayedMatch
from arena.analysis.summary import summarise
from arena.analysis.verdict import conclude
from arena.cli import main
from arena.store.reader import open_results
from arena.store.writer import write_store
from arena.views.files.export import export
from arena.views.html.report import PageContext
from arena.views.html.site import Site

FIXTURES = Path(__file__).with_name("first")


def copy_of(name, here):
    (here / name).mkdir()
    shutil.copy(FIXTURES / name / "arena.sqlite", here / name)
    return here / name


def played_matches(folder):
    ids = arena.load(folder).matches().match.unique()
    with open_results(folder) as (store, _):
        return [PlayedMatch.from_store(store, match_id) for match_id in ids]


@pytest.mark.parametrize("run", ["faults", "plain"])
def test_the_tables_are_those_that_the_run_exported(here, run):
    folder = copy_of(run, here)
    with write_store(folder):  # as a later run would
        pass
    export(summarise(folder), folder, "")
    for name in ("leaderboard.csv", "wins.csv", "matches.csv"):
        then = pd.read_csv(FIXTURES / run / name)
        now = pd.read_csv(folder / name).iloc[:, : len(then.columns)]
        if name == "leaderboard.csv":
            # That release's symmetric intervals were wrong for lopsided results. They must stay in the same cells.
            for table in (then, now):
                table[["elo_low", "elo_high", "los"]] *= 0
                table.loc[table.game == "overall", ["score_low", "score_high"]] *= 0
        pd.testing.assert_frame_equal(now, then, rtol=1e-3)


def test_faults_notes_and_logs_are_kept_and_shown(here):
    folder = copy_of("faults", here)
    matches = played_matches(folder)
    faults = Counter((match.replay.start.game, fault.status) for match in matches for fault in match.faults)
    assert faults == {
        ("ants", "timeout"): 2,
        ("bomberman", "memory"): 2,
        ("pacman", "illegal"): 2,
        ("tetris", "protocol"): 2,
        ("tron", "crash"): 4,
        ("tron", "absent"): 12,
    }
    site = Site(folder, private=True)
    report = site.index(PageContext())
    assert [words for words in ("Zoë", "out of ideas", "no compiler", "turn 99") if words not in report] == []
    moody = {
        match.replay.start.game: match for match in matches if match.turns and match.seats[0].bot == "Zoë"
    }
    assert len(moody) == 5
    for match in moody.values():
        thoughts = next(match.positions())[1][0].debug
        assert (thoughts.note, len(thoughts.cells), len(thoughts.paths)) == ("thought 1", 1, 1)
        assert match.replay.ending.logs[0].startswith("log of turn 1\n")
        assert "Zoë" in site.replay(match.id)


@pytest.mark.parametrize(("name", "count"), [("faults", 48), ("plain", 30), ("regression", 46)])
def test_every_replay_plays_to_its_recorded_end(here, name, count):
    matches = played_matches(copy_of(name, here))
    assert len(matches) == count
    for match in matches:
        positions = list(match.positions())  # which checks the hash of the last
        assert len(positions) == match.turns + 1
        assert list(positions[-1][0].result().scores) == [seat.score for seat in match.seats]


def test_a_regression_test_keeps_its_verdict(here):
    site = Site(copy_of("regression", here), private=True)
    (test,) = conclude(site.tests).baselines
    assert (test.verdict, test.pairs, test.wins, test.draws, test.losses) == ("FAIL", 23, 0, 11, 35)
    assert (test.llr, test.new.faults) == (pytest.approx(-3.07, abs=0.01), {"crash": 23})
    assert "out of ideas" in site.index(PageContext())


def test_a_replay_gives_the_lines_that_its_bot_was_sent(here):
    folder = copy_of("plain", here)
    for match_id, sent in json.loads((FIXTURES / "plain/inputs.json").read_text()).items():
        lines = CliRunner().invoke(main, ["replay", str(folder), match_id, "--inputs", "0"]).stdout_bytes
        first, _, rest = lines.partition(b"\n")
        assert hashlib.sha256(rest).hexdigest() == sent["sha256_of_the_rest"]
        # A game's setup may gain keys, which bots ignore.
        start = json.loads(first)
        assert (
            start | {"setup": {key: start["setup"][key] for key in sent["start"]["setup"]}} == sent["start"]
        )


def test_single_file_bots_keep_their_versions_so_their_run_is_resumed(here, monkeypatch, capsys):
    monkeypatch.setattr("platform.python_version", lambda: "3.11.7")
    folder = shutil.copytree(FIXTURES / "plain", here / "plain")
    resumed = arena.run(folder / "cup.yaml", out=folder).matches()
    assert "Played 0 matches and reused 30." in capsys.readouterr().err
    assert list(resumed.version) == list(pd.read_csv(FIXTURES / "plain/matches.csv").version)
    # The migrated store knows these versions by their facts, and no longer by Python's patch version.
    monkeypatch.setattr("platform.python_version", lambda: "3.11.8")
    arena.run(folder / "cup.yaml", out=folder)
    assert "Played 0 matches and reused 30." in capsys.readouterr().err


def test_reading_a_store_does_not_migrate_it(here):
    played_matches(folder := copy_of("plain", here))
    assert (folder / "arena.sqlite").read_bytes() == (FIXTURES / "plain/arena.sqlite").read_bytes()


@pytest.mark.parametrize("name", ["faults", "regression"])
def test_a_store_gives_its_turns_and_positions(here, name):
    results = arena.load(copy_of(name, here))
    rows = results.matches().query("turns > 0")
    turns = results.turns(observations=True)
    assert turns.groupby("match").turn.max().to_dict() == rows.groupby("match").turns.max().to_dict()
    for match_id in rows.groupby("game").match.first():
        match = results.match(match_id)
        position = match.position(match.last_turn)
        again = arena.play(position.game, ["random"], start=position)
        assert again.game_at(position.turn).draw() == match.game_at(position.turn).draw()
