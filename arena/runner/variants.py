"""Prepares a bot to play under params that change from match to match."""

import math
from collections.abc import Mapping
from itertools import starmap
from typing import get_args

from msgspec import structs

from arena.diagnose.reuse import Finding, Greeting, GreetingSpec, ReuseRecord, ReuseSpec
from arena.entrants.events import Event
from arena.match.spec import MatchSpec, Seat
from arena.runner.runner import Runner
from arena.stats.param_range import ParamRange, Params

_STEPS = (1.1, -0.3, 0.1)
"""Each check moves this far from the start, towards the middle. Far values differ more, and near ones crash less."""
_GAMES_A_SEED, _MOST_SEEDS = 600, 10
"""A seed costs each check four matches, so together they add a fiftieth to the budget."""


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

    def check_reuse(self, ranges: Mapping[str, ParamRange], start: Params, games: int) -> Finding:
        """Find out on a sample of seeds whether a reused process plays as a new one with the same params."""
        seat = structs.replace(self._seat, reuse_group=self._seat.version)
        count = min(math.ceil(games / _GAMES_A_SEED), _MOST_SEEDS)

        def job(number: int, step: float) -> ReuseSpec:
            moved = {}
            for name, within in ranges.items():
                position = within.position_of(start[name])
                moved[name] = within.value_at(position + (step if position <= 0 else -step))
            seeds = range(number * count, (number + 1) * count)
            series = (
                [self._match(seat.with_params(each), seed) for seed in seeds] for each in (start, moved)
            )
            return ReuseSpec(str(number), *series)

        records = self._runner.run(self._event.settings.game, starmap(job, enumerate(_STEPS)))
        findings = [record.finding for record in records if isinstance(record, ReuseRecord)]
        return min(findings, key=get_args(Finding).index)

    def _match(self, seat: Seat, seed: int) -> MatchSpec:
        maps = self._event.settings.maps
        map = maps[seed % len(maps)]
        return self._event.match("the check", map, seed, [seat] * map.seats)
