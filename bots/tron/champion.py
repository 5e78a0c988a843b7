"""Searches with alpha-beta over Voronoi territory and chambers, and fills its space once it is cut off.

Moves are simultaneous, but alpha-beta needs an order: this bot moves first and the rival replies knowing that
move, which is the safe view. Only the nearest rival moves; any others stand still, but claim territory.

Territory is quick to find and chambers are slow. So a position is first estimated from its territory alone,
and a line whose estimate is far from mattering ends there.

The chambers and the two weights are the ideas of a1k0n, who won the 2010 contest.
"""

from abc import ABC, abstractmethod
from typing import Any

from arena import sdk
from arena.games.tron import Position, best_chain, each_bit, voronoi

PARAMS = {
    "nodes": 1000,  # The work to do in a turn. To estimate one position is 1.
    "depth": 100,  # The most turns to look ahead.
}

# Values are in about thousandths of a cell.
CELL = 55
OPEN_SIDE = 2 * 194  # A side counts for both its cells.
SURE_CELL = 3000  # Once the heads are cut off from each other, a lead can hardly be lost.
DRAW = -5000  # A position that is a little worse than level is still worth playing on.
WIN = 10**12
ESTIMATE_ERROR = 400  # How far off an estimate is taken to be.
SWING_PER_TURN = 1800  # How far a turn of search is taken to move a value.

CHAIN_NODES = 2  # What it costs to find one side's chambers.
VISIT_NODES = 0.25  # What it costs to go through a position's moves.
SMALL_FLOOR = 250  # With more free cells than this everything costs more:
CELLS_PER_NODE = 750  # as much again for each so many, so that the time depends little on the map.
FILL_SHARE = 0.25  # Filling gains little from a deeper search, so it gets this share of the nodes.
MAX_DEPTH = 200  # Within Python's recursion limit.
CLOCK_RESERVE = 0.2  # With this share of the turn's time left the search stops, whatever nodes remain.


class Champion(sdk.Bot):
    def start(self) -> None:
        for name in PARAMS:
            if not isinstance(value := self.params[name], int | float) or value < 1:
                raise ValueError(f"the param {name} cannot be {value!r}. Give a number of 1 or more.")
        self.tree: Node | None = None
        """The present position, if earlier turns have searched it."""
        self.best_from: dict[int, int] = {}
        """By head, the cell that last did best from there. Trying it first prunes the most."""

    def act(self, observation: Any) -> str:
        position = Position(observation, self.seat)
        if self.tree:
            self.tree = self.tree.children.get((number(position.head), number(position.rivals)))
        moves = {cell: move for move, cell in position.safe_moves().items()}
        if len(moves) < 2:
            return next(iter(moves.values()), "N")
        cells = list(moves)
        self.rng.shuffle(cells)
        if not (rival := position.nearest_rival()):
            return moves[Fill(self, position).choose(cells)]
        fight = Fight(self, position, rival)
        # Bystanders do not really stand still, so only a duel's tree holds for the next turn.
        self.tree = None if fight.bystanders else fight.root
        return moves[fight.choose(cells)]


class OutOfBudgetError(Exception):
    """Unwinds a search that may do no more work."""


class Search(ABC):
    """One turn's iterative deepening. Depth 1 is always finished, whatever the budget."""

    def __init__(self, bot: Champion, position: Position, heads: int, nodes: float) -> None:
        self.bot = bot
        self.grid = position.grid
        self.floor = self.grid.flood(heads, position.floor)
        self.nodes_left = nodes / (1 + max(0, self.floor.bit_count() - SMALL_FLOOR) / CELLS_PER_NODE)
        self.reserve_ms = CLOCK_RESERVE * bot.limits["turn_ms"]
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

    def spend(self, nodes: float) -> None:
        self.nodes_left -= nodes
        if self.depth > 1 and (self.nodes_left < 0 or self.bot.time_left_ms() < self.reserve_ms):
            raise OutOfBudgetError


def number(cell: int) -> int:
    """The number of a cell's bit. As a key it is quicker than the bitboard."""
    return cell.bit_length() - 1


class Node:
    """A position of a fight. Heads and moves are cell numbers, and values are from this bot's side."""

    def __init__(self, floor: int, me: int, rival: int, mine: int, theirs: int, rough: int) -> None:
        self.floor, self.me, self.rival = floor, me, rival
        self.mine, self.theirs = mine, theirs
        """The territories."""
        self.rough = rough
        """The value if all territory could be used."""
        self.value: int | None = None
        self.settled = False
        """Whether the fight is over, so that no search would change the value."""
        self.moves: list[int] = []
        self.replies: list[int] = []
        """Both are listed when the position is first searched, and keep their best in front."""
        self.children: dict[tuple[int, int], Node] = {}
        """By move and reply."""


