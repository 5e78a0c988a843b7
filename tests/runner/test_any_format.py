"""The runner's side of its contract with formats, tried with the manual's example of a new one."""

import re

import pytest
from harness import ROOT, tables, write_bot

import arena
from arena.api.run import TournamentRun
from arena.formats import FORMATS
from arena.runner.backend import Backend
from arena.runner.listener import Listener

MANUAL = (ROOT / "docs/architecture.md").read_text("utf-8")
GAUNTLET, LADDER = re.findall(r"```python\n(\"\"\".*?)```", MANUAL, re.DOTALL)


@pytest.fixture
def cup(here, monkeypatch):
    exec(LADDER, names := {})
    monkeypatch.setitem(FORMATS, "ladder", names["Ladder"])
    # A bot with a higher `lasts` wins, and its matches end out of order.
    write_bot(
        here / "bot.py",
        turn="time.sleep(dice.random() / 200)\nif turn > params['lasts']: reply['action'] = 0",
    )
    bots = [{"name": f"lasts {n}", "path": "bot.py", "params": {"lasts": n}} for n in (1, 0, 3, 2)]
    return {"game": "tron", "format": "ladder", "rounds": 3, "bots": bots}


def test_the_manual_shows_the_gauntlet_as_it_is():
    assert (ROOT / "arena/formats/gauntlet.py").read_text("utf-8") == GAUNTLET


def test_a_format_chooses_by_results_whatever_the_workers(cup):
    matches = arena.run(cup, out="one", workers=1, progress=False).matches()
    meetings = matches.groupby("match").bot.agg(frozenset).value_counts().to_dict()
    assert meetings == {frozenset({f"lasts {a}", f"lasts {b}"}): 6 for a, b in ((1, 0), (1, 3), (3, 2))}
    arena.run(cup, out="three", workers=3, progress=False)
    assert tables("three") == tables("one")


def test_it_resumes_by_running_again_over_the_store(cup, capsys):
    class Interrupter(Listener):
        matches = 0

        def advance(self, units=1):
            self.matches += units
            if self.matches == 8:
                raise KeyboardInterrupt

    run = TournamentRun(cup, "stopped")
    run.listener = Interrupter()
    with pytest.raises(KeyboardInterrupt):
        run.play(Backend(1), fresh=False)
    assert TournamentRun(cup, "stopped").dry_run(fresh=False).reused == 8
    arena.run(cup, out="stopped", workers=2)
    assert "Played 10 matches and reused 8." in capsys.readouterr().err
    arena.run(cup, out="unbroken", workers=1, progress=False)
    assert tables("stopped") == tables("unbroken")


def test_events_that_share_a_match_play_it_once(here, capsys):
    write_bot(here / "bot.py", start=f"note({str(here / 'starts')!r}, seat)")
    games = [{"game": "tron", "name": name, "rounds": rounds} for name, rounds in (("a", 2), ("b", 3))]
    results = arena.run(
        {"games": games, "bots": ["bot.py", "random"], "options": {"max_turns": 2}}, workers=2
    )
    assert "Played 6 matches and reused 4." in capsys.readouterr().err
    assert len((here / "starts").read_text("utf-8").split()) == 6
    assert results.matches().groupby("game").match.nunique().to_dict() == {"a": 4, "b": 6}
