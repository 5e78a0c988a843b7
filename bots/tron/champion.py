"""A bot that searches with alpha-beta over Voronoi territory and chambers, and fills its space once cut off.

Moves are simultaneous, but alpha-beta needs an order. This bot moves first and the rival replies knowing that
move, which is the cautious assumption. Only the nearest rival moves. Any others stand still, but claim
territory.

Territory is quick to compute and chambers are slow. So a position is first estimated from its territory
alone, and is searched no further if the estimate is far outside the alpha-beta window.

The chambers and the two weights are the ideas of a1k0n, who won the 2010 contest.
"""

from abc import ABC, abstractmethod
from typing import Any

from arena import sdk
from arena.games.tron import Position, best_chain, each_bit, voronoi

PARAMS = {
    "nodes": 1000,  # The work to do in a turn. Estimating one position costs one node.
    "depth": 100,  # The most turns to look ahead.
}

# Values are in about thousandths of a cell.
CELL = 55
OPEN_SIDE = 2 * 194  # A side between two free cells counts once for each of them.
SURE_CELL = 3000  # Once the heads are cut off from each other, a lead can hardly be lost.
DRAW = -5000  # A position that is a little worse than level is still worth playing on.
WIN = 10**12
ESTIMATE_ERROR = 400  # An estimate is assumed to be off by at most this much.
SWING_PER_TURN = 1800  # One more turn of search is assumed to change a value by at most this much.

CHAIN_NODES = 2  # Finding one side's chambers costs this many nodes.
VISIT_NODES = 0.25  # Going through a position's moves costs this many nodes.
# On a floor of more than `SMALL_FLOOR` free cells, every `CELLS_PER_NODE` further cells add the base cost to
# all work once more. That keeps the time per turn about the same on every map.
SMALL_FLOOR = 250
CELLS_PER_NODE = 750
FILL_SHARE = 0.25  # Filling gains little from a deeper search, so it gets this share of the nodes.
MAX_DEPTH = 200  # This keeps the search within Python's recursion limit.
CLOCK_RESERVE = 0.2  # The search stops when this share of the turn's time is left, even if nodes remain.


class Champion(sdk.Bot):
    def start(self) -> None:
        for name in PARAMS:
            if not isinstance(value := self.params[name], int | float) or value < 1:
                raise ValueError(f"the param {name} cannot be {value!r}. Give a number of 1 or more.")
        self.tree: Node | None = None
        """The node of the present position, if earlier turns have searched it."""
        self.best_from: dict[int, int] = {}
        """For each cell of a head, the move that last did best from there. Trying it first prunes the most."""

    def act(self, observation: Any) -> str:
        position = Position(observation, self.seat)
        if self.tree:
            self.tree = self.tree.children.get((bit_index(position.head), bit_index(position.rivals)))
        moves = {cell: move for move, cell in position.safe_moves().items()}
        if len(moves) < 2:
            return next(iter(moves.values()), "N")
        cells = list(moves)
        self.rng.shuffle(cells)
        if not (rival := position.nearest_rival()):
            return moves[Fill(self, position).choose(cells)]
        fight = Fight(self, position, rival)
        # The search lets other rivals stand still, which they will not do. So only a duel's tree can be reused.
        self.tree = None if fight.other_rivals else fight.root
        return moves[fight.choose(cells)]


class OutOfBudgetError(Exception):
    """This is raised to unwind a search that may do no more work."""


class Search(ABC):
    """One turn's iterative deepening. Depth 1 is always finished, whatever the budget."""

    def __init__(self, bot: Champion, position: Position, heads: int, nodes: float) -> None:
        self.bot = bot
        self.grid = position.grid
        self.floor = self.grid.flood(heads, position.floor)
        self.nodes_left = nodes / (1 + max(0, self.floor.bit_count() - SMALL_FLOOR) / CELLS_PER_NODE)
        self.reserve_ms = CLOCK_RESERVE * bot.limits["turn_ms"]
        self.depth = 1
        self.hit_depth_limit = False
        """Whether a line was cut short by the depth. If none was, a deeper search would find nothing new."""

    @abstractmethod
    def value_of(self, cell: int, alpha: int) -> int:
        """Return the value of entering the cell at the present depth. A value up to `alpha` need not be exact."""

    def choose(self, cells: list[int]) -> int:
        best = cells[0]
        try:
            while self.depth <= min(self.bot.params["depth"], MAX_DEPTH):
                self.hit_depth_limit = False
                best_value = -2 * WIN
                # The best move so far goes first, so an unfinished depth can only replace it with a better one.
                for cell in sorted(cells, key=best.__ne__):
                    if (value := self.value_of(cell, best_value)) > best_value:
                        best, best_value = cell, value
                if not self.hit_depth_limit or abs(best_value) >= WIN:
                    break
                self.depth += 1
        except OutOfBudgetError:
            pass
        return best

    def spend(self, nodes: float) -> None:
        self.nodes_left -= nodes
        if self.depth > 1 and (self.nodes_left < 0 or self.bot.time_left_ms() < self.reserve_ms):
            raise OutOfBudgetError


def bit_index(cell: int) -> int:
    """Return the index of a cell's bit, which is a quicker dictionary key than the bitboard."""
    return cell.bit_length() - 1


class Node:
    """A position in the search. Heads and moves are bit indices, and values are from this bot's side."""

    def __init__(self, floor: int, me: int, rival: int, mine: int, theirs: int, territory_value: int) -> None:
        self.floor, self.me, self.rival = floor, me, rival
        self.mine, self.theirs = mine, theirs
        """The territories of this bot and of the rival."""
        self.territory_value = territory_value
        """The value that the position would have if all territory could be used."""
        self.value: int | None = None
        self.settled = False
        """Whether the fight is over, so that no search would change the value."""
        self.moves: list[int] = []
        self.replies: list[int] = []
        """This bot's moves and the rival's replies. Each is listed when first searched, and keeps its best in front.
        """
        self.children: dict[tuple[int, int], Node] = {}
        """The positions that follow, by move and reply."""


