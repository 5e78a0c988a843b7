"""What a store holds of a regression test: its unbroken run of finished pairs, up to the stop."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from arena.formats.base import Outcome
from arena.formats.sequential import MATCHES_IN_PAIR, half_points, make_pair
from arena.match.spec import Fault
from arena.stats.sequential import Design, SequentialTest
from arena.store.reader import StoreReader
from arena.store.schema import Group, Plan, PlannedEvent, StoredMatch

_PARTICULARS = re.compile(r"""(?<!signal )(?<!code )\b\d+|0x\w+|'[^']*'|"[^"]*"|[(\[].*[)\]]""")
_FUNCTION = re.compile(r'File ".*", line \d+, in (.+)|^\s+at ([\w.$<>]+)', re.MULTILINE)


class FaultExample(NamedTuple):
    match: StoredMatch
    fault: Fault


@dataclass
class SideStats:
    """How one of the two versions behaved."""

    matches: int = 0
    false_starts: int = 0
    turns: int = 0
    total_ms: float = 0
    max_ms: float = 0
    faults: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The count of each kind of fault. A kind is the status and, for a crash, its cause."""
    examples: dict[tuple[str, str], FaultExample] = field(default_factory=dict)
    """The first fault of each kind."""

    def add(self, match: StoredMatch, index: int, store: StoreReader) -> None:
        seat = match.seats[index]
        self.matches += 1
        if seat.mean_ms is not None and seat.max_ms is not None:
            self.turns += match.turns
            self.total_ms += seat.mean_ms * match.turns
            self.max_ms = max(self.max_ms, seat.max_ms)
        if seat.status != "ok":
            fault = next(each for each in store.faults(match.id) if each.seat == index)
            kind = fault.status, _cause(fault) if fault.status == "crash" else ""
            self.faults[kind] += 1
            self.false_starts += not fault.turn
            self.examples.setdefault(kind, FaultExample(match, fault))


class RegressionTest:
    """The test against one old version."""

    def __init__(self, store: StoreReader, number: int, plan: PlannedEvent) -> None:
        assert plan.test
        self.plan, self.terms = plan, plan.test
        self.new, self.old = plan.bots[:2]
        self.identical = self.new.version == self.old.version
        self.sprt = SequentialTest(Design(*self.terms.elo, *self.terms.llr, self.terms.max_pairs))
        self.sides = {self.new.name: SideStats(), self.old.name: SideStats()}
        self.outcomes = Counter[int]()
        """The counts of the new version's wins (2), draws (1) and losses (0)."""
        self.same_play = True
        self.lost: dict[object, StoredMatch] = {}
        """For each start that the new version lost from both seats, the shorter of the two matches."""
        for pair in count():
            matches = store.matches_in(Group(number, *divmod(pair, len(plan.maps))))
            if self.sprt.stop or len(matches) < MATCHES_IN_PAIR:
                break
            self._add_pair(sorted(matches, key=_bots), store)

    def _add_pair(self, matches: list[StoredMatch], store: StoreReader) -> None:
        played = [(_bots(match), Outcome.of(match)) for match in matches]
        self.sprt.extend([pair := make_pair(played, self.new.name, self.old.name)])
        self.outcomes.update(half_points(played, self.new.name, self.old.name))
        self.same_play &= matches[0].moves_hash == matches[1].moves_hash
        if not pair.points:
            own = [match for match in matches if self.new.name in _bots(match)]
            self.lost.setdefault(pair.start, min(own, key=lambda match: match.turns))
        for match in matches:
            for index, seat in enumerate(match.seats):
                if side := self.sides.get(seat.bot):
                    side.add(match, index, store)


def read_tests(store: StoreReader, plan: Plan) -> list[RegressionTest]:
    """A tournament has none."""
    return [RegressionTest(store, number, event) for number, event in enumerate(plan.events) if event.test]


def _bots(match: StoredMatch) -> tuple[str, ...]:
    return tuple(seat.bot for seat in match.seats)


def _cause(fault: Fault) -> str:
    """The error and the function that raised it, without what varies between matches or with edits."""
    frames = _FUNCTION.findall(fault.stderr)
    # Python lists the innermost frame last, and Java and Node first.
    function = frames[-1][0] or frames[0][1] if frames else ""
    return f"{_PARTICULARS.sub('', fault.message)} {function}"
