"""A seat's game as a Tetris Bot Protocol bot knows it, and the messages that keep the bot up to date."""

from arena.games.interface import Json
from arena.games.tetris import srs
from arena.games.tetris.field import CELLS, PIECES, WIDTH, read_rows

ORIENTATIONS = ("north", "east", "south", "west")


def to_action(move: Json) -> Json:
    """Convert a TBP move to an Arena action, or return None if it is malformed."""
    match move:
        case {
            "location": {"type": str(piece), "orientation": str(facing), "x": int(x), "y": int(y)},
            "spin": str(spin),
        } if facing in ORIENTATIONS:
            return {"piece": piece, "rot": ORIENTATIONS.index(facing), "x": int(x), "y": int(y), "spin": spin}
    return None


class Position:
    def __init__(self, randomizer: str) -> None:
        self._randomizer = randomizer
        self._rows: list[list[str | None]] = []
        """The rows up to the highest block, with each block's piece, which observations do not give."""
        self._queue: list[str] = []
        self._hold: str | None = None
        self._bag = list(PIECES)
        self._blocks = 0
        self._played: Json = None

    def update(self, player: Json) -> list[Json]:
        """Read the seat's part of an observation, and return the messages that the bot needs."""
        queue = [player["piece"], *player["preview"]]
        started, used = bool(self._queue), 2 if player["hold"] and not self._hold else 1
        shown, self._queue = queue[len(self._queue[used:]) :], queue
        if self._randomizer == "seven_bag":
            for piece in shown:
                self._bag = [other for other in self._bag if other != piece] or list(PIECES)
        self._hold, self._blocks = player["hold"], read_rows(player["field"])[0]
        played, self._played = self._played, None
        if not self._is_top_of(
            player["field"]
        ):  # In a saved position's opening, the bot's moves are not played.
            played, self._rows = None, []
        garbage = player["field"][: len(player["field"]) - len(self._rows)]
        self._rows[:0] = [[None if cell == "." else "G" for cell in row] for row in garbage]
        if played and not garbage:
            news = [{"type": "new_piece", "piece": piece} for piece in shown]
            return [{"type": "play", "move": played}, *news]
        bag = {"bag_state": self._bag} if self._randomizer == "seven_bag" else {}
        start = {
            "type": "start",
            "board": self._rows + [[None] * WIDTH] * (srs.HEIGHT - len(self._rows)),
            "queue": queue,
            "hold": self._hold,
            "combo": player["combo"],
            "back_to_back": player["back_to_back"],
            "randomizer": {"type": self._randomizer, **bag},
        }
        return [{"type": "stop"}, start] if started else [start]

    def _is_top_of(self, field: list[str]) -> bool:
        known = [[cell is not None for cell in row] for row in self._rows]
        return known == [[cell != "." for cell in row] for row in field[max(0, len(field) - len(known)) :]]

    def is_legal(self, action: Json) -> bool:
        piece = action["piece"]
        if piece not in ([self._queue[0], self._hold] if self._hold else self._queue[:2]):
            return False
        mask = srs.piece_mask(piece, action["rot"], action["x"], action["y"])
        return mask is not None and srs.is_reachable(self._blocks, piece, mask, action["spin"])

    def play(self, action: Json) -> None:
        piece, rot, x, y = (action[key] for key in ("piece", "rot", "x", "y"))
        for dx, dy in CELLS[piece][rot]:
            self._rows += [[None] * WIDTH for _ in range(len(self._rows), y + dy + 1)]
            self._rows[y + dy][x + dx] = piece
        self._rows = [row for row in self._rows if not all(row)]
        location = {"type": piece, "orientation": ORIENTATIONS[rot], "x": x, "y": y}
        self._played = {"location": location, "spin": action["spin"]}
