"""`arena turns` streams every move of a run as JSON Lines."""

from itertools import islice
from pathlib import Path
from typing import BinaryIO

import msgspec

from arena.analysis.turns import select_turn_events, stored_turns
from arena.store.reader import open_results

_ROWS_IN_A_WRITE = 200


def write_turns(
    folder: Path, game: str | None, bot: str | None, *, observations: bool, out: BinaryIO
) -> None:
    encode = msgspec.json.Encoder().encode_lines
    with open_results(folder) as (store, plan):
        numbers = select_turn_events(plan.events, game, bot)
        matches = (match for number in numbers for match in store.current_matches(number))
        rows = stored_turns(store, matches, bot, msgspec.Raw if observations else None)
        while batch := list(islice(rows, _ROWS_IN_A_WRITE)):
            out.write(encode(batch))
    out.flush()
