from contextlib import contextmanager

import pytest
from toolbox import need

from arena.api.play import match_record
from arena.config.tournament import read_tournament
from arena.entrants.building import make_seat, stage
from arena.match.spec import MatchSpec
from arena.runner.workers import Workers


@pytest.fixture
def seated(here):
    """Stages a tournament's bots, and gives a function that plays a short match of one against the last."""
    need("bwrap")

    @contextmanager
    def seat_bots(bots, *, sandbox, **keys):
        keys = keys if "games" in keys else {"game": "tron", "bots": bots, **keys}
        limits = {"turn_ms": 60_000, "start_ms": 60_000}
        events = read_tournament(
            {**keys, "sandbox": sandbox, "limits": limits, "options": {"max_turns": 3}}, print
        ).events
        entrants = {each.name: (event, each) for event in events for each in event.entrants}
        recipes = dict.fromkeys(each.recipe for event in events for each in event.entrants if each.recipe)
        with Workers(1) as workers, stage(recipes, here / "out/.arena/bots", workers, print) as staged:

            def play(name):
                event, entrant = entrants[name]
                seats = [
                    make_seat(each, staged, event.limits, True) for each in (entrant, event.entrants[-1])
                ]
                (outcome,) = workers.run(
                    [MatchSpec("m", event.game, event.boards[0].options, None, 1, seats)]
                )
                return match_record(event.game, outcome)

            yield play

    return seat_bots
