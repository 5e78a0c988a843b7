"""Stores with no play behind them, whose matches have facts and metrics."""

from arena.match.spec import Limits, MatchRecord, SeatResult
from arena.store.schema import Group, Plan, PlannedBot, PlannedEvent
from arena.store.writer import write_store

MAPS = ["open", "=maze"]


def seat(bot, rank, status="ok", score=0, **metrics):
    return SeatResult(bot, "v", rank, score, status, 1, 2, metrics=metrics or None)


def match(seats, seed, *, start=None, moves=None, **facts):
    """Unless `start` and `moves` say otherwise, each seed has a start of its own, and no match repeats another."""
    return seats, seed, seed if start is None else start, moves, facts


def store_run(folder, **games):
    """A match's map is the parity of its seed, and its `turns` its place in the list."""
    plans = []
    with write_store(folder) as store:
        for event, (game, matches) in enumerate(games.items()):
            names = dict.fromkeys(each.bot for seats, *_ in matches for each in seats)
            bots = [PlannedBot(name, "v", {}, Limits(1000, 100, 0), "") for name in names]
            plans.append(PlannedEvent(game, game, "", len(matches), None, MAPS, bots))
            for n, (seats, seed, start, moves, facts) in enumerate(matches):
                hashes = start, n if moves is None else moves
                record = MatchRecord(f"m{event}{n:08x}", seats, n, "over", *hashes, [], b"", facts)
                store.add(Group(event, seed, seed % 2), game, "", seed, record)
        store.set_plan(Plan("cup", plans))
    return folder