class Fight(Search):
    """Alpha-beta, while a rival can still be reached."""

    def __init__(self, bot: Champion, position: Position, rival: int) -> None:
        super().__init__(bot, position, position.head | position.rivals, bot.params["nodes"])
        self.bystanders = position.rivals ^ rival
        self.draw = -WIN // 2 if self.bystanders else DRAW  # With others left, to crash together is to lose.
        self.best_from = bot.best_from
        self.root = bot.tree or self.survey(self.floor, number(position.head), number(rival))
        if not self.root.moves:
            self.list_moves(self.root)

    def value_of(self, cell: int, alpha: int) -> int:
        beta = self.draw if self.grid.neighbours(self.bystanders, cell) else 2 * WIN
        return self.worst_reply(self.root, number(cell), self.depth - 1, alpha, beta, None)

    def best_move(self, node: Node, value: int, depth: int, alpha: int, beta: int) -> int:
        """What a position of that value is worth with `depth` turns to look ahead."""
        self.spend(VISIT_NODES)
        if not node.moves:
            self.list_moves(node)
        moves, best = node.moves, None
        for move in moves:
            if (outcome := self.worst_reply(node, move, depth - 1, alpha, beta, value)) > alpha:
                alpha, best = outcome, move
                if alpha >= beta:
                    break
        if best is not None:
            self.promote(best, moves, node.me)
        return alpha

    def worst_reply(
        self, node: Node, move: int, depth: int, alpha: int, beta: int, before: int | None
    ) -> int:
        """What a move is worth with `depth` more turns to look ahead. `before` is the node's value, if it counts."""
        children, best = node.children, None
        for reply in node.replies:
            if reply == move:
                outcome = self.draw
            else:
                child = children.get((move, reply))
                if child is None:
                    child = children[move, reply] = self.survey(
                        node.floor ^ 1 << move ^ 1 << reply, move, reply
                    )
                outcome = self.search(child, node, before, depth, alpha, beta)
            if outcome < beta:
                beta, best = outcome, reply
                if beta <= alpha:
                    break
        if best is not None:
            self.promote(best, node.replies, node.rival)
        return beta

    def search(self, node: Node, parent: Node, before: int | None, depth: int, alpha: int, beta: int) -> int:
        """What a position is worth, found as cheaply as `alpha` and `beta` allow."""
        value = node.value
        if value is None:
            if before is not None:
                # One turn seldom changes how much of a territory is of no use.
                estimate = node.rough + before - parent.rough
                if not depth:
                    estimate = (estimate + before) // 2
                margin = ESTIMATE_ERROR + SWING_PER_TURN * depth
                if estimate + margin <= alpha or estimate - margin >= beta:
                    self.met_horizon = True
                    return estimate
            value = node.value = self.judge(node)
        elif node.settled:
            return value
        if depth:
            return self.best_move(node, value, depth, alpha, beta)
        self.met_horizon = True
        # Territory swings from turn to turn, and a search seeks out the swings. The mean is steadier.
        return value if before is None else (value + before) // 2

    def list_moves(self, node: Node) -> None:
        node.moves, node.replies = (
            self.steps_from(node.me, node.floor),
            self.steps_from(node.rival, node.floor),
        )

    def steps_from(self, head: int, floor: int) -> list[int]:
        stride = self.grid.stride
        cells = [
            cell
            for cell in (head - stride, head - 1, head + 1, head + stride)
            if cell >= 0 and floor >> cell & 1
        ]
        if (first := self.best_from.get(head)) in cells:
            self.promote(first, cells, head)
        return cells

    def promote(self, cell: int, cells: list[int], head: int) -> None:
        self.best_from[head] = cell
        if cells[0] != cell:
            cells.remove(cell)
            cells.insert(0, cell)

    def survey(self, floor: int, me: int, rival: int) -> Node:
        """A new position, with its territories, and with its value if the fight is over."""
        self.spend(1)
        mine, theirs = voronoi(self.grid, floor, 1 << me, 1 << rival | self.bystanders)
        rough = self.worth(mine.bit_count(), mine)
        if not self.bystanders:  # With them, to spend moves on hurting one rival would only help the others.
            rough -= self.worth(theirs.bit_count(), theirs)
        node = Node(floor, me, rival, mine, theirs, rough)
        if self.bystanders or not self.grid.neighbours(mine | 1 << me, floor ^ mine):
            node.value = self.final_value(node)
            node.settled = node.value is not None
        return node

    def final_value(self, node: Node) -> int | None:
        """The value if a side has no move, or else of a duel whose heads are cut off from each other."""
        grid, floor, me, rival = self.grid, node.floor, 1 << node.me, 1 << node.rival
        rival_can_move = grid.neighbours(rival, floor)
        decided = WIN + floor.bit_count()  # The more floor is left, the sooner is the end.
        if not grid.neighbours(me, floor):
            return -decided if rival_can_move else self.draw
        if self.bystanders:
            return None if rival_can_move else self.judge(node)
        if not rival_can_move:
            return decided
        self.spend(2 * CHAIN_NODES)
        lead = best_chain(grid, node.mine, me)[0] - best_chain(grid, node.theirs, rival)[0]
        return SURE_CELL * lead or self.draw

    def judge(self, node: Node) -> int:
        """How this bot stands, by the best chain of chambers in each territory."""
        value = self.usable(node.floor, node.mine, 1 << node.me)
        return value if self.bystanders else value - self.usable(node.floor, node.theirs, 1 << node.rival)

    def usable(self, floor: int, territory: int, head: int) -> int:
        self.spend(CHAIN_NODES)
        front = self.grid.neighbours(floor ^ territory, territory)
        return self.worth(*best_chain(self.grid, territory, head, front=front))

    def worth(self, moves: int, cells: int) -> int:
        return CELL * moves + OPEN_SIDE * self.grid.open_sides(cells)


class Fill(Search):
    """Branch and bound for the longest trail, once no rival can be reached. Ties go to hugging walls."""

    def __init__(self, bot: Champion, position: Position) -> None:
        super().__init__(bot, position, position.head, bot.params["nodes"] * FILL_SHARE)
        self.bounds: dict[tuple[int, int], int] = {}

    def choose(self, cells: list[int]) -> int:
        return super().choose(self.walls_first(cells, self.floor))

    def value_of(self, cell: int, alpha: int) -> int:
        return self.longest(self.floor ^ cell, cell, 1, alpha)

    def longest(self, floor: int, head: int, steps: int, alpha: int) -> int:
        if (floor, head) not in self.bounds:
            self.spend(CHAIN_NODES)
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
