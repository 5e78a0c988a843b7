"""Gives a format's pairings their ids and programs, and describes them for the store."""

from collections.abc import Sequence

from arena.entrants.events import Event
from arena.entrants.finding import Entrant
from arena.formats.base import Format, Pairing
from arena.formats.fixed import FixedFormat
from arena.formats.search import ROLES
from arena.hashing import hash_text
from arena.match.spec import MatchSpec, Seat
from arena.runner.hangs import HangWatch
from arena.store.schema import PlannedBot, PlannedEvent, PlannedRevision, PlannedTest, PlannedTuning


class Schedule:
    """An event that is ready to play: its bots have versions, and a format chooses its matches."""

    def __init__(
        self,
        event: Event,
        seats: Sequence[Seat],
        format: Format,
        test: PlannedTest | None = None,
        tuning: PlannedTuning | None = None,
    ) -> None:
        self.event, self.settings, self.format, self._test = event, event.settings, format, test
        self.seats = {seat.bot: seat for seat in seats}
        self._tuning = tuning
        # That some params hang says nothing about others.
        watched = seats[len(ROLES) :] if tuning else seats
        self.hangs = HangWatch(watched, "--fresh" if test or tuning else "--retry-faults")
        sandbox = ["sandbox"] if event.settings.sandbox else []
        self.ids_lack_names = bool(test and not test.names_in_ids)
        self._seat_hashes, identities = {}, {entrant.name: entrant.identity for entrant in event.entrants}
        for number, seat in enumerate(seats):
            # An opponent or a filler may be the same version as one of the two bots that a test compares.
            name = ("compared" if number < 2 else "other") if self.ids_lack_names else seat.bot
            name = identities.get(name) or name
            self._seat_hashes[seat.bot] = hash_text(name, seat.version, seat.limits, seat.reuse, *sandbox)

    def match_id(self, pairing: Pairing) -> str:
        map, seats = self.settings.maps[pairing.map], [self._seat_hashes[bot] for bot in pairing.bots]
        params = [pairing.params] if pairing.params else []
        return "m" + hash_text(
            map.rules_hash, map.map_hash, pairing.seed, self.settings.on_fault, seats, *params
        )

    def spec(self, pairing: Pairing, match_id: str) -> MatchSpec:
        seats = [self.seats[bot] for bot in pairing.bots]
        if params := pairing.params:
            seats = [seat.with_params(params[seat.bot]) if seat.bot in params else seat for seat in seats]
        return self.event.match(match_id, self.settings.maps[pairing.map], pairing.seed, seats)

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
        )

    def describe(self) -> PlannedEvent:
        settings = self.settings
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
        )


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
    )
