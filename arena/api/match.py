"""One finished match, for a Python program or a notebook."""

import html
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from arena.analysis.extras import METRIC
from arena.analysis.played import PlayedMatch
from arena.analysis.turns import COLUMNS, OBSERVATION, TurnRow, match_turns
from arena.games.interface import Game, Result
from arena.match.position import Position
from arena.match.spec import Fault
from arena.views.text.ending import describe_ending

if TYPE_CHECKING:
    from pandas import DataFrame


class Match:
    """`arena.play` and `Results.match` return this. Turns count from 1."""

    def __init__(self, played: PlayedMatch) -> None:
        self._played = played

    def __repr__(self) -> str:
        return f"<arena.Match {self._played.replay.start.game}: {describe_ending(self._played)}>"

    @property
    def bots(self) -> list[str]:
        """The name of each seat's bot."""
        return [seat.bot for seat in self._played.seats]

    @property
    def result(self) -> Result:
        """The `ranks` and `scores` by seat, and the `reason` why the match ended."""
        seats = self._played.seats
        scores: list[Any] = [seat.score for seat in seats]
        return Result([seat.rank for seat in seats], scores, self._played.reason)

    @property
    def last_turn(self) -> int:
        return self._played.turns

    @property
    def faults(self) -> list[Fault]:
        """The `seat`, `status`, `turn`, `message` and `stderr` of each bot that failed."""
        return self._played.faults

    @property
    def referee_log(self) -> str | None:
        """What an outside referee printed, after its command line."""
        output = self._played.replay.ending.referee
        return output.log if output else None

    @property
    def referee_replay(self) -> bytes | None:
        """The file that an outside referee wrote to `{replay}`."""
        return self._played.referee_replay()

    def turns(self, observations: bool = False) -> "DataFrame":
        """Return one row for each move: turn, seat, bot, action, ms and each metric."""
        rows = match_turns(self._played.replay, self.bots, msgspec.json.decode if observations else None, {})
        return turns_frame(rows, COLUMNS, observations)

    def game_at(self, turn: int) -> Game[Any]:
        """Return the game as the bots saw it in this turn. The turn after the last gives the final state."""
        return self._played.game_at(turn)

    def position(self, turn: int) -> Position:
        """Return the position in which the bots had yet to choose their actions for this turn."""
        return self._played.position(turn)

    def html(self, path: str | PathLike[str]) -> None:
        """Write the replay as one page."""
        from arena.views.files.writing import check_writable, write_file

        check_writable(Path(path), ".html")
        write_file(Path(path), self._page())

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and keys apart from the notebook's.
        style, allowed = "width: 100%; height: 720px; border: 0", "allow-scripts allow-downloads"
        return f'<iframe sandbox="{allowed}" style="{style}" srcdoc="{html.escape(self._page())}"></iframe>'

    def _page(self) -> str:
        from arena.views.html.replay import replay_page

        return replay_page(self._played)


def turns_frame(rows: Iterable[TurnRow], columns: Iterable[str], observations: bool) -> "DataFrame":
    import pandas

    records = list(rows)
    metrics = sorted({name for row in records for name in row if name.startswith(METRIC)})
    frame = pandas.DataFrame(records, columns=[*columns, *metrics, *([OBSERVATION] if observations else [])])
    # Left to itself, pandas would turn a missing action into NaN, and the whole numbers beside it into floats.
    frame["action"] = pandas.Series([row["action"] for row in records], dtype=object)
    return frame
