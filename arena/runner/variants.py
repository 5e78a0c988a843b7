"""Prepares a bot to play under params that change from match to match."""

from collections.abc import Iterator, Mapping

from msgspec import structs

from arena.diagnose.reuse import Greeting, GreetingSpec, ReuseRecord, ReuseSpec
from arena.entrants.events import Event
from arena.games.dice import Dice
from arena.match.spec import MatchSpec, Seat
from arena.runner.runner import Runner
from arena.stats.param_range import ParamRange

_CHECKED_SEEDS = 3
_CHECKED_POSITION = 0.6
"""The params that are compared lie this far to either side, so that they differ much but rarely crash."""


class VariedBot:
    """The first entrant of an event, as this machine runs it. These matches are not stored."""

    def __init__(self, event: Event, runner: Runner) -> None:
        self._event, self._runner = event, runner
        recipe = event.entrants[0].recipe
        assert recipe
        program = runner.bots.staged[recipe].program
        self._seat = structs.replace(runner.seats(event)[0], program=program)

    def greet(self, params: Mapping[str, float]) -> Greeting:
        job = GreetingSpec("greeting", self._match(self._seat.with_params(params), 0))
        (greeting,) = self._runner.run(self._event.settings.game, [job])
        assert isinstance(greeting, Greeting)
        return greeting

    def takes_new_params(self, ranges: Mapping[str, ParamRange]) -> bool | None:
        """Whether a reused process plays as a new one does with the same params. None if that is not shown."""
        seat = structs.replace(self._seat, process_group=self._seat.version)

        def jobs() -> Iterator[ReuseSpec]:
            for seed in range(_CHECKED_SEEDS):
                dice = Dice(seed)
                positions = {name: (2 * dice.below(2) - 1) * _CHECKED_POSITION for name in ranges}
                first, second = (
                    {name: each.value_at(side * positions[name]) for name, each in ranges.items()}
                    for side in (1, -1)
                )
                matches = (self._match(seat.with_params(params), seed) for params in (first, second))
                yield ReuseSpec(str(seed), *matches)

        records = self._runner.run(self._event.settings.game, jobs())
        findings = {record.finding for record in records if isinstance(record, ReuseRecord)}
        if "holds" in findings:
            return False
        return True if findings - {"unknown"} == {"takes"} else None

    def _match(self, seat: Seat, seed: int) -> MatchSpec:
        maps = self._event.settings.maps
        map = maps[seed % len(maps)]
        return self._event.match("the check", map, seed, [seat] * map.seats)
