"""Searches with alpha-beta over Voronoi territory and chambers, and fills its space once it is cut off.

Moves are simultaneous, but alpha-beta needs an order: one side leads, and the other follows knowing that
move. This bot leads in the present turn, which is the safe view. After that the lead alternates, so that
neither side gains by it. Only the nearest rival moves; any others stand still, but claim territory.

The chambers and the two weights are the ideas of a1k0n, who won the 2010 contest.
"""

from abc import ABC, abstractmethod
from typing import Any

from arena import sdk
from arena.games.tron import Position, best_chain, each_bit, voronoi

PARAMS = {
    "nodes": 300,  # The positions to judge in a turn.
    "depth": 100,  # The most turns to look ahead.
}

# Values are in about thousandths of a cell.
CELL = 55
OPEN_SIDE = 194
SURE_CELL = 3000  # Once the heads are cut off from each other, a lead can hardly be lost.
DRAW = -5000  # A position that is a little worse than level is still worth playing on.
WIN = 10**12

CELLS_PER_NODE = 250  # Judging takes time in step with the floor, so a position with more counts as several.
FILL_SHARE = 0.25  # Filling gains little from a deeper search, so it gets this share of the nodes.
MAX_DEPTH = 200  # Well within Python's recursion limit.
CLOCK_RESERVE = 0.2  # With this share of the turn's time left the search stops, whatever nodes remain.


class Champion(sdk.Bot):
    def start(self) -> None:
        for name in PARAMS:
            if not isinstance(value := self.params[name], int | float) or value < 1:
                raise ValueError(f"the param {name} cannot be {value!r}. Give a number of 1 or more.")

    def act(self, observation: Any) -> str:
        position = Position(observation, self.seat)
        moves = {cell: move for move, cell in position.safe_moves().items()}
        if len(moves) < 2:
            return next(iter(moves.values()), "N")
        cells = list(moves)
        self.rng.shuffle(cells)
        rival = position.nearest_rival()
        search = Fight(self, position, rival) if rival else Fill(self, position)
        return moves[search.choose(cells)]


class OutOfBudgetError(Exception):
    """Unwinds a search that may judge no more positions."""


class Search(ABC):
    """One turn's iterative deepening. Depth 1 is always finished, whatever the budget."""

    def __init__(self, bot: sdk.Bot, position: Position, heads: int, nodes: float) -> None:
        self.bot = bot
        self.grid = position.grid
        self.floor = self.grid.flood(heads, position.floor)
        self.positions_left = nodes / max(1, self.floor.bit_count() / CELLS_PER_NODE)
        self.depth = 1
        self.met_horizon = False
        """Whether a line was cut short by the depth. If none was, a deeper search would find nothing new."""

    @abstractmethod
    def value_of(self, cell: int, alpha: int) -> int:
        """What entering the cell is worth at the present depth, or anything up to `alpha` if it is no more."""

    def choose(self, cells: list[int]) -> int:
        best = cells[0]
        try:
            while self.depth <= min(self.bot.params["depth"], MAX_DEPTH):
                self.met_horizon = False
                best_value = -2 * WIN
                # The best so far goes first, so a depth left unfinished changes the choice only for a better.
                for cell in sorted(cells, key=best.__ne__):
                    if (value := self.value_of(cell, best_value)) > best_value:
                        best, best_value = cell, value
                if not self.met_horizon or abs(best_value) >= WIN:
                    break
                self.depth += 1
        except OutOfBudgetError:
            pass
        return best

    def spend_node(self) -> None:
        self.positions_left -= 1
        short_of_time = self.bot.time_left_ms() < CLOCK_RESERVE * self.bot.limits["turn_ms"]
        if self.depth > 1 and (self.positions_left < 0 or short_of_time):
            raise OutOfBudgetError


