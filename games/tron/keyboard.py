"""The keyboard controls with which a person plays Tron."""

from arena.games.interface import ARROW_KEYS, Controls, GameError, Json
from arena.games.tron.drawing import COLOURS, TRAILS
from arena.games.tron.maps import FLOOR, STARTS

_MOVES = {"up": ("N", 0, -1), "right": ("E", 1, 0), "down": ("S", 0, 1), "left": ("W", -1, 0)}


class TronControls(Controls):
    def __init__(self, seat: int, setup: Json) -> None:
        super().__init__(seat, setup)
        self.keys = {"arrows, wasd": "move your @"}
        self.colours = {**COLOURS, "@": seat}
        self._trails: dict[tuple[int, int], str] = {}

    def see(self, observation: Json) -> None:
        self._board, self._heads = observation["board"], observation["heads"]
        for seat, head in enumerate(self._heads):
            if head:
                self._trails[head[0], head[1]] = TRAILS[seat]
        x, y = self._heads[self.seat]
        self.focus = y, 2 * x

    def press(self, key: str) -> Json:
        if not (move := _MOVES.get(ARROW_KEYS.get(key, ""))):
            return None
        action, dx, dy = move
        # A fatal move is refused, unless every move is fatal.
        if not self._is_free(dx, dy) and any(self._is_free(dx, dy) for _, dx, dy in _MOVES.values()):
            raise GameError("That way is blocked.")
        return action

    def _is_free(self, dx: int, dy: int) -> bool:
        x, y = self._heads[self.seat]
        return bool(
            0 <= x + dx < self.setup["width"]
            and 0 <= y + dy < self.setup["height"]
            and self._board[y + dy][x + dx] == FLOOR
        )

    def draw(self) -> str:
        cells = [list(row.replace(FLOOR, ".")) for row in self._board]
        for (x, y), trail in self._trails.items():
            cells[y][x] = trail
        for seat, head in enumerate(self._heads):
            if head:
                cells[head[1]][head[0]] = "@" if seat == self.seat else STARTS[seat]
        return "\n".join(" ".join(row) for row in cells)
