from contextlib import contextmanager

import pytest

from arena.config.maps import load_map
from arena.config.settings import LimitSettings
from arena.config.tournament import EventSettings
from arena.entrants.events import Event, find_bot
from arena.runner.backend import Backend
from arena.runner.listener import Listener
from arena.runner.runner import open_runner


@pytest.fixture(autouse=True)
def quick_java(monkeypatch):
    """Java's runs here are too short for its optimising compiler to pay off."""
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")


@pytest.fixture
def staged_bots(here):
    """A context that builds bots once, and gives a function that plays matches between them in reused processes."""

    @contextmanager
    def seat_bots(game, bots):
        limits = LimitSettings(turn_ms=60_000)  # No search is cut short by the clock.
        settings = EventSettings(game=game, maps=[load_map(game, None, None, {})], limits=limits)
        event = Event(settings, [find_bot(bot, settings, print) for bot in bots])
        with open_runner([event], Backend(1), Listener()) as runner:
            seats = dict(zip(bots, runner.seats(event), strict=True))

            def play(*line_up, seed=1, **options):
                setup = load_map(game, None, len(line_up), options)
                (record,) = runner.run(game, [event.match("m", setup, seed, [seats[bot] for bot in line_up])])
                assert not record.faults
                assert not any(seat.stray or seat.restart for seat in record.seats)
                return record

            yield play

    return seat_bots
