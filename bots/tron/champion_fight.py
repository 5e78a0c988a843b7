"""The champion's alpha-beta search, which is used while a rival can still be reached.

Moves are simultaneous, but alpha-beta needs an order. This bot moves first and the rival replies knowing that
move, which is the cautious assumption. Only the nearest rival moves. Any others stand still, but claim
territory.

The search is selective. It gives less depth to all but the first move, and more to forced moves, and it leaves
a position whose static value is far outside the window. Values are from this bot's side, in thousandths of the
log-odds of winning. Heads and moves are bit indices.
"""

from contextlib import suppress

from arena.bots.tron.champion_evaluation import NETWORK_FLOOR, chain_worth, evaluate, usable
from arena.bots.tron.champion_work import OutOfBudgetError, Work
from arena.games.tron import Position, voronoi

WIN = 10**12
INFINITY = 2 * WIN
SPLIT = 2500  # Once the heads are cut off from each other, any lead is worth this much,
SPLIT_CELL = 1000  # and each of its cells adds this.
SAFE_LEAD = 4  # A lead of this many cells, and a sixteenth of the room, counts as a win.

# Depth is counted in quarters of a turn.
TURN = 4
FORCED_EXTENSION = 1
LATE_REDUCTION = 8  # Every move but the first is tried with this much less depth,
MIN_REDUCED = 10  # if there is this much.
MARGIN, MARGIN_PER_DEPTH = 400, 60  # A search is assumed to change a static value by at most this much.
ASPIRATION = 200  # A search first assumes that its value is this near to that of the one before.
MAX_TURNS = 200  # This keeps the search within Python's recursion limit.

NETWORK_NODES, PLAIN_NODES = 7, 4  # An evaluation costs this many nodes, with the network and without.
VISIT_NODES = 0.4  # Going through a position's moves costs this many.
MAX_TABLE = 150_000  # A table holds this many positions, or fewer on a large map, which limits the memory.


class Node:
    """What the search has learnt of a position."""

    __slots__ = ("move", "replies", "settled", "value")

    def __init__(self, value: int, *, settled: bool) -> None:
        self.value = value
        """The static value."""
        self.settled = settled
        """Whether the fight is over, so that no search would change the value."""
        self.move: int | None = None
        self.replies: dict[int, int] = {}
        """The best move so far, and the rival's best reply to each move."""


