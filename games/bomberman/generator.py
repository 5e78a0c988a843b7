"""Generates a world from a seed: each unit gets a pocket of three cells, and blocks are scattered over the rest.

Unlike in Bomberland, an asymmetric world keeps full teams.
"""

from typing import TypeAlias

from arena.games.bomberman.maps import METAL, ORE, WOOD, Entity, Map, Unit
from arena.games.bomberman.options import AGENT_IDS, UNIT_IDS, BombermanOptions
from arena.games.bomberman.tables import STEPS
from arena.games.dice import Dice
from arena.games.interface import GameError

Cell: TypeAlias = tuple[int, int]

_WORLD_DICE = 0
_POCKET = 3
"""The number of free cells that a unit starts with: its own, and a walk of two steps from there."""
_ATTEMPTS = 200
_BLOCK_HP = {METAL: {}, WOOD: {"hp": 1}, ORE: {"hp": 3}}


def generate_map(options: BombermanOptions, seed: int) -> Map:
    """A mirrored world is planned on its left half alone, which keeps the middle column clear."""
    width, height, mirrored = options.map_width, options.map_height, options.symmetrical_map_enabled
    columns = width // 2 if mirrored else width
    count = options.units_per_agent * (1 if mirrored else 2)
    if count * _POCKET > columns * height:
        raise GameError(
            f"a {width} by {height} world has no room for {options.units_per_agent} units a side, each with "
            f"{_POCKET} free cells. Raise map_width or map_height, or lower units_per_agent.",
            option="units_per_agent",
        )
    dice = Dice(seed, _WORLD_DICE)

    def images(cell: Cell) -> list[Cell]:
        if not mirrored:
            return [cell]
        pair = [cell, (width - 1 - cell[0], cell[1])]
        dice.shuffle(pair)
        return pair

    # This list runs up one column and down the next, so that consecutive cells are adjacent.
    snake = [(x, height - 1 - y if x % 2 else y) for x in range(columns) for y in range(height)]
    attempts = (_walk_pockets(snake, count, dice) for _ in range(_ATTEMPTS))
    pockets = next(filter(None, attempts), None) or _pack_pockets(snake, count, dice)
    starts = [image for pocket in pockets for image in images(pocket[0])]
    units = [_new_unit(place, cell, options) for place, cell in enumerate(starts)]

    reserved = {cell for pocket in pockets for cell in pocket}
    free = [cell for cell in snake if cell not in reserved]
    dice.shuffle(free)
    entities: list[Entity] = []
    frequencies = options.steel_block_frequency, options.wood_block_frequency, options.ore_block_frequency
    for (kind, hp), frequency in zip(_BLOCK_HP.items(), frequencies, strict=True):
        blocks = int(width * height * frequency + 0.5)
        for _ in range(min((blocks + 1) // 2 if mirrored else blocks, len(free))):
            entities += ({"created": 0, "x": x, "y": y, "type": kind, **hp} for x, y in images(free.pop()))
    return Map(width, height, units, entities)


def _walk_pockets(cells: list[Cell], count: int, dice: Dice) -> list[list[Cell]] | None:
    """Make the pockets by random walks that do not meet. Return None if a walk gets stuck."""
    free = dict.fromkeys(cells)
    pockets = []
    for _ in range(count):
        choices, pocket = list(free), []
        for _ in range(_POCKET):
            if not choices:
                return None
            x, y = cell = dice.choice(choices)
            del free[cell]
            pocket.append(cell)
            choices = [(x + dx, y + dy) for dx, dy in STEPS.values() if (x + dx, y + dy) in free]
        pockets.append(pocket)
    return pockets


def _pack_pockets(snake: list[Cell], count: int, dice: Dice) -> list[list[Cell]]:
    """Make the pockets from consecutive cells of `snake`. This works on boards too crowded for random walks."""
    lengths = [_POCKET] * count + [1] * (len(snake) - _POCKET * count)
    dice.shuffle(lengths)
    cells = iter(snake)
    pieces = [[next(cells) for _ in range(length)] for length in lengths]
    pockets = [piece[:: dice.choice((1, -1))] for piece in pieces if len(piece) == _POCKET]
    dice.shuffle(pockets)
    return pockets


def _new_unit(place: int, cell: Cell, options: BombermanOptions) -> Unit:
    return {
        "coordinates": list(cell),
        "hp": options.initial_hp,
        "inventory": {"bombs": options.initial_ammunition},
        "blast_diameter": options.initial_blast_diameter,
        "unit_id": UNIT_IDS[place],
        "agent_id": AGENT_IDS[place % 2],
        "invulnerable": 0,
        "stunned": 0,
    }