class Fight(Search):
    """The alpha-beta search, which is used while a rival can still be reached."""

    def __init__(self, bot: Champion, position: Position, rival: int) -> None:
        super().__init__(bot, position, position.head | position.rivals, bot.params["nodes"])
        self.other_rivals = position.rivals ^ rival
        # With other rivals left, crashing together is a loss.
        self.draw = -WIN // 2 if self.other_rivals else DRAW
        self.best_from = bot.best_from
        self.root = bot.tree or self.make_node(self.floor, bit_index(position.head), bit_index(rival))
        if not self.root.moves:
            self.list_moves(self.root)

    def value_of(self, cell: int, alpha: int) -> int:
        beta = self.draw if self.grid.neighbours(self.other_rivals, cell) else 2 * WIN
        return self.worst_reply(self.root, bit_index(cell), self.depth - 1, alpha, beta, None)

    def best_move(self, node: Node, value: int, depth: int, alpha: int, beta: int) -> int:
        """Return the value of a position with `depth` turns to look ahead. `value` is its static value."""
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
            self.move_to_front(best, moves, node.me)
        return alpha

    def worst_reply(
        self, node: Node, move: int, depth: int, alpha: int, beta: int, before: int | None
    ) -> int:
        """Return the value of a move against the rival's best reply, with `depth` more turns to look ahead.

        `before` is the node's static value, or None at the root.
        """
        children, best = node.children, None
        for reply in node.replies:
            if reply == move:
                outcome = self.draw
            else:
                child = children.get((move, reply))
                if child is None:
                    child = children[move, reply] = self.make_node(
                        node.floor ^ 1 << move ^ 1 << reply, move, reply
                    )
                outcome = self.search(child, node, before, depth, alpha, beta)
            if outcome < beta:
                beta, best = outcome, reply
                if beta <= alpha:
                    break
        if best is not None:
            self.move_to_front(best, node.replies, node.rival)
        return beta

    def search(self, node: Node, parent: Node, before: int | None, depth: int, alpha: int, beta: int) -> int:
        """Return the value of a position, or only an estimate if that is far outside `alpha` and `beta`."""
        value = node.value
        if value is None:
            if before is not None:
                # One turn seldom changes how much of a territory is unusable, so the parent's correction is reused.
                estimate = node.territory_value + before - parent.territory_value
                if not depth:
                    estimate = (estimate + before) // 2
                margin = ESTIMATE_ERROR + SWING_PER_TURN * depth
                if estimate + margin <= alpha or estimate - margin >= beta:
                    self.hit_depth_limit = True
                    return estimate
            value = node.value = self.evaluate(node)
        elif node.settled:
            return value
        if depth:
            return self.best_move(node, value, depth, alpha, beta)
        self.hit_depth_limit = True
        # Territory swings from turn to turn, and a search exploits the swings. The mean of two turns is steadier.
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
            self.move_to_front(first, cells, head)
        return cells

    def move_to_front(self, cell: int, cells: list[int], head: int) -> None:
        self.best_from[head] = cell
        if cells[0] != cell:
            cells.remove(cell)
            cells.insert(0, cell)

    def make_node(self, floor: int, me: int, rival: int) -> Node:
        """Return a new node with its territories, and with its value if the fight is over."""
        self.spend(1)
        mine, theirs = voronoi(self.grid, floor, 1 << me, 1 << rival | self.other_rivals)
        territory_value = self.worth(mine.bit_count(), mine)
        # With other rivals left, spending moves on hurting one would only help the rest.
        if not self.other_rivals:
            territory_value -= self.worth(theirs.bit_count(), theirs)
        node = Node(floor, me, rival, mine, theirs, territory_value)
        if self.other_rivals or not self.grid.neighbours(mine | 1 << me, floor ^ mine):
            node.value = self.final_value(node)
            node.settled = node.value is not None
        return node

    def final_value(self, node: Node) -> int | None:
        """Return the value if a side has no move or a duel's heads are cut off from each other, and else None."""
        grid, floor, me, rival = self.grid, node.floor, 1 << node.me, 1 << node.rival
        rival_can_move = grid.neighbours(rival, floor)
        decided = WIN + floor.bit_count()  # More floor left means a sooner end, so quick wins are preferred.
        if not grid.neighbours(me, floor):
            return -decided if rival_can_move else self.draw
        if self.other_rivals:
            return None if rival_can_move else self.evaluate(node)
        if not rival_can_move:
            return decided
        self.spend(2 * CHAIN_NODES)
        lead = best_chain(grid, node.mine, me)[0] - best_chain(grid, node.theirs, rival)[0]
        return SURE_CELL * lead or self.draw

    def evaluate(self, node: Node) -> int:
        """Return the static value of a position, from the best chain of chambers in each territory."""
        value = self.usable_value(node.floor, node.mine, 1 << node.me)
        return (
            value
            if self.other_rivals
            else value - self.usable_value(node.floor, node.theirs, 1 << node.rival)
        )

    def usable_value(self, floor: int, territory: int, head: int) -> int:
        self.spend(CHAIN_NODES)
        front = self.grid.neighbours(floor ^ territory, territory)
        return self.worth(*best_chain(self.grid, territory, head, front=front))

    def worth(self, moves: int, cells: int) -> int:
        return CELL * moves + OPEN_SIDE * self.grid.open_sides(cells)


class Fill(Search):
    """A branch-and-bound search for the longest trail, once no rival can be reached. Ties go to hugging walls."""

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
            self.hit_depth_limit = True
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
