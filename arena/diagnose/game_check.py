"""A worker does `arena check-game`, from loading the game on, so that no game can hang the command."""

import os
import reprlib
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from time import monotonic
from typing import Any

from arena.config.maps import coerce_options
from arena.diagnose.contract import CHECKS, Contract, Doubt
from arena.diagnose.game_steps import (
    GameCheckRecord,
    GameCheckSpec,
    GameCheckUpdate,
    GameStep,
    Moment,
    Running,
    TracedPosition,
)
from arena.diagnose.purity import CallWatch
from arena.engines.blame import (
    SEED_FIX,
    GameCodeError,
    blaming,
    code_of,
    in_one_line,
    innermost,
    place_of_error,
    place_of_member,
)
from arena.engines.members import lookalikes
from arena.errors import InputError
from arena.games.interface import Game, GameError, Json, NoActionError
from arena.registry import game_class, open_engine, read_map

START, RANDOM_PLAY, DETERMINISM, *_LATER_STEPS = CHECKS
PURITY, PROCESSES = "purity", "processes"
STEPS = START, RANDOM_PLAY, DETERMINISM, *_LATER_STEPS, PURITY, PROCESSES
_COMPARING = ("looking", "clone", "drops", "max_turns", "chance", "facts")
"""These steps compare two games, which proves nothing if one seed gives different ones."""

# A quick game is checked with many seeds, and a slow one with the first alone.
_MOST_SEEDS, _STEP_SECONDS = 24, 0.1
_WHOLE_GAME_SECONDS, _WATCHED_SECONDS = 5.0, 0.5
_TRACED_POSITIONS = 120
_SAMPLE_SECONDS = 0.1
_ACTION_FIX = "Check the action's type and range first, and forfeit a bad one."
_GUESS_FIX = "Fix that, and define sample_action(self, seat, rng) if a legal action is hard to guess."
_OPTIONAL = [name for name in (*vars(Game), *Game.__annotations__) if not name.startswith("_")]

_short = reprlib.Repr().repr


def check_game(spec: GameCheckSpec, send: Callable[[GameCheckUpdate], None]) -> GameCheckRecord:
    """Report each step but `PROCESSES`, for which the caller compares the traces of several workers."""
    lock = threading.Lock()

    def report(update: GameCheckUpdate) -> None:
        with lock:
            send(update)

    report(Moment("loading"))
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
        try:
            check = _GameCheck(spec, report)
            with _sampling(check.engine, report):
                check.find_setups()
                if spec.trace_only or check.run():
                    return GameCheckRecord(spec.id, check.trace())
        except InputError as error:
            return GameCheckRecord(spec.id, refusal=str(error))
    return GameCheckRecord(spec.id)


@contextmanager
def _sampling(engine: type[Game[Any]], report: Callable[[Running], None]) -> Iterator[None]:
    done, checker = threading.Event(), threading.get_ident()

    def sample() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            if place := innermost(engine, traceback.walk_stack(sys._current_frames()[checker])):
                report(Running(str(place)))

    (sampler := threading.Thread(target=sample)).start()
    try:
        yield
    finally:
        done.set()
        sampler.join()


