"""Follows one regression test through a store: its unbroken run of finished pairs, up to the stop."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.formats.sequential import MATCHES_IN_PAIR
from arena.match.spec import Fault
from arena.stats.sequential import Design, Pair, SequentialTest
from arena.store.reader import StoreReader
from arena.store.schema import PlannedEvent, Slot, StoredMatch

_BATCH = 200
_PARTICULARS = re.compile(r"""(?<!signal )(?<!code )\b\d+|0x\w+|'[^']*'|"[^"]*"|[(\[].*[)\]]""")
_FUNCTION = re.compile(r'File ".*", line \d+, in (.+)|^\s+at ([\w.$<>]+)', re.MULTILINE)


class Sighting(NamedTuple):
    match: StoredMatch
    fault: Fault


@dataclass
class Record:
    """How one of the two versions behaved."""

    matches: int = 0
    false_starts: int = 0
    turns: int = 0
    total_ms: float = 0
    max_ms: float = 0
    faults: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By kind: the status and, for a crash, its cause."""
    first_seen: dict[tuple[str, str], Sighting] = field(default_factory=dict)


class Trial:
    def __init__(self, number: int, plan: PlannedEvent) -> None:
        assert plan.test
        self.plan, self.terms, self._number = plan, plan.test, number
        self.new, self.old = plan.bots[:2]
        self.test = SequentialTest(Design(*self.terms.elo, *self.terms.llr, self.terms.max_pairs))
        self.records = {self.new.name: Record(), self.old.name: Record()}
        self.outcomes = Counter[int]()
        """The new version's wins (2), draws (1) and losses (0)."""
        self.same_play = True
        self.lost: dict[object, StoredMatch] = {}
        """For each start that the new version lost from both seats, the shorter of the two matches."""

    @property
    def identical(self) -> bool:
        return self.new.version == self.old.version

    @property
    def over(self) -> bool:
        return self.identical or self.test.stop is not None

    def slot(self, pair: int) -> Slot:
        return Slot(self._number, *divmod(pair, len(self.plan.maps)))

    def advance(self, store: StoreReader) -> None:
        """Take in the pairs that are now finished, as far as none before them is missing."""
        while not self.over and (finished := self._next_pairs(store)):
            before, pairs = self.test.pairs, [self._pair(matches) for matches in finished]
            self.test.extend(pairs)
            for matches, pair in zip(finished[: self.test.pairs - before], pairs, strict=False):
                self._note(matches, pair, store)

    def _next_pairs(self, store: StoreReader) -> list[list[StoredMatch]]:
        finished = []
        for number in range(self.test.pairs, self.test.pairs + _BATCH):
            if len(matches := store.matches_in(self.slot(number))) < MATCHES_IN_PAIR:
                break
            finished.append(sorted(matches, key=lambda match: [seat.bot for seat in match.seats]))
        return finished

    def _pair(self, matches: list[StoredMatch]) -> Pair:
        start = matches[0].start_hash, tuple(seat.bot for seat in matches[0].seats)
        points = self._points(matches)
        return Pair(start, tuple(match.moves_hash for match in matches), sum(points) * 2 // len(points))

    def _points(self, matches: list[StoredMatch]) -> list[int]:
        """Half points from each match. Two solo games make one comparison, by their scores."""
        merits: list[dict[str, float]]
        if len(matches[0].seats) == 1:
            merits = [{match.seats[0].bot: match.seats[0].score for match in matches}]
        else:
            merits = [{seat.bot: -seat.rank for seat in match.seats} for match in matches]
        new, old = self.new.name, self.old.name
        return [(merit[new] > merit[old]) + (merit[new] >= merit[old]) for merit in merits]

    def _note(self, matches: list[StoredMatch], pair: Pair, store: StoreReader) -> None:
        self.outcomes.update(self._points(matches))
        self.same_play &= matches[0].moves_hash == matches[1].moves_hash
        if not pair.points:
            own = [match for match in matches if any(seat.bot == self.new.name for seat in match.seats)]
            self.lost.setdefault(pair.start, min(own, key=lambda match: match.turns))
        for match in matches:
            for index, seat in enumerate(match.seats):
                if record := self.records.get(seat.bot):
                    record.matches += 1
                    if seat.mean_ms is not None and seat.max_ms is not None:
                        record.turns += match.turns
                        record.total_ms += seat.mean_ms * match.turns
                        record.max_ms = max(record.max_ms, seat.max_ms)
                    if seat.status != "ok":
                        fault = next(each for each in store.faults(match.id) if each.seat == index)
                        _note_fault(record, Sighting(match, fault))


def _note_fault(record: Record, sighting: Sighting) -> None:
    fault = sighting.fault
    kind = fault.status, _cause(fault) if fault.status == "crash" else ""
    record.faults[kind] += 1
    record.false_starts += not fault.turn
    record.first_seen.setdefault(kind, sighting)


def _cause(fault: Fault) -> str:
    """The error and the function that raised it, without what varies between matches or with edits."""
    frames = _FUNCTION.findall(fault.stderr)
    # Python lists the innermost frame last, and Java and Node first.
    function = frames[-1][0] or frames[0][1] if frames else ""
    return f"{_PARTICULARS.sub('', fault.message)} {function}"
