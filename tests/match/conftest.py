import sys
from itertools import count

import pytest
from harness import CORRIDORS, write_bot

from arena.match.spec import Limits, MatchSpec, Program, Seat
from arena.runner.workers import Workers


@pytest.fixture
def seat(here):
    """Make a seat for a new bot from `write_bot`'s snippets."""
    numbers = count()

    def make(
        *,
        turn_ms=5000,
        bank_ms=0,
        start_ms=20_000,
        memory_mb=2048,
        ponder=True,
        reuse=True,
        params=None,
        command=None,
        **snippets,
    ):
        name = f"bot{next(numbers)}"
        write_bot(here / f"{name}.py", **snippets)
        program = Program(command or [sys.executable, f"{name}.py"], str(here))
        limits = Limits(start_ms, turn_ms, bank_ms, memory_mb, ponder)
        return Seat(name, f"{here}/{name}", params or {}, limits, program, reuse=reuse)

    return make


@pytest.fixture
def workers(here):
    with Workers(1) as workers:
        yield workers


@pytest.fixture(scope="module")
def shared_workers():
    """A module whose tests leave a worker as they found it plays them all in this one, as a run would."""
    with Workers(1) as workers:
        yield workers


@pytest.fixture
def play(workers):
    def play(*seats, map_text=CORRIDORS, seed=1, on_fault="last"):
        (record,) = workers.run([MatchSpec("m", "tron", {}, map_text, seed, list(seats), on_fault)])
        assert hasattr(record, "replay"), record.message
        return record

    return play