class _GameCheck:
    def __init__(self, spec: GameCheckSpec, report: Callable[[GameCheckUpdate], None]) -> None:
        self._spec, self._report, self._moment = spec, report, ""
        self._watch = CallWatch()
        with self._watch.watching():
            self._name = open_engine(spec.game)
        self.engine = game_class(self._name)
        self._setups: list[Contract] = []

    def find_setups(self) -> None:
        """Unless the user or a map says otherwise, the usual number of seats is checked, and the highest."""
        spec, engine = self._spec, self.engine
        try:
            with blaming(engine):
                text, seats = (
                    read_map(self._name, Path(spec.map_file), spec.seats)
                    if spec.map_file
                    else (None, engine.resolve_seats(spec.seats, None))
                )
                first = Contract(engine, seats, coerce_options(self._name, spec.options), text, spec.seed)
                first.start()
        except GameError as error:
            raise InputError(f"{self._name}: {error}") from None
        counts = {seats} if spec.seats or text else {seats, engine.seat_counts[-1]}
        for count in sorted(counts):
            note = partial(self._note, f"{count} seats, " * (len(counts) > 1))
            setup = replace(first, seats=count, seconds=_WHOLE_GAME_SECONDS, before_step=note)
            # The options may not suit so many seats. Any other exception fails the first step.
            with suppress(GameError):
                with suppress(GameCodeError):
                    setup.start()
                self._setups.append(setup)

    def _note(self, seats: str, seed: int, turn: int, actions: Mapping[int, Json]) -> None:
        moves = "".join(f", seat {seat} playing {_short(action)}" for seat, action in actions.items())
        self._moment = f"{seats}seed {seed}, {f'turn {turn}' if turn else 'the start'}{moves:.300}"
        self._report(Moment(self._moment))

    def run(self) -> bool:
        """Say whether it makes sense to compare this game across processes."""
        taken: dict[str, GameStep] = {}
        for name in STEPS[:-1]:
            failed = {
                step.name: (step.message, step.place) for step in taken.values() if step.mark == "FAILED"
            }
            if START in failed or (DETERMINISM in failed and name in _COMPARING):
                step = GameStep(name, "not tried")
            else:
                step = self._take(name)
            for earlier, failure in failed.items():
                if failure == (step.message, step.place):
                    step = GameStep(name, "not tried", f"it fails as in {earlier}")
            taken[name] = step
            self._report(step)
        return taken[DETERMINISM].mark == "ok"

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
            message = f"no guess at an action was accepted, and one raised {in_one_line(cause)}. {_GUESS_FIX}"
            return GameStep(name, "FAILED", message, _text(place_of_error(self.engine, cause)))
        except GameCodeError as error:
            return GameStep(name, "FAILED", error.message, _text(error.place), self._moment)
        except (Exception, SystemExit) as error:
            place = place_of_error(self.engine, error)
            fix = _ACTION_FIX if name == "any action" else ""
            return GameStep(
                name, "FAILED", f"it raised {in_one_line(error)}. {fix}".strip(), _text(place), self._moment
            )

    def _contracts(self, seconds: float = _STEP_SECONDS) -> Iterator[Contract]:
        for setup in self._setups:
            deadline = monotonic() + seconds
            for seed in range(setup.seed, setup.seed + _MOST_SEEDS):
                yield replace(setup, seed=seed)
                if monotonic() > deadline:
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
        first = self._setups[0]
        for preset in self.engine.presets if not (first.options or first.map_text) else ():
            replace(first, options={"preset": preset}).starts()
        for wanted, found in lookalikes(self.engine, _OPTIONAL, cutoff=0.92).items():
            if getattr(self.engine, wanted) is getattr(Game, wanted):
                message = f"Arena does not use `{found}`. Did you mean `{wanted}`?"
                return GameStep(name, "warning", message, _text(place_of_member(self.engine, found)))
        counts = " and ".join(str(setup.seats) for setup in self._setups)
        return GameStep(name, "ok", f"with {counts} seat{'s' * (counts != '1')}")

    def _random_play(self, name: str) -> GameStep:
        step = self._repeat(name)
        if self.engine.sample_action is not Game.sample_action:
            return step
        if not any(contract.shows_guesses_to_matter() for contract in self._contracts()):
            raise NoActionError(
                "Arena's guesses at an action do no more than None does. "
                "Define sample_action(self, seat, rng), which returns a random legal action."
            )
        return GameStep(name, "ok", "with guessed actions, since there is no sample_action")

    def _purity(self, name: str) -> GameStep:
        stuck = None
        for contract in self._contracts():
            deadline = monotonic() + _WATCHED_SECONDS
            try:
                with self._watch.watching():
                    for _ in contract.trace(sys.maxsize):
                        if monotonic() > deadline:
                            break
            except NoActionError as error:
                stuck = error
        found = self._watch.found_in(code_of(self.engine))
        for source, place in found.items():
            if source != "a file":
                fix = "Count turns, not time." if source == "the clock" else SEED_FIX
                return GameStep(name, "FAILED", f"it uses {source}. {fix}", str(place))
        if found:
            message = (
                "it opens a file. That does not count for the matches' ids, so put the data into the code."
            )
            return GameStep(name, "warning", message, str(found["a file"]))
        if stuck:
            raise stuck
        return GameStep(name, "ok", "it used no clock, file or unseeded chance")

    def trace(self) -> list[TracedPosition]:
        """Every process must play the same positions, so their number is limited here, and not the time."""
        positions = []
        with suppress(
            Exception
        ):  # A step has reported this. If only this process raises, its trace is shorter.
            for setup in self._setups:
                for position in islice(_traced(setup), _TRACED_POSITIONS // len(self._setups)):
                    positions.append(position)
        return positions


def _traced(setup: Contract) -> Iterator[TracedPosition]:
    for seed in range(setup.seed, setup.seed + _MOST_SEEDS):
        for turn, told in enumerate(replace(setup, seed=seed).trace(_TRACED_POSITIONS)):
            yield TracedPosition(
                seed, turn, {key: blake2b(text, digest_size=8).digest() for key, text in told.items()}
            )


def _text(place: object) -> str:
    return str(place) if place else ""
