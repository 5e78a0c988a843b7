"""The random draws of Tetris. No dice are seeded with a seat's number, so all seats get the same luck."""

from functools import lru_cache

from arena.games.dice import Dice
from arena.games.tetris.field import PIECES, WIDTH

PIECE_DRAW, HOLE_DRAW, MANA_DRAW, BOMB_DRAW, ERODE_DRAW, QUAKE_DRAW, UNSEEN_DRAW = range(7)
"""The values of `purpose` in `Dice(seed, purpose, turn)`, which give each kind of draw its own random numbers."""

_BAGS_IN_A_BATCH = 9
BATCH = _BAGS_IN_A_BATCH * len(PIECES)


@lru_cache(maxsize=4)  # The seats of a game, and its clones, run out of pieces at about the same time.
def deal_batch(seed: int, randomizer: str, number: int) -> str:
    """Return `BATCH` pieces of the sequence that all seats share, starting at piece `number * BATCH`."""
    dice = Dice(seed, PIECE_DRAW, number)
    if randomizer == "uniform":
        return "".join([PIECES[bits * len(PIECES) >> 64] for bits in dice.batch()[:BATCH]])
    pieces = []
    for _ in range(_BAGS_IN_A_BATCH):
        bag = list(PIECES)
        dice.shuffle(bag)
        pieces += bag
    return "".join(pieces)


def garbage_hole(seed: int, turn: int) -> int:
    """The open column of every garbage row of a turn."""
    return Dice(seed, HOLE_DRAW, turn).below(WIDTH)
