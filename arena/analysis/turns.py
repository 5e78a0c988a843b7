"""A match as one row for each move: who did what in each turn, and what that seat was shown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, TypeAlias

from arena.analysis.extras import METRIC
from arena.analysis.summary import select_events
from arena.errors import InputError, suggest
from arena.game_file import GAME_PATH
from arena.match.replay import Replay, no_moves
from arena.registry import open_engine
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


def select_turn_events(events: Sequence[PlannedEvent], game: str | None, bot: str | None) -> list[int]:
    """The numbers of the events whose turns are asked for. A `game` that is a Python file is opened too."""
    numbers = select_events(events, game)
    if game and GAME_PATH.fullmatch(game):
        open_engine(game)
    chosen = [events[number] for number in numbers]
    if refereed := next((event for event in chosen if event.referee), None):
        others = " Name another game." if not all(event.referee for event in events) else ""
        raise InputError(no_moves(refereed.game, f"So it has no turn data.{others}"))
    names = dict.fromkeys(each.name for event in chosen for each in event.bots)
    if bot is not None and bot not in names:
        raise InputError(f"no bot here is called {bot!r}. {suggest(bot, names)}")
    return numbers
