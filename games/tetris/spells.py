"""The spells of the `quest` preset. Each takes a field's blocks and mana blocks, and returns the new ones."""

from collections.abc import Callable

from arena.games.dice import Dice
from arena.games.tetris.field import LEFT_COLUMN, ROW, STRIDE, WIDTH, height

__all__ = [
    "CERTAIN",
    "Field",
    "after_switch",
    "bomb",
    "clear_line",
    "erode",
    "gravity",
    "nuke",
    "quake",
    "wipe_mana",
]

Field = tuple[int, int]

_SWITCH_HEADROOM = 6
_ERODED_CELLS = 10
_QUAKE_SHIFTS = (0,) * 11 + (1,) * 7 + (2,) * 3 + (3,)


def after_switch(blocks: int, mana: int, ceiling: int) -> Field:
    """Remove bottom rows from a traded field until its new owner has room to play."""
    cut = STRIDE * max(0, height(blocks) - (ceiling - _SWITCH_HEADROOM))
    return blocks >> cut, mana >> cut


def nuke(blocks: int, mana: int) -> Field:
    return 0, 0


def clear_line(blocks: int, mana: int) -> Field:
    return blocks >> STRIDE, mana >> STRIDE


def gravity(blocks: int, mana: int) -> Field:
    while falling := (blocks >> STRIDE & ~blocks) << STRIDE:
        blocks = blocks ^ falling | falling >> STRIDE
        mana = mana & ~falling | (mana & falling) >> STRIDE
    return blocks, mana


def wipe_mana(blocks: int, mana: int) -> Field:
    return blocks, 0


def bomb(blocks: int, mana: int, ceiling: int, dice: Dice) -> Field:
    if not mana:
        return blocks, mana
    top, centre = height(blocks), 1 << mana.bit_length() - 1
    blast = (centre | centre << 1 | centre >> 1) & LEFT_COLUMN * ROW
    blast |= blast << STRIDE | blast >> STRIDE
    debris = (blocks & blast).bit_count() - 1
    blocks &= ~blast
    for _ in range(debris):
        blocks |= _random_cell(top, dice)
    return blocks, mana & ~blast


def erode(blocks: int, mana: int, ceiling: int, dice: Dice) -> Field:
    for _ in range(_ERODED_CELLS):
        blocks &= ~_random_cell(ceiling, dice)
    return blocks, mana & blocks


def quake(blocks: int, mana: int, ceiling: int, dice: Dice) -> Field:
    shaken_blocks = shaken_mana = 0
    for start in range(0, blocks.bit_length(), STRIDE):
        shift = dice.choice(_QUAKE_SHIFTS)
        left, right = (shift, 0) if dice.below(2) else (0, shift)
        shaken_blocks |= ((blocks >> start & ROW) >> left << right & ROW) << start
        shaken_mana |= ((mana >> start & ROW) >> left << right & ROW) << start
    return shaken_blocks, shaken_mana


def _random_cell(rows: int, dice: Dice) -> int:
    y, x = divmod(dice.below(WIDTH * rows), WIDTH)
    return 1 << x + STRIDE * y


CERTAIN: dict[str, Callable[[int, int], Field]] = {
    "nuke": nuke,
    "clear_line": clear_line,
    "gravity": gravity,
    "wipe_mana": wipe_mana,
}
"""The spells without chance, in the order of their effect. They come after `switch` and before the rest."""
