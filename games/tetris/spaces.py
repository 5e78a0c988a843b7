"""Tetris's spaces for reinforcement learning: a flat record of each player, own first, and a choice of placement.

The records follow the order of the seats, and after them come the rising rows (of 20). A record is:

1. The blocks, as `height` rows of 10 with the bottom row first. In versus `quest` the mana blocks follow, likewise.
2. The piece, each preview and the hold, one-hot in the order IOTSZJL.
3. Alive, mana (of `max_mana`), pending rows (of 20), combo (of 20), back-to-back, lines and attack (both of 255).

In `quest` the action is `10 * rot + x`. Versus adds a second part: 0 for no spell, else `1 + seats * spell + target`.
Spells count in the order of `setup["spells"]`, and targets as the records do. In `guideline` the action is an index
into (hold 2, spin 3, rot 4, y 40, x 10), where spin is none, mini or full. `x` and `y` are the piece's leftmost
column and lowest row.

The masks are exactly the legal placements, tucks and spins included, and the spells that the seat can pay for on
living targets. The one exception is holding for a piece that `preview: 0` hides.

The state is seat 0's observation, and then the share of `max_turns` left.
"""

from collections.abc import Sequence
from typing import Any

from arena.games.interface import Game, Json
from arena.games.spaces import ON, Encoded, Size, Spaces, level, time_left
from arena.games.tetris import srs
from arena.games.tetris.field import CELLS, FLOOR_MASKS, PIECES, WIDTH, read_rows

_ROTATIONS = 4
_BLOCKS = bytes.maketrans(b".#*", bytes([0, ON, ON]))
_MANA_BLOCKS = bytes.maketrans(b".#*", bytes([0, 0, ON]))
_ONE_HOT = {piece: bytes([ON * (piece == each) for each in PIECES]) for piece in (None, *PIECES)}
_COUNTERS = 7
_MAX_ROWS = 20
"""Garbage rows and the length of a combo are encoded as shares of this."""
_MAX_LINES = 255
_CORNERS = {
    piece: [(min(dx for dx, _ in cells), min(dy for _, dy in cells)) for cells in rotations]
    for piece, rotations in CELLS.items()
}
"""For each piece and rotation, the offset from the pivot to the leftmost column and the lowest row."""
_SAME_OUTLINE = {
    piece: [[other for other in range(_ROTATIONS) if masks[other] == masks[rot]] for rot in range(_ROTATIONS)]
    for piece, masks in FLOOR_MASKS.items()
}
"""For each piece and rotation, the rotations that have the same outline."""
_DROPS = {
    piece: bytes([x < len(masks) for masks in rotations for x in range(WIDTH)])
    for piece, rotations in FLOOR_MASKS.items()
}
_PLACES = len(srs.SPINS) * _ROTATIONS * srs.HEIGHT * WIDTH


class TetrisSpaces(Spaces):
    def __init__(self, seat: int, seats: int, setup: Json, room: Size | None) -> None:
        super().__init__(seat, seats, setup, room)
        self._guideline = setup["preset"] == "guideline"
        self._order = [(seat + later) % seats for later in range(seats)]
        self._casts = [(spell, target) for spell in setup["spells"] for target in self._order]
        self._layers = (_BLOCKS, _MANA_BLOCKS) if self._casts else (_BLOCKS,)
        self._area: int = setup["height"] * WIDTH
        record = len(self._layers) * self._area + (setup["preview"] + 2) * len(PIECES) + _COUNTERS
        self.shape = (seats * record + 1,)
        self.choices = (2 * _PLACES if self._guideline else _ROTATIONS * WIDTH,)
        if self._casts:
            self.choices += (1 + len(self._casts),)

    def encode(self) -> bytearray:
        numbers = bytearray()
        for seat in self._order:
            player = self.observation["players"][seat]
            field = "".join(player["field"]).encode()[: self._area].ljust(self._area, b".")
            for layer in self._layers:
                numbers += field.translate(layer)
            for piece in (player["piece"], *player["preview"], player["hold"]):
                numbers += _ONE_HOT[piece]
            numbers.extend((ON * player["alive"], level(player["mana"], self.setup["max_mana"])))
            numbers.extend(level(player[key], _MAX_ROWS) for key in ("pending", "combo"))
            numbers.append(ON * player["back_to_back"])
            numbers.extend(level(player[key], _MAX_LINES) for key in ("lines", "attack"))
        numbers.append(level(self.observation["rising"], _MAX_ROWS))
        return numbers

    def global_state(self, game: Game[Any]) -> Encoded:
        """A seat sees all but the pieces that chance has yet to deal, so this only adds the time."""
        self.see(game.observe(0))
        return (self.shape[0] + 1,), self.encode() + bytes([time_left(game)])

    def mask(self) -> bytes | bytearray:
        players = self.observation["players"]
        own = players[self.seat]
        if self._guideline:
            blocks, _ = read_rows(own["field"])
            return bytearray().join(_resting_places(blocks, piece) for piece in self._pieces())
        if not self._casts:
            return _DROPS[own["piece"]]
        costs = self.setup["spells"]
        casts = [costs[spell] <= own["mana"] and players[target]["alive"] for spell, target in self._casts]
        return _DROPS[own["piece"]] + bytes([True, *casts])

    def _pieces(self) -> tuple[str, str | None]:
        """The current piece, and the one that hold gives if the seat can see it."""
        own = self.observation["players"][self.seat]
        return own["piece"], own["hold"] or next(iter(own["preview"]), None)

    def action(self, choice: Sequence[int]) -> Json:
        rest, x = divmod(choice[0], WIDTH)
        if not self._guideline:
            if not self._casts or not choice[1]:
                return {"rot": rest, "x": x}
            spell, target = self._casts[choice[1] - 1]
            return {"rot": rest, "x": x, "cast": {"spell": spell, "target": target}}
        rest, y = divmod(rest, srs.HEIGHT)
        rest, rot = divmod(rest, _ROTATIONS)
        hold, spin = divmod(rest, len(srs.SPINS))
        piece = self._pieces()[hold]
        left, low = _CORNERS[piece][rot] if piece else (0, 0)
        return {"piece": piece, "rot": rot, "x": x - left, "y": y - low, "spin": srs.SPINS[spin]}

    def finished(self) -> bool:
        return not self.observation["players"][self.seat]["alive"]


def _resting_places(blocks: int, piece: str | None) -> bytearray:
    """The mask of a piece's legal placements, indexed by spin, rotation, lowest row and leftmost column."""
    places = bytearray(_PLACES)
    if piece:
        for (_, spin), (rot, x, y) in srs.reachable(blocks, piece).items():
            left, low = _CORNERS[piece][rot]
            for alike in _SAME_OUTLINE[piece][rot]:
                pose = srs.SPINS.index(spin) * _ROTATIONS + alike
                places[(pose * srs.HEIGHT + y + low) * WIDTH + x + left] = 1
    return places
