"""A match ends with sentences that say who won and why."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness import ROOT

from arena.match.spec import SeatResult
from arena.registry import game_class, game_names
from arena.views.text.ending import describe_ending

WALL = "hit a wall, a trail or another cycle."


def ending(game, reason, *seats, turns=9):
    """Each seat is written as its bot, its rank and perhaps its status."""
    fields = [[*seat.split(), "ok"] for seat in seats]
    results = [SeatResult(bot, "v", int(rank), 1200, status, 0, 0) for bot, rank, status, *_ in fields]
    replay = SimpleNamespace(start=SimpleNamespace(game=game), ending=SimpleNamespace(referee=None))
    return describe_ending(SimpleNamespace(seats=results, turns=turns, reason=reason, replay=replay))


@pytest.mark.parametrize(
    ("match", "words"),
    [
        (("tron", "crash", "a 1", "b 2"), f"a won after 9 turns. b {WALL}"),
        (
            ("tron", "crash", "a 1", "a 1"),
            f"a (seat 0) and a (seat 1) drew after 9 turns. a (seat 0) and a (seat 1) {WALL}",
        ),
        (("tron", "fault", "a 1", "b 2 crash"), "a won after 9 turns. The process of b died."),
        (("tron", "crash", "a 1", "b 2 crash"), "a won after 9 turns. The process of b died."),
        (
            ("tron", "crash", "a 2", "b 4 timeout", "c 1", "d 3"),
            f"c won after 9 turns. b ran out of time. a and d {WALL}",
        ),
        (("tron", "stopped", "a 1", "b 1"), "The match was stopped after 9 turns."),
        (("pacman", "forfeit", "a 2 illegal", "b 1"), "b won after 9 turns. a made an illegal move."),
        (
            ("tetris", "top-out", "a 1"),
            "a had a score of 1,200 after 9 turns. The blocks of a reached the top.",
        ),
        (
            ("ants", "turn limit", "a 1", "b 1", "c 1"),
            "a, b and c drew after 9 turns. The turn limit was reached.",
        ),
        (
            ("bomberman", "elimination", "{0} 1", "{losers} 2"),
            "{0} won after 9 turns. {losers} had no unit left alive.",
        ),
        (("uninstalled", "mate", "a 1", "b 2"), 'a won after 9 turns. The game ended with "mate".'),
    ],
)
def test_the_winner_the_faults_and_the_rule_are_named(match, words):
    assert ending(*match) == words


@pytest.mark.parametrize("game", game_names())
def test_each_reason_in_a_game_s_manual_has_its_words(game):
    manual = Path(ROOT, "docs/games", f"{game}.md").read_text("utf-8")
    table = manual.partition("| Reason |")[2].partition("\n\n")[0]
    reasons = re.findall(r"reason `(.+?)`(?: or `(.+?)`)?", manual) + re.findall(r"\| `(.+?)`() \|", table)
    assert {each for pair in reasons for each in pair} - {"", "turn limit"} == set(game_class(game).endings)
