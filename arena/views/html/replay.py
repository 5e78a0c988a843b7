"""The replay page. The match is played again here, so the page only draws frames and knows no rules."""

import base64
import gzip
import inspect
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from arena import system
from arena.analysis.commands import play_on_command
from arena.analysis.played import PlayedMatch
from arena.games.interface import Game, Json
from arena.match.protocol import Debug
from arena.match.replay import Move
from arena.views.escaping import printable
from arena.views.html.patches import PatchSeries
from arena.views.html.result import result_page
from arena.views.html.templating import render
from arena.views.text.ending import describe_ending

_MAX_ACTION = 120
_MAX_NOTE = 2000


def replay_page(
    match: PlayedMatch, *, private: bool = True, owner: str | None = None, back: str | None = None
) -> str:
    """Render the page, with a link `back` to a report.

    `private` keeps logs, notes, metrics and fault messages: those of all bots, or else only the `owner`'s.
    """
    is_open = [private and owner in (None, seat.bot) for seat in match.seats]
    if match.replay.obstacle:
        return result_page(match, is_open, back)
    start = match.replay.start
    view = _view_script(match.replay.engine())
    frames, sights = PatchSeries(), [PatchSeries() for _ in match.seats]
    seats = [_seat(match, index, is_open[index]) for index in range(len(match.seats))]
    for game, moves in match.positions():
        frames.add(game.frame() if view else game.draw().split("\n"))
        for index, (seat, score) in enumerate(zip(seats, game.result().scores, strict=True)):
            sights[index].add(game.sight(index) if view else None)
            seat["scores"].append(score)
            _add_move(seat, game, moves.get(index), is_open[index])
    for seat, sight in zip(seats, sights, strict=True):
        seat["sights"] = sight.patches if any(sight.patches) else None
    first_turn, play_on = match.replay.opening_turns + 1, _play_on(match) if private else None
    data = msgspec.json.encode(
        {"frames": frames.patches, "seats": seats, "firstTurn": first_turn, "playOn": play_on}
    )
    return render(
        "replay.html",
        match=match,
        start=start,
        names=list(dict.fromkeys(seat.bot for seat in match.seats)),
        back=back,
        private=private,
        ending=describe_ending(match),
        view=view or "text_view.js",
        data=base64.b64encode(gzip.compress(data, 6, mtime=0)).decode(),
    )


def _play_on(match: PlayedMatch) -> Json:
    """Give play_on.js the beginnings of the commands, or else the parts of a position's file."""
    game = match.replay.start.game
    parts: dict[str, Json] = {
        "stem": match.id[:8] or re.sub(r"\W", "_", game),
        "play": play_on_command(game, len(match.seats)),
    }
    if match.folder:
        return parts | {
            "replay": system.commands.join(["arena", "replay", printable(str(match.folder)), match.id])
        }
    start = msgspec.structs.asdict(match.replay.position(match.turns))
    steps = [msgspec.json.encode(actions).decode() for actions in start.pop("steps")]
    return parts | {"start": msgspec.json.encode(start).decode(), "steps": steps}


def _view_script(engine: type[Game[Any]]) -> Path | None:
    """Find the game's view.js. A game that is derived from another may use its parent's."""
    scripts = (
        Path(inspect.getfile(kind)).with_name("view.js") for kind in engine.__mro__ if issubclass(kind, Game)
    )
    return next(filter(Path.is_file, scripts), None)


def _seat(match: PlayedMatch, index: int, private: bool) -> dict[str, Any]:
    result = match.seats[index]
    fault = next((each for each in match.faults if each.seat == index), None)
    message = printable(fault.message) if fault and private else ""
    return {
        "name": result.bot,
        "rank": result.rank,
        "limit": match.replay.start.seats[index].limits.turn_ms,
        "fault": {"status": fault.status, "turn": fault.turn, "message": message} if fault else None,
        "log": printable(match.replay.ending.logs[index]) if private else "",
        "metrics": {name: [] for name in result.metrics or ()} if private else {},
        # Each list gets an item for each position. Separate lists compress better than one of records.
        **{column: [] for column in ("scores", "actions", "times", "thoughts")},
    }


def _add_move(seat: dict[str, Any], game: Game[Any], move: Move | None, private: bool) -> None:
    text = printable(game.describe(move.action)) if move and move.answered else None
    seat["actions"].append(text if text is None or len(text) <= _MAX_ACTION else text[:_MAX_ACTION] + "…")
    seat["times"].append(round(move.ms, 1) if move else None)
    seat["thoughts"].append(_thoughts(move.debug) if move and move.debug and private else None)
    for name, values in seat["metrics"].items():
        values.append(move.metrics.get(name) if move and move.metrics else None)


def _thoughts(debug: Debug) -> Json:
    """Pack a bot's debug data. Weights become percent, and a path becomes a flat list: first cell, then steps."""
    cells = [[a, b, round(min(max(weight, 0), 1) * 100)] for a, b, weight in debug.cells or ()]
    paths = [
        [now - before for steps in pairwise([(0, 0), *path]) for before, now in zip(*steps, strict=True)]
        for path in debug.paths or ()
    ]
    return [printable((debug.note or "")[:_MAX_NOTE]), [cell for cell in cells if cell[2]], paths]
