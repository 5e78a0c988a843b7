"""How the champion imagines any unit to play in the endgame: quick rules that read the engine's own `World`."""

from typing import Any

from arena.games.bomberman import tables
from arena.games.bomberman.danger import fire_ticks
from arena.games.bomberman.maps import BLAST
from arena.games.bomberman.packets import Orders, can_act
from arena.games.bomberman.world import World

Plan = dict[str, list[str]]
"""For some units a script, with a word for each coming tick: a move, `STAY` or `PLACE`."""
STAY, PLACE = "stay", "bomb"

EXPOSED = 40  # A cell that a bomb or a blast covers is as bad as one that the fire takes this much sooner.


class Habits:
    """A unit hits an enemy if it can, or else follows its script, or else steps to the cell that lasts longest."""

    def __init__(self, state: Any, armed_ticks: int) -> None:
        width, height = state["world"]["width"], state["world"]["height"]
        self.fire_tick = {x + y * width: tick for (x, y), tick in fire_ticks(state).items()}
        self.neighbours = tables.neighbours(width, height)
        self._rays = tables.rays(width, height)
        self._armed_ticks = armed_ticks

    def orders(self, world: World, bombs: list[int], plan: Plan, ahead: int) -> Orders:
        """Both sides' orders for the next tick, which is `ahead` ticks into the plan. `bombs` are their cells."""
        entities, tick = world.entities, world.tick + 1
        exposure: dict[int, int] = {}
        triggers = {}
        for cell in bombs:
            bomb = entities[cell]
            struck = self._struck(world, cell, bomb["blast_diameter"]) | {cell: 2 * EXPOSED}
            exposure |= struck
            if tick - bomb["created"] > self._armed_ticks and _pays(world, struck, bomb["agent_id"]):
                triggers[bomb["unit_id"]] = cell

        placed, detonations, moves = [], [], []
        claimed: list[tuple[int, str]] = []
        for name, unit in world.units.items():
            if not can_act(unit, world.tick):
                continue
            if name in triggers:
                detonations.append((name, float(triggers[name])))
                continue
            cell, agent_id = world.cell_of[name], unit["agent_id"]
            # A bomb placed in flames explodes at once, and costs nothing to a unit that they hit anyway.
            alight = self.fire_tick[cell] <= tick or (cell in entities and entities[cell]["type"] == BLAST)
            if alight and _pays(world, self._struck(world, cell, unit["blast_diameter"]), agent_id):
                word = PLACE
            elif name in plan and ahead < len(plan[name]):
                word = plan[name][ahead]
            else:
                word = self._step(world, cell, agent_id, exposure, claimed)
            if word == PLACE:
                placed.append(name)
            elif word != STAY:
                moves.append((name, word))
        return placed, detonations, moves

    def _step(
        self, world: World, cell: int, agent_id: str, exposure: dict[int, int], claimed: list[tuple[int, str]]
    ) -> str:
        """The move to the best neighbour that no friend has `claimed`, or `STAY`. It adds its own claim."""
        entities, fire_tick = world.entities, self.fire_tick
        word, target, most = STAY, cell, fire_tick[cell] - exposure.get(cell, 0)
        if cell in entities and "expires" in entities[cell] and entities[cell]["type"] == BLAST:
            most -= EXPOSED
        for move, to in self.neighbours[cell].items():
            if fire_tick[to] > most and world.is_open(to) and (to, agent_id) not in claimed:
                worth = fire_tick[to] - exposure.get(to, 0)
                if to in entities and "expires" in entities[to] and entities[to]["type"] == BLAST:
                    worth -= EXPOSED
                if worth > most:
                    word, target, most = move, to, worth
        if target != cell:
            claimed.append((target, agent_id))
        return word

    def _struck(self, world: World, centre: int, diameter: int) -> dict[int, int]:
        """The cells of a bomb's rays, each as `EXPOSED`."""
        entities, struck = world.entities, {}
        for ray in self._rays[centre]:
            for cell in ray[: diameter // 2]:
                struck[cell] = EXPOSED
                if cell in entities and entities[cell]["type"] != BLAST:
                    break
        return struck


def _pays(world: World, struck: dict[int, int], agent_id: str) -> bool:
    """Whether a blast in the next tick costs the enemy a hit point, and the agent none."""
    pays = False
    for cell, name in world.unit_at.items():
        if cell in struck and (unit := world.units[name])["hp"] > 0 and unit["invulnerable"] <= world.tick:
            if unit["agent_id"] == agent_id:
                return False
            pays = True
    return pays
