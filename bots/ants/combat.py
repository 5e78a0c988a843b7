"""Chooses the moves of the ants in contact by fictitious play.

Our side replies to the predicted scenarios. The enemy's best reply to that joins the scenarios, our side replies
again, and so on. A few such rounds can end in a plan that only beats the last reply. So the plan is then checked
against its own refutation, and from there on ants may only draw back.
"""

from collections.abc import Callable, Iterator
from math import inf
from random import Random
from typing import NamedTuple

from arena.bots.ants.assignment import Spend
from arena.bots.ants.battle import Battle, Scenarios
from arena.bots.ants.contact import Side

MoveValues = dict[int, float]
"""The squares that an ant can end the turn on, each with its value apart from combat. A kill is worth 1."""
Style = Callable[[int, int], float]
"""Says how well it suits a way of fighting that an ant ends the turn on a square."""

SQUAD_SIZE = 7
SQUAD_SHARE = 0.2  # In one reply, squads may use this share of the budget that is left.
LAST_ROUND = 0.55  # No round begins once this share of the budget is used.
MAX_ROUNDS, MAX_CHECKS = 16, 3
SETTLED = 3  # The rounds end when they have given the same plan this often.


class Army(NamedTuple):
    """A side, and what it cares for."""

    side: Side
    move_values: dict[int, MoveValues]
    worths: dict[int, float]
    """The worth of an ant on each square where it might die."""


def choose_moves(
    ours: Army, theirs: Army, predicted: Scenarios, respect: float, rng: Random, spend: Spend
) -> dict[int, int]:
    """Return the square on which each of our ants in contact should end the turn.

    The enemy's best replies count `respect` times as much as its predicted moves.
    """
    our_search, their_search = ReplySearch(ours, theirs, rng, spend), ReplySearch(theirs, ours, rng, spend)
    # If the budget ends early, it is safest to have started from the worst.
    our_search.begin_with(our_search.retreat)
    their_search.begin_with(their_search.charge)
    plans = [our_search.best_reply(predicted)]
    replies: list[list[int]] = []
    while len(replies) < MAX_ROUNDS and plans.count(plans[-1]) < SETTLED and spend(0) < LAST_ROUND:
        replies.append(their_search.best_reply(Scenarios.of(ours.side, plans)))
        plans.append(our_search.best_reply(predicted.joined_by(replies, respect)))
    for _ in range(MAX_CHECKS):
        if spend(0) == inf:
            break
        refutation = their_search.best_reply(Scenarios.of(ours.side, plans[-1:]))
        our_search.rule_out_bolder_moves()
        replies += [refutation] * max(1, len(replies))  # It counts as much as all before it.
        plans.append(our_search.best_reply(predicted.joined_by(replies, respect)))
        if plans[-1] == plans[-2] or spend(0) > 1:
            break
    return our_search.plan


