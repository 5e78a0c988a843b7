"""Presumes where a bot would only time out again, so that a hang cannot make a run last for days.

A presumed forfeit is no evidence, and it stands only while the matches that were played support it.

A start is a map, a seed and a seat. To finish a match is to be asked for a move, or to crash, with no timeout.

A bot that has timed out
- in 5 matches from one start, and finished none there, forfeits its other matches from that start;
- in 5 matches, and finished none at all, forfeits its other matches from each start at which it has timed out;
- from 20 starts running on one map, with 10 seeds or more (five times that if it has finished a match there),
  forfeits later rounds on that map, except 2, 3, 5, 9, 17 and so on;
- from 100 starts, and finished no match at all, forfeits all rounds after the first, except those rounds on the
  first map.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import structs

from arena.formats.base import Pairing
from arena.match.spec import MatchSpec, Seat, SeatResult

CHANCES = 5
"""A bot may time out in this many matches from one start."""
MAP_STARTS, MAP_SEEDS = 20, 10
"""A map is given up after timeouts from this many starts running, with at least this many seeds among them."""
PROVEN_FACTOR = 5
"""It takes this many times as much if the bot has finished a match on that map."""
ALL_MAPS_STARTS = 100
"""A bot that has never finished a match is given up on all maps after timeouts from this many starts."""

FORFEIT = "timed out in "
"""Every release has begun the message of a presumed forfeit with these words."""
_ON_START = f"{FORFEIT}all its matches with this map, seed and seat, so it forfeits the others with them."
_ON_MAP = f"{FORFEIT}seed after seed on this map, so it forfeits most later rounds there."


class Start(NamedTuple):
    """Where a bot begins a match. The round stands for the seed."""

    map: int
    round: int
    seat: int


class _Evidence:
    """Where one bot has timed out, and where it has finished a match without doing so."""

    def __init__(self) -> None:
        self._timeouts = defaultdict[Start, set[str]](set)
        """The ids of the matches, since one match may be noted twice."""
        self._finished = defaultdict[tuple[int, int], bytearray](bytearray)
        """For each map and seat, a flag for each round. A set of starts would be large in a long run."""
        self._last_finished: dict[int, int] = {}
        """For each map, the latest round with a finished match."""
        self._streaks = defaultdict[int, set[Start]](set)
        """For each map, the starts with a timeout after that round."""
        self.in_play: list[tuple[Pairing, Start]] = []

    def add_timeout(self, start: Start, match_id: str) -> None:
        self._timeouts[start].add(match_id)
        if start.round > self._last_finished.get(start.map, -1):
            self._streaks[start.map].add(start)

    def add_finish(self, start: Start) -> None:
        flags = self._finished[start.map, start.seat]
        flags += bytes(max(0, start.round + 1 - len(flags)))
        flags[start.round] = True
        if start.round > self._last_finished.get(start.map, -1):
            self._last_finished[start.map] = start.round
            self._streaks[start.map] = {each for each in self._streaks[start.map] if each.round > start.round}

    def presumption(self, start: Start) -> str:
        """Why the bot is presumed to hang from this start, or empty text."""
        if not self._timeouts:
            return ""
        return _ON_MAP if self._hangs_on_map(start) else _ON_START if self._hangs_from(start) else ""

    def must_wait(self, start: Start) -> bool:
        """Whether the matches in play may decide this one. So more workers do not mean more timeouts."""
        if not self.in_play:
            return False
        if self._last_finished and not self._streaks[start.map] and start not in self._timeouts:
            return False  # A sound bot must keep any number of workers busy.
        feared = [each for _, each in self.in_play]
        if self._hangs_on_map(start):
            return any(each.map == start.map for each in feared)
        if self._hangs_from(start):
            return False
        return self._hangs_from(start, feared) or self._hangs_on_map(start, feared)

    def _hangs_from(self, start: Start, feared: Sequence[Start] = ()) -> bool:
        """`feared` are counted as further timeouts."""
        if any(self._finished[start.map, start.seat][start.round : start.round + 1]):
            return False
        here = len(self._timeouts.get(start, ())) + feared.count(start)
        if self._last_finished or not here:
            return here >= CHANCES
        return sum(map(len, self._timeouts.values())) + len(feared) >= CHANCES

    def _hangs_on_map(self, start: Start, feared: Sequence[Start] = ()) -> bool:
        last_finished = self._last_finished.get(start.map, -1)
        if start.round <= max(0, last_finished):
            return False
        # Rounds that are powers of two are still tried, so that a bot can show the presumption wrong.
        is_trial = start.round.bit_count() == 1
        if not self._last_finished and len(self._timeouts) + len(feared) >= ALL_MAPS_STARTS:
            return not (is_trial and start.map == 0)
        streak = self._streaks[start.map].union(each for each in feared if each.map == start.map)
        rounds = Counter(each.round for each in streak if last_finished < each.round < start.round)
        factor = PROVEN_FACTOR if last_finished >= 0 else 1
        return not is_trial and rounds.total() >= factor * MAP_STARTS and len(rounds) >= factor * MAP_SEEDS


class HangWatch:
    """Watches the bots of one event. `retry_flag` is the command's option that plays faults again."""

    def __init__(self, seats: Iterable[Seat], retry_flag: str) -> None:
        self._evidence = {seat.bot: _Evidence() for seat in seats if not seat.absence}
        self._remedy = (
            f"Fix it or raise its limits; if the machine was the cause, run again with {retry_flag}."
        )
        self._forfeits: dict[str, tuple[Pairing, Sequence[SeatResult]]] = {}

    def _starts(self, pairing: Pairing) -> list[tuple[_Evidence, Start]]:
        return [
            (self._evidence[bot], Start(pairing.map, pairing.round, seat))
            for seat, bot in enumerate(pairing.bots)
            if bot in self._evidence
        ]

    def may_start(self, pairing: Pairing) -> bool:
        return not any(evidence.must_wait(start) for evidence, start in self._starts(pairing))

    def start(self, pairing: Pairing, spec: MatchSpec) -> MatchSpec:
        """Return the match, with the bots that are presumed to hang in it made absent."""
        for evidence, start in self._starts(pairing):
            if cause := evidence.presumption(start):
                seats = list(spec.seats)
                absence = f"{cause} {self._remedy}"
                seats[start.seat] = structs.replace(seats[start.seat], program=None, absence=absence)
                spec = structs.replace(spec, seats=seats)
            else:
                evidence.in_play.append((pairing, start))
        return spec

    def finish(self, pairing: Pairing) -> None:
        for evidence, start in self._starts(pairing):
            if (pairing, start) in evidence.in_play:
                evidence.in_play.remove((pairing, start))

    def note(self, match_id: str, pairing: Pairing, seats: Sequence[SeatResult]) -> None:
        """Take in a match, from this run or an earlier one."""
        self._forfeits.pop(match_id, None)
        for evidence, start in self._starts(pairing):
            seat = seats[start.seat]
            if seat.status == "timeout":
                evidence.add_timeout(start, match_id)
            elif seat.status == "absent":
                self._forfeits[match_id] = pairing, seats
            elif seat.status != "ok" or seat.mean_ms is not None:  # A match won unplayed proves nothing.
                evidence.add_finish(start)

    def stands(self, pairing: Pairing, seats: Sequence[SeatResult]) -> bool:
        """Whether the evidence supports each presumed forfeit of a match."""
        return all(
            seats[start.seat].status != "absent" or evidence.presumption(start)
            for evidence, start in self._starts(pairing)
        )

    def take_overturned(self) -> dict[str, Pairing]:
        """Return the noted matches that do not stand, by their ids, and forget them."""
        overturned = {key: match[0] for key, match in self._forfeits.items() if not self.stands(*match)}
        for match_id in overturned:
            del self._forfeits[match_id]
        return overturned
