"""The runner's side of its contract with formats, tried with one that Arena does not ship."""

from collections import Counter

import pytest
from harness import tables, write_bot

import arena
from arena.api.run import TournamentRun
from arena.formats import FORMATS
from arena.formats.base import DONE, WAIT, Pairing
from arena.runner.backend import Backend
from arena.runner.listener import Listener


class Ladder:
    """The leader meets each bot in turn, and whoever takes more wins leads from then on."""

    def __init__(self, setup):
        self.setup, self.leader, self.waiting = setup, setup.bots[0], list(setup.bots[1:])
        self.total = 2 * setup.rounds * len(self.waiting)
        self.to_issue, self.unfinished, self.wins = [], 0, Counter()

    def next(self):
        if not self.unfinished:
            if not self.waiting:
                return DONE
            duel = self.leader, self.waiting.pop(0)
            self.wins = Counter(dict.fromkeys(duel, 0))
            self.to_issue = [
                Pairing(round, 0, self.setup.match_seed(round, 0), bots)
                for round in range(self.setup.rounds)
                for bots in (duel, duel[::-1])
            ]
            self.unfinished = len(self.to_issue)
        return self.to_issue.pop(0) if self.to_issue else WAIT

    def record(self, pairing, result):
        self.unfinished -= 1
        self.wins.update(bot for bot, rank in zip(pairing.bots, result.ranks, strict=True) if rank == 1)
        self.leader = max(self.wins, key=self.wins.get)


@pytest.fixture
def cup(here, monkeypatch):
    monkeypatch.setitem(FORMATS, "ladder", Ladder)
    # A bot with a higher `lasts` wins, and its matches end out of order.
    write_bot(
        here / "bot.py",
        turn="time.sleep(dice.random() / 200)\nif turn > params['lasts']: reply['action'] = 0",
    )
    bots = [{"name": f"lasts {n}", "path": "bot.py", "params": {"lasts": n}} for n in (1, 0, 3, 2)]
    return {"game": "tron", "format": "ladder", "rounds": 3, "bots": bots}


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
