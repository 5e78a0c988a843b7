"""All chance in Tetris. No key holds a seat, so none is favoured."""

from arena.games.dice import Dice
from arena.games.tetris.field import PIECES, WIDTH

PIECE_DRAW, HOLE_DRAW, SOW_DRAW, BOMB_DRAW, ERODE_DRAW, QUAKE_DRAW = range(6)
"""The purposes in `Dice(seed, purpose, turn)`."""

_BAGS_IN_A_BATCH = 9
BATCH = _BAGS_IN_A_BATCH * len(PIECES)


def deal_batch(seed: int, randomizer: str, number: int) -> str:
    """Pieces `number * BATCH` onwards of the sequence that all seats read."""
    dice = Dice(seed, PIECE_DRAW, number)
    if randomizer == "uniform":
        return "".join([dice.choice(PIECES) for _ in range(BATCH)])
    pieces = []
    for _ in range(_BAGS_IN_A_BATCH):
        bag = list(PIECES)
        dice.shuffle(bag)
        pieces += bag
    return "".join(pieces)


def garbage_hole(seed: int, turn: int) -> int:
    """The open column of every garbage row of a turn."""
    return Dice(seed, HOLE_DRAW, turn).below(WIDTH)