class Fight(Search):
    """Alpha-beta, while a rival can still be reached.

    In `lead` and `follow`, `head` is the one to move and values are from its side: `sign` is 1 for this
    bot and -1 for the rival. `before` is how this bot stood a turn earlier, if that is to count.
    """

    def __init__(self, bot: sdk.Bot, position: Position, rival: int) -> None:
        super().__init__(bot, position, position.head | position.rivals, bot.params["nodes"])
        self.rival = rival
        self.bystanders = position.rivals ^ rival
        self.draw = -WIN // 2 if self.bystanders else DRAW  # With others left, to crash together is to lose.
        self.best_from: dict[int, int] = {}
        """By head, the cell that last did best from there. Trying it first prunes the most."""
        self.judged: dict[tuple[int, int, int], tuple[int, bool]] = {}

    def value_of(self, cell: int, alpha: int) -> int:
        beta = self.draw if self.grid.neighbours(self.bystanders, cell) else 2 * WIN
        return -self.follow(self.floor, self.rival, cell, -1, self.depth, -beta, -alpha, None)

    def lead(
        self,
        floor: int,
        head: int,
        other: int,
        sign: int,
        depth: int,
        alpha: int,
        beta: int,
        before: int | None,
    ) -> int:
        me, rival = (head, other) if sign > 0 else (other, head)
        rival_can_move = self.grid.neighbours(rival, floor)
        if not self.grid.neighbours(me, floor):
            return sign * (-WIN - depth if rival_can_move else self.draw)
        if not rival_can_move and not self.bystanders:
            return sign * (WIN + depth)
        if (floor, me, rival) not in self.judged:
            self.judged[floor, me, rival] = self.judge(floor, me, rival)
        now, settled = self.judged[floor, me, rival]
        if settled or not rival_can_move:
            return sign * now
        if depth == 0:
            self.met_horizon = True
            # Territory swings from turn to turn, and a search seeks out the swings. The mean is steadier.
            return sign * (now if before is None else (now + before) // 2)
        for cell in self.steps_from(head, floor):
            if (value := -self.follow(floor, other, cell, -sign, depth, -beta, -alpha, now)) > alpha:
                alpha, self.best_from[head] = value, cell
                if alpha >= beta:
                    break
        return alpha

    def follow(
        self,
        floor: int,
        head: int,
        other: int,
        sign: int,
        depth: int,
        alpha: int,
        beta: int,
        before: int | None,
    ) -> int:
        """The leader has chosen `other`. It is still part of `floor`, because `head` may choose it too."""
        for cell in self.steps_from(head, floor):
            if alpha >= beta:
                break
            if cell == other:
                value = sign * self.draw
            else:
                value = self.lead(floor ^ cell ^ other, cell, other, sign, depth - 1, alpha, beta, before)
            if value > alpha:
                alpha, self.best_from[head] = value, cell
        return alpha

    def steps_from(self, head: int, floor: int) -> list[int]:
        cells = self.grid.neighbours(head, floor)
        first = self.best_from.get(head, 0) & cells
        return [first, *each_bit(cells ^ first)] if first else [*each_bit(cells)]

    def judge(self, floor: int, me: int, rival: int) -> tuple[int, bool]:
        """How this bot stands, and whether that is settled, with the heads cut off from each other."""
        self.spend_node()
        grid = self.grid
        mine, theirs = voronoi(grid, floor, me, rival | self.bystanders)
        front = grid.neighbours(floor ^ mine, mine | me) | grid.neighbours(floor ^ theirs, theirs | rival)
        my_moves, my_cells = best_chain(grid, mine, me, front=front)
        if self.bystanders:  # To spend moves on hurting one rival would only help the others.
            return self.worth(my_moves, my_cells), False
        their_moves, their_cells = best_chain(grid, theirs, rival, front=front)
        if not front:
            return SURE_CELL * (my_moves - their_moves) or self.draw, True
        return self.worth(my_moves, my_cells) - self.worth(their_moves, their_cells), False

    def worth(self, moves: int, cells: int) -> int:
        return CELL * moves + 2 * OPEN_SIDE * self.grid.open_sides(cells)  # A side counts for both its cells.


class Fill(Search):
    """Branch and bound for the longest trail, once no rival can be reached. Ties go to hugging walls."""

    def __init__(self, bot: sdk.Bot, position: Position) -> None:
        super().__init__(bot, position, position.head, bot.params["nodes"] * FILL_SHARE)
        self.bounds: dict[tuple[int, int], int] = {}

    def choose(self, cells: list[int]) -> int:
        return super().choose(self.walls_first(cells, self.floor))

    def value_of(self, cell: int, alpha: int) -> int:
        return self.longest(self.floor ^ cell, cell, 1, alpha)

    def longest(self, floor: int, head: int, steps: int, alpha: int) -> int:
        if (floor, head) not in self.bounds:
            self.spend_node()
            self.bounds[floor, head] = best_chain(self.grid, floor, head)[0]
        bound = steps + self.bounds[floor, head]
        if bound <= alpha or bound == steps:
            return max(alpha, bound)
        if steps == self.depth:
            self.met_horizon = True
            return bound
        for cell in self.walls_first([*each_bit(self.grid.neighbours(head, floor))], floor):
            alpha = self.longest(floor ^ cell, cell, steps + 1, alpha)
            if alpha >= bound:
                break
        return alpha

    def walls_first(self, cells: list[int], floor: int) -> list[int]:
        return sorted(cells, key=lambda cell: self.grid.neighbours(cell, floor).bit_count())


if __name__ == "__main__":
    sdk.run(Champion, params=PARAMS)
