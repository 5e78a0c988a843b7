"""What a store holds of a regression test: its unbroken run of finished pairs, up to the stop."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from arena.formats.base import Outcome
from arena.formats.comparison import Comparison, Roles, ScoredPair
from arena.match.outside import ONE_START
from arena.match.spec import Fault
from arena.stats.sequential import Design
from arena.store.reader import StoreReader
from arena.store.schema import Group, Plan, PlannedEvent, StoredMatch

_PARTICULARS = re.compile(r"""(?<!signal )(?<!code )\b\d+|0x\w+|'[^']*'|"[^"]*"|[(\[].*[)\]]""")
_FUNCTION = re.compile(r'File ".*", line \d+, in (.+)|^\s+at ([\w.$<>]+)', re.MULTILINE)


class FaultExample(NamedTuple):
    match: StoredMatch
    fault: Fault


@dataclass
class SideStats:
    """How one of a test's bots behaved."""

    matches: int = 0
    false_starts: int = 0
    turns: int = 0
    total_ms: float = 0
    max_ms: float = 0
    faults: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The count of each kind of fault. A kind is the status and, for a crash, its cause."""
    examples: dict[tuple[str, str], FaultExample] = field(default_factory=dict)
    """The first fault of each kind."""

    @property
    def started(self) -> bool:
        return not self.matches or self.false_starts < self.matches

    def by_status(self) -> dict[str, int]:
        return dict(Counter(status for status, _ in self.faults.elements()).most_common())

    def add(self, match: StoredMatch, index: int, store: StoreReader) -> None:
        seat = match.seats[index]
        self.matches += 1
        if seat.mean_ms is not None and seat.max_ms is not None:
            self.turns += match.turns
            self.total_ms += seat.mean_ms * match.turns
            self.max_ms = max(self.max_ms, seat.max_ms)
        if seat.status != "ok":
            fault = next(each for each in store.faults(match.id) if each.seat == index)
            kind = kind_of(fault)
            self.faults[kind] += 1
            self.false_starts += not fault.turn and fault.status != "error"
            self.examples.setdefault(kind, FaultExample(match, fault))


class RegressionTest:
    """The test against one old version."""

    def __init__(self, store: StoreReader, number: int, plan: PlannedEvent) -> None:
        assert plan.test
        self.plan, self.terms = plan, plan.test
        self.new, self.old = plan.bots[:2]
        self.identical = self.new.version == self.old.version
        self.roles = Roles.of([bot.name for bot in plan.bots], self.terms.opponents)
        comparison = Comparison(self.roles, Design(*self.terms.elo, *self.terms.llr, self.terms.max_pairs))
        self.sides = {bot.name: SideStats() for bot in plan.bots}
        self.outcomes = Counter[int]()
        """The counts of the new version's wins (2), draws (1) and losses (0)."""
        self.by_rival = defaultdict[str, list[tuple[int, int]]](list)
        """The new and the old version's half points from each pair that is evidence."""
        self.left_out = 0
        self.same_play = True
        self.knows_moves = True
        """If this is false, an outside referee gave only results, and `same_play` goes by those."""
        self.lost: dict[object, StoredMatch] = {}
        """For each start from which only the new version took no point, the shortest of its matches."""
        for number_in_test in count():
            matches = store.matches_in(Group(number, *divmod(number_in_test, len(plan.maps))))
            if comparison.stop or len(matches) < self.roles.matches_in_pair:
                break
            matches.sort(key=_bots)
            self._add_pair(comparison.add([(_bots(match), Outcome.of(match)) for match in matches]), matches)
            for match in matches:
                for index, seat in enumerate(match.seats):
                    self.sides[seat.bot].add(match, index, store)
        self.sprt, self.stop = comparison.sprt, comparison.stop

    def _add_pair(self, pair: ScoredPair, matches: list[StoredMatch]) -> None:
        self.outcomes.update(pair.new.games)
        if not pair.is_evidence:
            self.left_out += 1
            return
        self.by_rival[pair.new.rival].append((pair.new.points, pair.old.points))
        self.knows_moves &= not self.plan.referee or matches[0].start_hash == ONE_START
        swap = {self.new.name: self.old.name, self.old.name: self.new.name}
        moves = {_bots(match): match.moves_hash for match in matches}
        self.same_play &= all(
            moves[tuple(swap.get(bot, bot) for bot in bots)] == moves[bots] for bots in moves
        )
        if pair.old.points and not pair.new.points:
            own = [match for match in matches if self.new.name in _bots(match)]
            start = own[0].seed if self.plan.referee else own[0].start_hash
            self.lost.setdefault((start, _bots(own[0])), min(own, key=lambda match: match.turns))


def read_tests(store: StoreReader, plan: Plan) -> list[RegressionTest]:
    """A tournament has none."""
    return [RegressionTest(store, number, event) for number, event in enumerate(plan.events) if event.test]


def _bots(match: StoredMatch) -> tuple[str, ...]:
    return tuple(seat.bot for seat in match.seats)


def kind_of(fault: Fault) -> tuple[str, str]:
    return fault.status, _cause(fault) if fault.status == "crash" else ""


def _cause(fault: Fault) -> str:
    """The error and the function that raised it, without what varies between matches or with edits."""
    frames = _FUNCTION.findall(fault.stderr)
    # Python lists the innermost frame last, and Java and Node first.
    function = frames[-1][0] or frames[0][1] if frames else ""
    return f"{_PARTICULARS.sub('', fault.message)} {function}"
