"""What the second release stored must open for ever. Read second/README.md before changing anything here."""

import json
import shutil
from pathlib import Path

import msgspec
import pandas as pd
import pytest

import arena
from arena.analysis.summary import summarise
from arena.analysis.verdict import conclude
from arena.store.writer import write_store
from arena.views.files.export import export
from arena.views.html.site import Site

FIXTURES = Path(__file__).with_name("second")


def opened_for_a_run(name, here):
    (folder := here / name).mkdir()
    shutil.copy(FIXTURES / name / "arena.sqlite", folder)
    with write_store(folder):
        pass
    return folder


@pytest.mark.parametrize(("run", "count"), [("course", 7), ("played-on", 4)])
def test_the_tables_are_those_that_the_run_exported(here, run, count):
    folder = opened_for_a_run(run, here)
    export(summarise(folder), folder, "")
    files = sorted((FIXTURES / run).glob("*.csv"))
    assert len(files) == count
    for file in files:
        then = pd.read_csv(file)
        pd.testing.assert_frame_equal(pd.read_csv(folder / file.name)[then.columns], then, rtol=1e-3)


@pytest.mark.parametrize("run", ["course", "played-on", "tuning", "pool"])
def test_every_replay_plays_to_its_recorded_end(here, run):
    results = arena.load(opened_for_a_run(run, here))
    scores = results.matches().sort_values("seat").groupby("match").score.agg(list)
    assert len(scores) >= 10
    for match_id, stored in scores.items():
        match = results.match(match_id)
        assert list(match.game_at(match.last_turn + 1).result().scores) == stored


@pytest.mark.parametrize("game", ["tron", "pacman", "ants", "bomberman", "tetris"])
def test_a_position_can_be_played_on(game):
    position = arena.Position.load(FIXTURES / f"positions/{game}.json")
    match = arena.play(game, ["random"], start=position)
    assert match.position(6).state_hash == position.state_hash
    assert match.last_turn >= 6


def test_a_tuning_keeps_its_result(here):
    now = msgspec.to_builtins(Site(opened_for_a_run("tuning", here), private=True).tuning.result)
    then = json.loads((FIXTURES / "tuning/result.json").read_text())
    for field in ("params", "start", "games", "test_games", "elo", "improved"):
        assert now[field] == pytest.approx(then[field]), field


def test_a_test_against_a_pool_keeps_its_verdict(here):
    now = conclude(Site(opened_for_a_run("pool", here), private=True).tests)
    then = json.loads((FIXTURES / "pool/result.json").read_text())
    assert (now.verdict, now.pairs, now.llr) == (then["verdict"], then["pairs"], pytest.approx(then["llr"]))