class Fight:
    def __init__(self, max_turns: float, contempt: float) -> None:
        self.max_turns = int(min(max_turns, MAX_TURNS))
        self.contempt = int(min(contempt, SPLIT))
        """A draw is worth this much less than a level position, but always more than a lost split."""
        self.table: dict[tuple[int, int, int], Node] = {}
        self.old_table: dict[tuple[int, int, int], Node] = {}
        """The nodes of this turn and of the last, by floor and heads."""
        self.best_from: dict[int, int] = {}
        """For each cell of a head, the move that last did best from there."""
        self.uses_network = False
        self.turns = 0
        """The depth of the present search, in turns."""
        self.cut_short = False
        """Whether it has left a line unfinished. If not, a deeper search would find nothing new."""

    def choose(self, position: Position, rival: int, cells: list[int], work: Work) -> int:
        """Return the best of the cells, by iterative deepening."""
        self.grid, self.work = position.grid, work
        # The other evaluations are cheaper, and change with the other rivals, so only the network's nodes are kept.
        self.old_table, self.table = self.table if self.uses_network else {}, {}
        self.other_rivals = position.rivals ^ rival
        self.uses_network = not self.other_rivals and work.floor.bit_count() <= NETWORK_FLOOR
        # With other rivals left, crashing together is a loss.
        self.draw = -WIN // 2 if self.other_rivals else -self.contempt
        contested = position.contested()
        self.root_moves = [
            cell.bit_length() - 1 for cell in sorted(cells, key=lambda cell: cell & contested != 0)
        ]
        self.horizon = position.floor.bit_count() - 2 * self.max_turns
        """The size of the floor after the most turns that a line may take."""
        root = position.floor, position.head.bit_length() - 1, rival.bit_length() - 1
        value, window = 0, INFINITY
        with suppress(OutOfBudgetError):
            for turns in range(1, self.max_turns + 1):
                self.turns, self.cut_short = turns, False
                alpha, beta = value - window, value + window
                value, window = self.search_root(*root, alpha, beta), ASPIRATION
                if not alpha < value < beta:
                    value = self.search_root(*root, -INFINITY, INFINITY)
                if not self.cut_short or abs(value) >= WIN:
                    break
        return 1 << self.root_moves[0]

    def search_root(self, floor: int, me: int, rival: int, alpha: int, beta: int) -> int:
        """Bring the best move to the front of `root_moves`. An unfinished search can only improve on it."""
        node = self.node_at(floor, me, rival)
        replies, depth = self.steps(floor, rival), (self.turns - 1) * TURN
        for move in self.root_moves[:]:
            most = self.draw if self.grid.neighbours(self.other_rivals, 1 << move) else INFINITY
            value = min(most, self.worst_reply(node, floor, move, rival, replies, depth, alpha, beta))
            if value > alpha:
                alpha = value
                to_front(move, self.root_moves)
                if alpha >= beta:
                    break
        return alpha

    def best_move(
        self, floor: int, me: int, rival: int, depth: int, alpha: int, beta: int, before: int
    ) -> int:
        """Return a position's value, or a bound if it is outside the window. `before` is the last static value."""
        node = self.table.get((floor, me, rival)) or self.node_at(floor, me, rival)
        if node.settled:
            return node.value
        # Territory swings from turn to turn, and a search exploits the swings. A mean of two turns is steadier.
        value = (2 * node.value + before) // 3
        margin = MARGIN + MARGIN_PER_DEPTH * depth
        if depth <= 0 or floor.bit_count() <= self.horizon:
            known = value
        elif value - margin >= beta:
            known = value - margin
        elif value + margin <= alpha:
            known = value + margin
        else:
            return self.search_moves(node, floor, me, rival, depth, alpha, beta)
        self.cut_short = True
        return known

    def search_moves(
        self, node: Node, floor: int, me: int, rival: int, depth: int, alpha: int, beta: int
    ) -> int:
        self.work.spend(VISIT_NODES)
        moves, replies = self.steps(floor, me), self.steps(floor, rival)
        to_front(node.move or self.best_from.get(me), moves)
        rest = depth - TURN + FORCED_EXTENSION * ((len(moves) == 1) + (len(replies) == 1))
        best = -INFINITY
        for move in moves:
            least = max(alpha, best)
            late = best != -INFINITY and depth >= MIN_REDUCED
            if late:
                value = self.worst_reply(
                    node, floor, move, rival, replies, rest - LATE_REDUCTION, least, least + 1
                )
            if not late or value > least:
                value = self.worst_reply(node, floor, move, rival, replies, rest, least, beta)
            if value > best:
                best = value
                if best > alpha:
                    node.move = self.best_from[me] = move
                    if best >= beta:
                        break
        return best

    def worst_reply(
        self,
        node: Node,
        floor: int,
        move: int,
        rival: int,
        replies: list[int],
        depth: int,
        alpha: int,
        beta: int,
    ) -> int:
        """Return the value of a move against the rival's best reply, with `depth` left after that."""
        to_front(node.replies.get(move) or self.best_from.get(rival), replies)
        floor ^= 1 << move
        worst = INFINITY
        for reply in replies:
            if reply == move:
                value = self.draw
            else:
                after, most = floor ^ 1 << reply, min(beta, worst)
                late = worst != INFINITY and depth + TURN >= MIN_REDUCED
                if late:
                    value = self.best_move(
                        after, move, reply, depth - LATE_REDUCTION, most - 1, most, node.value
                    )
                if not late or value < most:
                    value = self.best_move(after, move, reply, depth, alpha, most, node.value)
            if value < worst:
                worst = value
                if worst < beta:
                    node.replies[move] = self.best_from[rival] = reply
                    if worst <= alpha:
                        break
        return worst

    def steps(self, floor: int, head: int) -> list[int]:
        stride = self.grid.stride
        return [
            cell
            for cell in (head - stride, head - 1, head + 1, head + stride)
            if cell >= 0 and floor >> cell & 1
        ]

    def node_at(self, floor: int, me: int, rival: int) -> Node:
        key = floor, me, rival
        node = self.table.get(key) or self.old_table.get(key) or self.new_node(floor, 1 << me, 1 << rival)
        if len(self.table) * self.work.scale > MAX_TABLE:
            self.old_table, self.table = self.table, {}
        self.table[key] = node
        return node

    def new_node(self, floor: int, me: int, rival: int) -> Node:
        self.work.spend(NETWORK_NODES if self.uses_network else PLAIN_NODES, needed=self.turns == 1)
        grid = self.grid
        rival_can_move = grid.neighbours(rival, floor)
        decided = WIN + floor.bit_count()  # More floor left means a sooner end, so quick wins are preferred.
        if not grid.neighbours(me, floor):
            return Node(-decided if rival_can_move else self.draw, settled=True)
        if not rival_can_move and not self.other_rivals:
            return Node(decided, settled=True)
        mine, theirs = voronoi(grid, floor, me, rival | self.other_rivals)
        if self.other_rivals:
            # Spending moves on hurting one rival would only help the rest, so only this bot's room counts.
            return Node(chain_worth(grid, floor, me, mine), settled=not rival_can_move)
        if not grid.neighbours(mine | me, floor ^ mine):
            return Node(
                self.split_value(usable(grid, mine, me)[0], usable(grid, theirs, rival)[0]), settled=True
            )
        if self.uses_network:
            return Node(evaluate(grid, floor, me, rival, mine, theirs), settled=False)
        return Node(
            chain_worth(grid, floor, me, mine) - chain_worth(grid, floor, rival, theirs), settled=False
        )

    def split_value(self, my_moves: int, their_moves: int) -> int:
        """Return the value of a duel whose heads are cut off from each other, from the bounds on their moves."""
        lead = abs(my_moves - their_moves)
        if not lead:
            return self.draw
        safe = lead >= SAFE_LEAD + max(my_moves, their_moves) // 16
        value = WIN + lead if safe else SPLIT + SPLIT_CELL * lead
        return value if my_moves > their_moves else -value


def to_front(move: int | None, moves: list[int]) -> None:
    if move in moves and moves[0] != move:
        moves.remove(move)
        moves.insert(0, move)
