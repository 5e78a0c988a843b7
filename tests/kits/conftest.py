import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from arena.api.play import match_record
from arena.config.maps import load_map
from arena.config.settings import LimitSettings
from arena.entrants.building import make_seat, stage
from arena.entrants.finding import find_entrants, parse_bot
from arena.match.spec import MatchSpec
from arena.runner.workers import Workers


@pytest.fixture(autouse=True)
def quick_java(monkeypatch):
    """Java's runs here are too short for its optimising compiler to pay off."""
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")


@pytest.fixture
def staged_bots(here):
    """A context that builds bots once, and gives a function that plays matches between them in reused processes."""

    @contextmanager
    def seat_bots(game, bots):
        entrants = {
            bot: find_entrants(parse_bot(bot, game, here, print), game, here, print)[0] for bot in bots
        }
        recipes = dict.fromkeys(entrant.recipe for entrant in entrants.values())
        with (
            tempfile.TemporaryDirectory() as scratch,
            Workers(1) as workers,
            stage(recipes, Path(scratch, "bots"), workers, print) as staged,
        ):
            limits = LimitSettings(turn_ms=60_000)  # no search is cut short by the clock
            seats = {bot: make_seat(entrant, staged, limits, reuse=True) for bot, entrant in entrants.items()}

            def play(*line_up, seed=1, **options):
                board = load_map(game, None, len(line_up), options)
                spec = MatchSpec("m", game, board.options, None, seed, [seats[bot] for bot in line_up])
                (outcome,) = workers.run([spec])
                record = match_record(game, outcome)
                assert not record.faults
                assert not any(seat.stray or seat.restart for seat in record.seats)
                return record

            yield play

    return seat_bots
