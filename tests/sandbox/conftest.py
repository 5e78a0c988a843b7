from contextlib import contextmanager

import pytest
from harness import LINUX
from toolbox import need

from arena.entrants.events import Event, read_tournament
from arena.runner.backend import Backend
from arena.runner.listener import Listener
from arena.runner.runner import open_runner

collect_ignore_glob = [] if LINUX else ["*"]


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
        with open_runner(events, Backend(1), Listener(), here / "out/.arena") as runner:

            def play(name):
                event, entrant = entrants[name]
                seats = runner.seats(Event(event.settings, [entrant, event.entrants[-1]]))
                (record,) = runner.run(
                    event.settings.game, [event.match("m", event.settings.maps[0], 1, seats)]
                )
                return record

            yield play

    return seat_bots
