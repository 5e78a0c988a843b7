"""A worker does `arena check-game`, from loading the game on, so that no game can hang the command."""

import math
import os
import reprlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from time import perf_counter

from arena.config.maps import coerce_options
from arena.diagnose.contract import CHECKS, Contract, Doubt
from arena.diagnose.game_steps import (
    GameCheckRecord,
    GameCheckSpec,
    GameCheckUpdate,
    GameStep,
    Moment,
    Running,
)
from arena.diagnose.purity import CLOCK, FILE, CallWatch
from arena.engines import blame
from arena.engines.members import lookalikes
from arena.errors import InputError
from arena.games.interface import Game, GameError, Json, NoActionError
from arena.hashing import hash_text
from arena.registry import engine_for, open_engine, read_map

START, RANDOM_PLAY, DETERMINISM = "start", "random play", "determinism"
PURITY, PROCESSES = "purity", "processes"
STEPS = *CHECKS, PURITY, PROCESSES
_COMPARING = ("looking", "clone", "drops", "max_turns", "chance", "facts")
"""These steps compare two games, which proves nothing if one seed gives different ones."""

# A quick game is checked with many seeds, and a slow one with the first alone.
_MOST_SEEDS, _STEP_SECONDS = 24, 0.1
_WHOLE_GAME_SECONDS, _TRACE_SECONDS = 5.0, 0.5
_TRACED_POSITIONS = 120
_SAMPLE_SECONDS = 0.1
_ACTION_FIX = "Check the action's type and range first, and forfeit a bad one."
_GUESS_FIX = "Fix that, and define sample_action(self, seat, rng) if a legal action is hard to guess."
_OPTIONAL = [name for name in (*vars(Game), *Game.__annotations__) if not name.startswith("_")]


def check_game(spec: GameCheckSpec, report: Callable[[GameCheckUpdate], None]) -> GameCheckRecord:
    """Report each step but `PROCESSES`, for which the caller compares the traces of several workers."""
    report(Moment("loading"))
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        try:
            check = _GameCheck(spec, report)
            with blame.sampling(check.code, _SAMPLE_SECONDS, lambda place: report(Running(place))):
                check.find_setups()
                return GameCheckRecord(spec.id, check.trace() if spec.trace_only or check.run() else {})
        except InputError as error:
            return GameCheckRecord(spec.id, refusal=str(error))


