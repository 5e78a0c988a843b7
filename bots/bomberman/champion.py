"""A bot that holds the last cell to burn, while its other units trap enemies and detonate bombs under them.

It is `bomber` with three additions. It expects an enemy bomb to go off as soon as it is armed. It detonates
its own bombs, which digs several times as fast as waiting for the fuse. And it tries out bombs on the cells
near each unit, to find one that an enemy cannot escape before it is armed. Shortly before the last cell
burns, the search in `champion_endgame` takes over, unless waiting wins.
"""

from itertools import islice
from typing import Any

from arena import sdk
from arena.bots.bomberman.bomber import PICKUP_STEPS, Bomber, Packet
from arena.bots.bomberman.champion_endgame import Endgame
from arena.bots.bomberman.position import Board, Hazard, Unit, each_cell

PARAMS = {"nodes": 1000}  # The work to do in a turn of the endgame. A node is one simulated tick of one unit.

NODES_PER_TRAP = 40  # Before the endgame, trying out one bomb position costs this many nodes.
TRAP_STEPS = 6  # A unit walks at most this far to set a trap, since the enemy will have moved by then.
RETREAT_TICKS = 100  # A hunting unit heads for the middle this many ticks before the fire reaches its cell.
ENDGAME_TICKS = 40  # The search begins this many ticks before the last cell burns, when few cells are left.