class ReplySearch:
    """A local search for one side's best plan. It goes on from the plan that it found last."""

    def __init__(self, army: Army, foes: Army, rng: Random, spend: Spend) -> None:
        self.army, self.foes, self.rng, self.spend = army, foes, rng, spend
        self.side, self.move_values = army.side, dict(army.move_values)
        self.plan = {ant: ant for ant in self.side.moves}
        self.taken = set(self.plan)
        self.value = 0.0

    def begin_with(self, style: Style) -> None:
        for ant in self.plan:
            self.plan |= self.in_style([ant], style)
            self.taken ^= {ant} ^ {self.plan[ant]}

    def best_reply(self, scenarios: Scenarios) -> list[int]:
        """Let each ant do better alone. Then try squads together, since a lone ant seldom gains by attacking."""
        self.battle = Battle(self.side, scenarios, self.army.worths, self.foes.worths)
        for ant, square in self.plan.items():
            self.place(ant, square)
        self.climb(list(self.plan))
        limit = SQUAD_SHARE + (1 - SQUAD_SHARE) * self.spent()
        for squad in self.squads():
            for style in self.charge, self.hold, self.retreat:
                if self.spent() >= limit:
                    return list(self.plan.values())
                self.try_moves(self.in_style(squad, style))
        return list(self.plan.values())

    def rule_out_bolder_moves(self) -> None:
        """Leave each ant its planned square, and those that are safe or have fewer of the foes' in range."""
        targets = self.side.targets
        for ant, planned in self.plan.items():
            bold = max(1, len(targets[planned]))
            values = self.move_values[ant].items()
            self.move_values[ant] = {
                at: value for at, value in values if at == planned or len(targets[at]) < bold
            }

    def spent(self) -> float:
        nodes, self.battle.nodes = self.battle.nodes, 0
        return self.spend(nodes)

    def squads(self) -> Iterator[list[int]]:
        """For squares where a foe may be, yield the ants that could attack it, and some of their neighbours."""
        threats, targets = self.foes.side.threats, self.battle.targets
        covered: set[int] = set()
        squares = [square for square, scenarios in self.battle.occupied.items() if scenarios]
        self.rng.shuffle(squares)
        for core in map(threats.__getitem__, squares):
            if not core <= covered:
                covered |= core
                near = {target for ant in core for at in self.side.moves[ant] for target in targets[at]}
                others = sorted(set().union(*map(threats.__getitem__, near)) - core)
                self.rng.shuffle(others)
                yield [*sorted(core), *others][:SQUAD_SIZE]

    def charge(self, ant: int, square: int) -> float:
        return len(self.side.targets[square]) + 2 * self.rng.random()

    def hold(self, ant: int, square: int) -> float:
        """Prefer squares where there is a fight only if the foes advance."""
        targets = self.side.targets[square]
        on_the_line = bool(targets) and self.foes.side.moves.keys().isdisjoint(targets)
        return on_the_line + (square == ant) / 2 + self.rng.random()

    def retreat(self, ant: int, square: int) -> float:
        return self.move_values[ant][square] - len(self.side.threats[square])

    def in_style(self, squad: list[int], style: Style) -> dict[int, int]:
        """Return a move for each ant in turn, or none at all if one of them finds no free square."""
        moves: dict[int, int] = {}
        taken = self.taken.difference(map(self.plan.__getitem__, squad))
        for ant in squad:
            if not (free := [(style(ant, at), at) for at in self.move_values[ant] if at not in taken]):
                return {}
            moves[ant] = max(free)[1]
            taken.add(moves[ant])
        return moves

    def try_moves(self, moves: dict[int, int]) -> None:
        before, value = {ant: self.plan[ant] for ant in moves}, self.value
        if moves != before:
            self.shift(moves)
            self.climb(list(moves))
            if self.value < value:
                self.shift(before)

    def climb(self, ants: list[int]) -> None:
        """Give each ant in turn its best move, until none changes. Only the clock cuts this short."""
        settled = 0
        for ant in ants * 3:
            if settled == len(ants) or self.spent() == inf:
                return
            before = best = self.plan[ant]
            best_value = self.value + 1e-9  # Rounding must not pass for a gain.
            self.lift(ant)
            for square, worth in self.move_values[ant].items():
                if square != before and square not in self.taken:
                    value = self.value + worth + self.battle.add(square)
                    self.battle.remove(square)
                    if value > best_value:
                        best, best_value = square, value
            self.place(ant, best)
            settled = settled + 1 if best == before else 1

    def shift(self, moves: dict[int, int]) -> None:
        changed = [ant for ant, square in moves.items() if self.plan[ant] != square]
        for ant in changed:
            self.lift(ant)
        for ant in changed:
            self.place(ant, moves[ant])

    def place(self, ant: int, square: int) -> None:
        self.plan[ant] = square
        self.taken.add(square)
        self.value += self.move_values[ant][square] + self.battle.add(square)

    def lift(self, ant: int) -> None:
        square = self.plan[ant]
        self.taken.remove(square)
        self.value += self.battle.remove(square) - self.move_values[ant][square]
