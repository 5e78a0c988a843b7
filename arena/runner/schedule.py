"""Gives a format's pairings their ids and programs, and describes them for the store."""

from collections.abc import Sequence

from arena.entrants.events import Event
from arena.entrants.finding import Entrant
from arena.formats.base import Format, Pairing
from arena.formats.final import WithFinal
from arena.formats.fixed import FixedFormat
from arena.formats.in_rounds import InRounds
from arena.formats.knockout import Knockout, Tie
from arena.formats.search import ROLES
from arena.formats.swiss import Swiss
from arena.hashing import hash_text
from arena.match.spec import MatchSpec, OutsideReferee, Seat, SeatResult
from arena.registry import spelling
from arena.runner.hangs import HangWatch
from arena.store.schema import (
    PlannedBot,
    PlannedEvent,
    PlannedPlace,
    PlannedRevision,
    PlannedTest,
    PlannedTie,
    PlannedTuning,
)


class Schedule:
    """An event that is ready to play: its bots have versions, and a format chooses its matches."""

    def __init__(
        self,
        event: Event,
        seats: Sequence[Seat],
        format: Format,
        test: PlannedTest | None = None,
        tuning: PlannedTuning | None = None,
        *,
        referee: OutsideReferee | None = None,
    ) -> None:
        self.event, self.settings, self.format, self._test = event, event.settings, format, test
        self.seats = {seat.bot: seat for seat in seats}
        self._tuning, self.referee = tuning, referee
        self._referee_terms = [referee.seat.version, referee.result] if referee else []
        # That some params hang says nothing about others, and an outside referee reports no timeouts.
        watched = () if referee else seats[len(ROLES) :] if tuning else seats
        self.hangs = HangWatch(watched, "--fresh" if test or tuning else "--retry-faults")
        self.main = format.main if isinstance(format, WithFinal) else format
        """The format without its final."""
        self.ids_lack_names = bool(test and not test.names_in_ids)
        self.names = {seat.identity: seat.bot for seat in seats if seat.identity}
        """The present name for each identity."""
        self._seat_hashes = {}
        for number, seat in enumerate(seats):
            # An opponent or a filler may be the same version as one of the two bots that a test compares.
            role = "compared" if number < 2 else "other"
            name = role if self.ids_lack_names else seat.identity or seat.bot
            self._seat_hashes[seat.bot] = self._seat_hash(name, seat.version, seat)

    def _seat_hash(self, name: str, version: str, seat: Seat) -> str:
        sandbox = ["sandbox"] if self.settings.sandbox else []
        return hash_text(name, version, seat.limits, seat.reuse, *sandbox)

    def match_id(self, pairing: Pairing) -> str:
        return self._match_id(pairing, [self._seat_hashes[bot] for bot in pairing.bots])

    def id_with_versions(self, pairing: Pairing, played: Sequence[SeatResult]) -> str:
        """The id that a match has on today's terms, but with these versions. One of its bots must be present."""
        stand_in = next(self.seats[bot] for bot in pairing.bots if bot in self.seats)
        hashes = [
            self._seat_hash(seat.identity or bot, seat.version, self.seats.get(bot, stand_in))
            for bot, seat in zip(pairing.bots, played, strict=True)
        ]
        return self._match_id(pairing, hashes)

    def _match_id(self, pairing: Pairing, seats: list[str]) -> str:
        map, params = self.settings.maps[pairing.map], [pairing.params] if pairing.params else []
        return "m" + hash_text(
            map.rules_hash,
            map.map_hash,
            pairing.seed,
            self.settings.on_fault,
            seats,
            *params,
            *self._referee_terms,
        )

    def present_names(self, played: Sequence[SeatResult]) -> tuple[str, ...]:
        return tuple([self.names.get(seat.identity, seat.bot) for seat in played])

    def spec(self, pairing: Pairing, match_id: str) -> MatchSpec:
        seats = [self.seats[bot] for bot in pairing.bots]
        if params := pairing.params:
            seats = [seat.with_params(params[seat.bot]) if seat.bot in params else seat for seat in seats]
        return self.event.match(match_id, self.settings.maps[pairing.map], pairing.seed, seats, self.referee)

    def fingerprint(self, rounds: int | None = None) -> str:
        """Two fixed formats with one fingerprint play the same matches. `rounds` replaces the event's own."""
        if not isinstance(self.format, FixedFormat):
            return ""
        settings = self.settings
        return hash_text(
            settings.seed,
            rounds or settings.rounds,
            settings.format.lower(),
            settings.on_fault,
            [(map.rules_hash, map.map_hash, map.seats) for map in settings.maps],
            self._seat_hashes,
            sorted(self.format.setup.challengers),
            *self._referee_terms,
        )

    @property
    def _knockout(self) -> Knockout | None:
        last = self.format.final if isinstance(self.format, WithFinal) else self.format
        return last if isinstance(last, Knockout) and last.batches else None

    @property
    def progress(self) -> int:
        """This changes when a format that plays in rounds has a new total, or new tables, for `describe`."""
        return sum(part.batches for part in (self.main, self._knockout) if isinstance(part, InRounds))

    def describe(self) -> PlannedEvent:
        settings, knockout = self.settings, self._knockout
        return PlannedEvent(
            settings.name,
            settings.game,
            self.fingerprint(),
            self.format.total,
            settings.anchor,
            [map.name for map in settings.maps],
            [_describe_bot(self.seats[entrant.name], entrant) for entrant in self.event.entrants],
            self._test,
            self._tuning,
            [PlannedPlace(*place) for place in self.main.places()] if isinstance(self.main, Swiss) else [],
            knockout.bots if knockout else [],
            [self._describe_tie(tie) for tie in knockout.ties] if knockout else [],
            has_final=self.main is not self.format,
            paired_by_results=isinstance(self.main, InRounds),
            rosters=list(self.event.rosters),
            path="" if spelling(settings.game) == settings.game else spelling(settings.game),
            referee=_describe_bot(self.referee.seat, self.event.referee)
            if self.referee and self.event.referee
            else None,
        )

    def _describe_tie(self, tie: Tie) -> PlannedTie:
        points = {bot: float(value) for bot, value in tie.points.items()}
        return PlannedTie(tie.stage, points, tie.winner, [self.match_id(each) for each in tie.pairings])


def _describe_bot(seat: Seat, entrant: Entrant) -> PlannedBot:
    old = entrant.revision
    revision = PlannedRevision(old.name, old.commit, old.time) if old else None
    return PlannedBot(
        seat.bot,
        seat.version,
        seat.params,
        seat.limits,
        seat.absence,
        entrant.lineage,
        revision,
        list(entrant.entry.grid or ()),
        entrant.identity,
        entrant.note,
        entrant.late,
    )