class _GameCheck:
    def __init__(self, spec: GameCheckSpec, report: Callable[[GameCheckUpdate], None]) -> None:
        self._spec, self._report, self._moment, self._watch = spec, report, "", CallWatch()
        with self._watch.watching():
            self._name = open_engine(spec.game)
        self._engine = engine_for(self._name)
        self.code = blame.code_of(self._engine)
        self._setups: list[Contract] = []

    def find_setups(self) -> None:
        """Unless the user or a map says otherwise, the usual number of seats is checked, and the highest."""
        spec, engine = self._spec, self._engine
        try:
            with blame.blaming(engine):
                text = read_map(self._name, Path(spec.map_file), spec.seats)[0] if spec.map_file else None
                seats = engine.resolve_seats(spec.seats, text)
                options = coerce_options(self._name, spec.options)
                first = Contract(engine, seats, options, text, spec.seed, _WHOLE_GAME_SECONDS, _TRACE_SECONDS)
                first.start()
        except GameError as error:
            raise InputError(f"{self._name}: {error}") from None
        for count in sorted({seats} if spec.seats or text else {seats, engine.seat_counts[-1]}):
            setup = replace(first, seats=count, before_step=self._note)
            # The options may not suit so many seats. Any other exception fails the first step.
            with suppress(GameError):
                with suppress(blame.GameCodeError):
                    setup.start()
                self._setups.append(setup)

    def _note(self, contract: Contract, turn: int, actions: Mapping[int, Json]) -> None:
        seats = f"{contract.seats} seats, " if len(self._setups) > 1 else ""
        moves = "".join(f", seat {seat} playing {reprlib.repr(action)}" for seat, action in actions.items())
        self._moment = f"{seats}seed {contract.seed}, {f'turn {turn}' if turn else 'the start'}{moves:.300}"
        self._report(Moment(self._moment))

    def run(self) -> bool:
        """Say whether it makes sense to compare this game across processes."""
        failed: dict[str, tuple[str, str]] = {}
        for name in STEPS[:-1]:
            is_futile = START in failed or (DETERMINISM in failed and name in _COMPARING)
            step = GameStep(name, "not tried") if is_futile else self._take(name)
            if earlier := [each for each in failed if failed[each] == (step.message, step.place)]:
                step = GameStep(name, "not tried", f"it fails as in {earlier[0]}")
            elif step.mark == "FAILED":
                failed[name] = step.message, step.place
            if name == DETERMINISM:
                repeats = step.mark == "ok"
            self._report(step)
        return repeats

    def _take(self, name: str) -> GameStep:
        special = {START: self._start, RANDOM_PLAY: self._random_play, PURITY: self._purity}
        try:
            return special.get(name, self._repeat)(name)
        except Doubt as doubt:
            return GameStep(name, "warning", str(doubt))
        except NoActionError as error:
            if name != RANDOM_PLAY:
                return GameStep(name, "not tried", "it needs sample_action")
            if not (cause := error.__cause__):
                return GameStep(name, "not tried", str(error))
            # No action may raise, and the guess that did may be the legal one.
            message = f"no guess was a legal action, and one raised {blame.in_one_line(cause)}. {_GUESS_FIX}"
            return GameStep(name, "FAILED", message, blame.place_of_error(self.code, cause))
        except blame.GameCodeError as error:
            return GameStep(name, "FAILED", error.message, error.place, self._moment)
        except (Exception, SystemExit) as error:
            message = f"it raised {blame.in_one_line(error)}. {_ACTION_FIX if name == 'any action' else ''}"
            return GameStep(name, "FAILED", message, blame.place_of_error(self.code, error), self._moment)

    def _contracts(self, seconds: float = _STEP_SECONDS) -> Iterator[Contract]:
        for setup in self._setups:
            deadline = perf_counter() + seconds
            for seed in range(setup.seed, setup.seed + _MOST_SEEDS):
                yield replace(setup, seed=seed)
                if perf_counter() > deadline:
                    break

    def _repeat(self, name: str) -> GameStep:
        games = 0
        for contract in self._contracts():
            for check in CHECKS[name]:
                check(contract)
            games += 1
        return GameStep(name, "ok", f"from {games} start{'s' * (games > 1)}")

    def _start(self, name: str) -> GameStep:
        self._repeat(name)
        engine, first = self._engine, self._setups[0]
        for preset in engine.presets if not (first.options or first.map_text) else ():
            replace(first, options={"preset": preset}).starts()
        for wanted, found in lookalikes(engine, _OPTIONAL, 0.92).items():
            if getattr(engine, wanted) is getattr(Game, wanted):
                raise Doubt(f"Arena does not use `{found}`. Did you mean `{wanted}`?")
        counts = " and ".join(str(setup.seats) for setup in self._setups)
        return GameStep(name, "ok", f"with {counts} seat{'s' * (counts != '1')}")

    def _random_play(self, name: str) -> GameStep:
        step = self._repeat(name)
        if self._engine.sample_action is not Game.sample_action:
            return step
        if not any(contract.shows_guesses_to_matter() for contract in self._contracts()):
            raise NoActionError(
                "Arena's guesses at an action do no more than None does. "
                "Define sample_action(self, seat, rng), which returns a random legal action."
            )
        return GameStep(name, "ok", "with guessed actions, since there is no sample_action")

    def _purity(self, name: str) -> GameStep:
        for contract in self._contracts():
            with self._watch.watching(), suppress(NoActionError):
                list(contract.trace())
        found = self._watch.found_in(self.code)
        for source in sorted(found.keys() - {FILE}):
            fix = "Count turns, not time." if source == CLOCK else blame.SEED_FIX
            return GameStep(name, "FAILED", f"it uses {source}. {fix}", found[source])
        if found:
            fix = "That does not count for the matches' ids, so put the data into the code."
            return GameStep(name, "warning", f"it opens a file. {fix}", found[FILE])
        return GameStep(name, "ok", "no clock, file or unseeded chance was seen")

    def trace(self) -> dict[str, dict[str, str]]:
        """Every process must play the same positions, so their number is limited here, and not the time."""
        hashes = {}
        # A step has reported any exception. If only this process raises one, its trace is shorter.
        with suppress(Exception):
            for setup in self._setups:
                seeds = range(setup.seed, setup.seed + _MOST_SEEDS)
                games = (replace(setup, seed=seed, trace_seconds=math.inf).trace() for seed in seeds)
                for told in islice(chain.from_iterable(games), _TRACED_POSITIONS // len(self._setups)):
                    hashes[self._moment] = {member: hash_text(text.decode()) for member, text in told.items()}
        return hashes
