"""A match as one row for each move: who did what in each turn, and what that seat was shown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, TypeAlias

from arena.analysis.extras import METRIC
from arena.errors import InputError, suggest
from arena.match.replay import Replay
from arena.store.reader import StoreReader
from arena.store.schema import PlannedEvent, StoredMatch

COLUMNS = ("turn", "seat", "bot", "action", "ms")
OBSERVATION = "observation"

TurnRow: TypeAlias = dict[str, Any]
ReadObservation: TypeAlias = Callable[[bytes], Any]
"""This makes a row's value from the JSON that a bot was sent."""


def match_turns(
    replay: Replay, bots: Sequence[str], observe: ReadObservation | None, first_columns: TurnRow
) -> Iterator[TurnRow]:
    """The engine runs only for observations. A move of a position's opening was no bot's, so its `bot` is None."""
    games, opening = replay.positions() if observe else repeat(None), replay.opening_turns
    # The games come first, so that the replay's check of the last one is reached.
    for turn, (game, moves) in enumerate(zip(games, replay.moves(), strict=False), 1):
        for seat, move in moves.items():
            bot = bots[seat] if turn > opening else None
            row = {
                **first_columns,
                "turn": turn,
                "seat": seat,
                "bot": bot,
                "action": move.action,
                "ms": move.ms,
            }
            if move.metrics:
                row |= {METRIC + name: value for name, value in move.metrics.items()}
            if game and observe:
                row[OBSERVATION] = observe(game.observe_json(seat))
            yield row


def stored_turns(
    store: StoreReader, matches: Iterable[StoredMatch], bot: str | None, observe: ReadObservation | None
) -> Iterator[TurnRow]:
    """Only one match is in memory at a time."""
    for match in matches:
        bots = [seat.bot for seat in match.seats]
        if bot is None or bot in bots:
            rows = match_turns(store.replay(match.id), bots, observe, {"match": match.id})
            yield from rows if bot is None else (row for row in rows if row["bot"] == bot)


def check_bot(bot: str | None, events: Iterable[PlannedEvent]) -> None:
    names = dict.fromkeys(each.name for event in events for each in event.bots)
    if bot is not None and bot not in names:
        raise InputError(f"no bot here is called {bot!r}. {suggest(bot, names)}")