class Champion(Bomber):
    def start(self) -> None:
        nodes = self.params["nodes"]
        if isinstance(nodes, bool) or not isinstance(nodes, int | float) or not nodes >= 1:
            raise ValueError(f"the param nodes cannot be {nodes!r}. Give a number of 1 or more.")
        self.worst_case: tuple[Hazard, Hazard] | None = None
        self.endgame: Endgame | None = None

    def act(self, observation: Any) -> list[Packet]:
        board = self.board = self.board or Board(observation, self.setup["settings"])
        ticks_left = board.fire_tick(board.last_cell) - observation["tick"]
        # The search assumes the enemy's best play, so it would take risks even when standing still wins.
        if ticks_left >= ENDGAME_TICKS or self.wins_by_waiting(observation, board):
            self.endgame = None
            return super().act(observation)
        self.endgame = self.endgame or Endgame(observation, self.setup, self.rng)
        return self.endgame.packets(observation, self.params["nodes"])

    def wins_by_waiting(self, state: Any, board: Board) -> bool:
        """Return whether one of our units holds the last cell, and no enemy has more hit points."""
        ours: list[Any] = []
        theirs: list[Any] = []
        for unit in state["unit_state"].values():
            (ours if unit["agent_id"] == self.setup["agent_id"] else theirs).append(unit)
        most = max(unit["hp"] for unit in theirs)
        return any(
            unit["hp"] >= most and board.cell(*unit["coordinates"]) == board.last_cell for unit in ours
        )

    def able_units(self) -> list[Unit]:
        """Choose the keeper, whose job is to hold the last cell, and list the units that can act.

        The keeper comes first, so that it has the first claim on cells and bombs.
        """
        view = self.view
        if not view.friends:
            return []
        self.keeper = min(view.friends, key=lambda unit: (-unit.hp * 10 + view.dig_cost(unit.cell), unit.id))
        units = sorted(super().able_units(), key=lambda unit: unit is not self.keeper)
        self.traps_each = self.params["nodes"] / NODES_PER_TRAP / max(1, len(units))
        return units

    def command(self, unit: Unit) -> Packet | None:
        view, board = self.view, self.view.board
        if packet := self.detonate(unit) or self.strike_from_flames(unit):
            return packet
        ticks_left = board.fire_tick(board.last_cell) - view.tick
        if unit.cell == board.last_cell and ticks_left < ENDGAME_TICKS and self.outlasts_a_hit(unit):
            return None
        may_hunt = unit is not self.keeper or (unit.cell != board.last_cell and ticks_left > RETREAT_TICKS)
        if may_hunt and (packet := self.trap(unit)):
            return packet
        if unit is self.keeper:
            return self.hold_last_cell(unit)
        if pickup := self.nearest(unit, view.pickups, PICKUP_STEPS):
            return self.walk(unit, pickup)
        if board.fire_tick(unit.cell) > view.tick + RETREAT_TICKS:
            lasting = ~board.burnt_by(view.tick + RETREAT_TICKS)
            if beside := self.nearest(unit, board.around(sum(e.cell for e in view.enemies)) & lasting):
                return self.walk(unit, beside)
        return self.go_inward(unit)

    def hold_last_cell(self, unit: Unit) -> Packet | None:
        """Hold the last cell, or bomb an enemy off it."""
        view, last_cell = self.view, self.view.board.last_cell
        if unit.cell == last_cell:
            return self.walk(unit, last_cell)
        if any(enemy.cell == last_cell for enemy in view.enemies):
            in_range = view.rays(unit.cell, unit.diameter) & last_cell & ~view.hazard.later[1]
            if in_range and view.may_bomb(unit) and self.is_safe_to_bomb(unit):
                return view.place_bomb(unit)
        return self.go_inward(unit)

    def outlasts_a_hit(self, unit: Unit) -> bool:
        return all(unit.hp > enemy.hp for enemy in self.view.enemies)

    def chained_blast(self, cell: int, diameter: int) -> int:
        """Return the cells that a bomb's blast covers, with those of the bombs that it sets off."""
        view = self.view
        struck, spent = view.rays(cell, diameter), cell
        while fresh := struck & sum(view.bombs) & ~spent:
            spent |= fresh
            for other in each_cell(fresh):
                struck |= view.board.rays(other, view.bombs[other]["blast_diameter"], view.obstacles & ~spent)
        return struck

    def ticks_to_arm(self, created: int) -> int:
        """Return how many ticks must pass, after this one, before a bomb can be detonated."""
        return int(created + self.view.board.settings["bomb_armed_ticks"] - self.view.tick)

    def hazard(self) -> Hazard:
        view = self.view
        if self.worst_case is None or self.worst_case[0] is not view.hazard:
            worst_case = view.hazard
            for cell, bomb in view.bombs.items():
                if bomb["agent_id"] != view.agent_id:
                    struck = self.chained_blast(cell, bomb["blast_diameter"])
                    worst_case = worst_case.plus(struck, self.ticks_to_arm(bomb["created"]))
            self.worst_case = (view.hazard, worst_case)
        return self.worst_case[1]

    def safety(self, unit: Unit, cell: int) -> tuple[int, ...]:
        floor = self.view.floor | unit.cell & ~self.view.obstacles
        return (*super().safety(unit, cell), self.hazard().survival(cell, floor))

    def detonate(self, unit: Unit) -> Packet | None:
        """Detonate a bomb that spares all friendly units, if it hits an enemy or is not worth keeping as a mine."""
        view, board = self.view, self.view.board
        for cell, bomb in view.bombs.items():
            if bomb["unit_id"] != unit.id or self.ticks_to_arm(bomb["created"]) > 0:
                continue
            struck = self.chained_blast(cell, bomb["blast_diameter"])
            if any(friend.cell & struck for friend in view.friends):
                continue
            targets = [enemy for enemy in view.enemies if enemy.cell & struck]
            if not any(not enemy.shielded for enemy in targets):
                enemy_near = any(enemy.cell & board.around(struck) for enemy in view.enemies)
                if (enemy_near and not struck & board.last_cell) or unit.cell & self.hazard().later[1]:
                    continue
            blast_ticks = board.settings["blast_duration_ticks"]
            burning = view.hazard.burning
            view.hazard = Hazard(board, [c | struck for c in burning[:blast_ticks]] + burning[blast_ticks:])
            return {"type": "detonate", "coordinates": [bomb["x"], bomb["y"]], "unit_id": unit.id}
        return None

    def strike_from_flames(self, unit: Unit) -> Packet | None:
        """Let a unit that cannot escape the fire hit an enemy.

        A bomb placed in flames explodes at once, and does no further harm to a unit that they have just hit.
        """
        view = self.view
        if not unit.cell & view.flames & view.hazard.burning[0] or not view.may_bomb(unit):
            return None
        doomed = (
            unit.cell & view.board.burnt_by(view.tick)
            and not view.board.around(unit.cell) & self.crossable_cells()
        )
        struck = self.chained_blast(unit.cell, unit.diameter)
        if not doomed or any(friend.cell & struck for friend in view.friends if friend is not unit):
            return None
        if any(enemy.cell & struck and not enemy.shielded for enemy in view.enemies):
            return {"type": "bomb", "unit_id": unit.id}
        return None

    def trap(self, unit: Unit) -> Packet | None:
        """Place a bomb whose blast an enemy cannot leave in time, or walk to a cell for such a bomb."""
        view, board = self.view, self.view.board
        if not view.may_bomb(unit):
            return None
        arming = self.ticks_to_arm(view.tick + 1)
        in_line = 0
        for enemy in view.enemies:
            in_line |= view.rays(enemy.cell, unit.diameter)
        in_line &= ~self.hazard().later[1]
        tried = 0
        for steps, ring in enumerate(islice(board.rings(unit.cell, self.crossable_cells()), TRAP_STEPS + 1)):
            for spot in each_cell(ring & in_line):
                if (tried := tried + 1) > max(1, self.traps_each):
                    return None
                struck = self.chained_blast(spot, unit.diameter)
                hits_keeper = unit is not self.keeper and struck & self.keeper.cell
                if hits_keeper or not self.has_shelter(unit, spot):
                    continue
                if any(self.is_caught(enemy, spot, struck, steps, arming) for enemy in view.enemies):
                    if spot != unit.cell:
                        return self.walk(unit, spot)
                    if self.is_safe_to_bomb(unit):
                        return view.place_bomb(unit)
        return None

    def is_caught(self, enemy: Unit, spot: int, struck: int, steps: int, arming: int) -> bool:
        """Return whether the enemy is still in `struck` when a bomb, placed after a walk of `steps`, is armed."""
        view = self.view
        moves = max(0, arming - max(0, enemy.frozen - steps))
        floor = view.floor & ~spot & ~view.board.burnt_by(view.tick + steps + arming)
        return not any(ring & ~struck for ring in islice(view.board.rings(enemy.cell, floor), moves + 1))


if __name__ == "__main__":
    sdk.run(Champion, params=PARAMS)
