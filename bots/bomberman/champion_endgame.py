"""The champion's endgame search. It simulates plans in the engine, and keeps the one that best outlives the enemy.

Each rollout gives one unit a new script. The best plan is carried over to the next turn, so the search goes
on for as long as the endgame lasts.
"""

from math import inf
from random import Random
from typing import Any

from arena.bots.bomberman.champion_policy import PLACE, STAY, Plan, RolloutPolicy
from arena.bots.budget import Budget
from arena.games.bomberman.maps import BOMB, Map
from arena.games.bomberman.options import BombermanOptions
from arena.games.bomberman.packets import Orders
from arena.games.bomberman.world import World
from arena.games.dice import Dice

HORIZON = 12  # A rollout lasts this many ticks.
HIT_POINT_VALUE = 2  # A lead of one hit point is worth as much as outliving the enemy by this many ticks.
ENTITIES_PER_NODE = 30  # Copying this many entities costs about as much as one unit's tick.
WAITS = (0, 0, 0, 0, 1, 2, 3, 5)
LONGEST_WALK = 3
ENDINGS = ([PLACE], [STAY] * 2, [STAY] * 8, [STAY] * HORIZON)
NO_PICKUPS = {"object_destruction_item_drop_probability": 0, "entity_spawn_probability_per_tick": 0}


class Endgame:
    def __init__(self, state: Any, setup: Any, rng: Random, budget: Budget) -> None:
        self.agent_id, self.team, self.rng, self.budget = setup["agent_id"], setup["unit_ids"], rng, budget
        self.options = BombermanOptions(**setup["settings"] | NO_PICKUPS)
        self.policy = RolloutPolicy(state, self.options.bomb_armed_ticks)
        self.plan: Plan = {}
        self.spent = 0
        """The nodes spent in this turn. A node is one tick of one unit."""

    def packets(self, state: Any) -> list[dict[str, Any]]:
        size, units = state["world"], list(state["unit_state"].values())
        world = World(Map(size["width"], size["height"], units, state["entities"]), self.options, Dice())
        world.tick = state["tick"]
        bombs = [cell for cell, entity in world.entities.items() if entity["type"] == BOMB]
        living = [name for name in self.team if world.units[name]["hp"] > 0]

        self.spent = 0
        self.plan = {name: script[1:] for name, script in self.plan.items()}
        best = self._rollout(world, bombs, self.plan)
        while living and self.spent < self.budget.nodes and not self.budget.out_of_time():
            name = self.rng.choice(living)
            script = self._new_script(world, name)
            trial = self.plan | {name: script}
            value = self._rollout(world, bombs, trial)
            if value > best or (value == best > -inf and not script):
                best, self.plan = value, trial
        orders = self.policy.orders(world, bombs, self.plan, 0)
        return [packet for packet in _as_packets(orders, world.width) if packet["unit_id"] in self.team]

    def _new_script(self, world: World, name: str) -> list[str]:
        """Return a random script: a wait, a short walk, and then a bomb or another wait.

        Sometimes the script is empty, which tests whether the unit does better without its old one.
        """
        rng = self.rng
        if self.plan.get(name) and rng.random() < 0.2:
            return []
        script, path = [STAY] * rng.choice(WAITS), [world.cell_of[name]]
        for _ in range(rng.randint(0, LONGEST_WALK)):
            around = self.policy.neighbours[path[-1]]
            if moves := [move for move, to in around.items() if to not in path and world.is_open(to)]:
                script.append(rng.choice(moves))
                path.append(around[script[-1]])
        return script + rng.choice(ENDINGS)

    def _rollout(self, start: World, bombs: list[int], plan: Plan) -> float:
        """Return the plan's value, or the worst value if the time runs out."""
        world = start.clone()
        entities = world.entities
        for ahead in range(HORIZON):
            if self.budget.out_of_time():
                return -inf
            placed, _, _ = orders = self.policy.orders(world, bombs, plan, ahead)
            if placed:
                bombs = bombs + [cell for name in placed if (cell := world.cell_of[name]) not in bombs]
            world.advance(orders)
            if world.decided:
                break
            if bombs:
                bombs = [cell for cell in bombs if cell in entities and entities[cell]["type"] == BOMB]
        self.spent += (world.tick - start.tick) * len(world.units) + len(entities) // ENTITIES_PER_NODE
        return self._value(world)

    def _value(self, world: World) -> int:
        """Return by how long our last unit would outlive theirs if all stood still, plus our lead in hp."""
        between_hits = self.options.invulnerability_ticks + 1
        our_end = their_end = world.tick
        lead = 0
        for name, unit in world.units.items():
            if unit["hp"] > 0:
                fire = self.policy.fire_tick[world.cell_of[name]]
                end = max(fire, unit["invulnerable"] + 1, world.tick + 1) + between_hits * (unit["hp"] - 1)
                if unit["agent_id"] == self.agent_id:
                    our_end, lead = max(our_end, end), lead + unit["hp"]
                else:
                    their_end, lead = max(their_end, end), lead - unit["hp"]
        return our_end - their_end + HIT_POINT_VALUE * lead


def _as_packets(orders: Orders, width: int) -> list[dict[str, Any]]:
    placed, detonations, moves = orders
    packets: list[dict[str, Any]] = [{"type": "bomb", "unit_id": name} for name in placed]
    for name, cell in detonations:
        y, x = divmod(int(cell), width)
        packets.append({"type": "detonate", "coordinates": [x, y], "unit_id": name})
    return packets + [{"type": "move", "move": move, "unit_id": name} for name, move in moves]
