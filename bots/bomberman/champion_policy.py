"""The quick rules by which every unit plays in the champion's endgame rollouts. They read the engine's `World`."""

from typing import Any

from arena.games.bomberman import tables
from arena.games.bomberman.danger import fire_ticks
from arena.games.bomberman.maps import BLAST
from arena.games.bomberman.packets import Orders, can_act
from arena.games.bomberman.world import World

Plan = dict[str, list[str]]
"""The scripts of some units. A script has an entry for each coming tick: a move, `STAY` or `PLACE`."""
STAY, PLACE = "stay", "bomb"

EXPOSED = 40  # A cell that a bomb or a blast covers is as bad as one that the fire takes this much sooner.


class RolloutPolicy:
    """A unit hits an enemy if it can, or else follows its script, or else steps to the cell that lasts longest."""

    def __init__(self, state: Any, armed_ticks: int) -> None:
        width, height = state["world"]["width"], state["world"]["height"]
        self.fire_tick = {x + y * width: tick for (x, y), tick in fire_ticks(state).items()}
        self.neighbours = tables.neighbours(width, height)
        self._rays = tables.rays(width, height)
        self._armed_ticks = armed_ticks

    def orders(self, world: World, bombs: list[int], plan: Plan, ahead: int) -> Orders:
        """Return both sides' orders for the next tick, which is `ahead` ticks into the plan.

        `bombs` lists the cells that hold a bomb.
        """
        entities, tick = world.entities, world.tick + 1
        exposure: dict[int, int] = {}
        triggers = {}
        for cell in bombs:
            bomb = entities[cell]
            struck = self._struck(world, cell, bomb["blast_diameter"]) | {cell: 2 * EXPOSED}
            exposure |= struck
            if tick - bomb["created"] > self._armed_ticks and _hurts_only_enemy(
                world, struck, bomb["agent_id"]
            ):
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
            # A bomb placed in flames explodes at once, and does no further harm to a unit that they hit anyway.
            alight = self.fire_tick[cell] <= tick or (cell in entities and entities[cell]["type"] == BLAST)
            if alight and _hurts_only_enemy(
                world, self._struck(world, cell, unit["blast_diameter"]), agent_id
            ):
                action = PLACE
            elif name in plan and ahead < len(plan[name]):
                action = plan[name][ahead]
            else:
                action = self._step(world, cell, agent_id, exposure, claimed)
            if action == PLACE:
                placed.append(name)
            elif action != STAY:
                moves.append((name, action))
        return placed, detonations, moves

    def _step(
        self, world: World, cell: int, agent_id: str, exposure: dict[int, int], claimed: list[tuple[int, str]]
    ) -> str:
        """Return `STAY`, or the move to the best neighbour that no friend has `claimed`, and claim it."""
        entities, fire_tick = world.entities, self.fire_tick
        action, target, most = STAY, cell, fire_tick[cell] - exposure.get(cell, 0)
        if cell in entities and "expires" in entities[cell] and entities[cell]["type"] == BLAST:
            most -= EXPOSED
        for move, to in self.neighbours[cell].items():
            if fire_tick[to] > most and world.is_open(to) and (to, agent_id) not in claimed:
                worth = fire_tick[to] - exposure.get(to, 0)
                if to in entities and "expires" in entities[to] and entities[to]["type"] == BLAST:
                    worth -= EXPOSED
                if worth > most:
                    action, target, most = move, to, worth
        if target != cell:
            claimed.append((target, agent_id))
        return action

    def _struck(self, world: World, centre: int, diameter: int) -> dict[int, int]:
        """Return the cells that a bomb's rays cover, each with the penalty `EXPOSED`."""
        entities, struck = world.entities, {}
        for ray in self._rays[centre]:
            for cell in ray[: diameter // 2]:
                struck[cell] = EXPOSED
                if cell in entities and entities[cell]["type"] != BLAST:
                    break
        return struck


def _hurts_only_enemy(world: World, struck: dict[int, int], agent_id: str) -> bool:
    """Return whether a blast in the next tick costs the enemy a hit point, and costs this agent none."""
    hurts_enemy = False
    for cell, name in world.unit_at.items():
        if cell in struck and (unit := world.units[name])["hp"] > 0 and unit["invulnerable"] <= world.tick:
            if unit["agent_id"] == agent_id:
                return False
            hurts_enemy = True
    return hurts_enemy
