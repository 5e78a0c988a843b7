"""What the step interface promises, as checks that any game can be put through. Play is seeded and random.

To bound the cost, a game is played to its natural end once, and most checks look at its first `SHORT` steps.
"""

import gc
import json
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from random import Random
from time import perf_counter
from types import ModuleType
from typing import Any, NoReturn, TypeAlias

import msgspec

from arena.engines.blame import SEED_FIX, GameCodeError, place_of_member
from arena.engines.completion import MAX_TURNS, Managed
from arena.engines.outputs import (
    MAX_REASON_BYTES,
    as_sent,
    checked_forfeits,
    checked_result,
    first_difference,
    outputs,
    snapshot,
)
from arena.errors import ArenaError
from arena.games.dice import Dice
from arena.games.interface import IN_PROGRESS, TURN_LIMIT, Game, Json, NoActionError
from arena.match.facts import checked_facts
from arena.match.protocol import MAX_NESTING

Actions: TypeAlias = Mapping[int, Json]

SHORT = 12
LONGEST_GAME = 20_000
ODD_ACTIONS: list[Json] = [
    *(None, True, False, 0, -1, 2.5, 1e308, 10**30, 10**4000, "", "?", "\n", "x" * 10_000),
    *([], [None], [[]], [{}], [0, 0], [[0, 0, "?"]], [[-1, 10**30, None]], [["?"] * 3] * 1000),
    *({}, {"": None}, {"?": {"?": []}}, json.loads("[" * MAX_NESTING + "]" * MAX_NESTING)),
]
"""A bot can send any of these."""
_ODD_PARTS: list[Json] = [None, True, -1, 2.5, 10**30, "?", [], {}]
_MOST_SPOILED = 60

UNSEEDED_FIX = f"{SEED_FIX} Sort a set before you go through it."
_PLAYING_FIX = "Define playing(self): the seats that may yet be asked to act."


class Doubt(Exception):  # noqa: N818 (It is no error.)
    """The game keeps the contract, but may not do what its author wants."""


@dataclass
class Contract:
    """A check raises `GameCodeError`, `Doubt`, what the game raised, or `NoActionError` if it cannot be made."""

    engine: type[Game[Any]]
    seats: int
    options: Mapping[str, Json]
    map_text: str | None = None
    seed: int = 1
    seconds: float = math.inf
    """A whole game is given up after this time."""
    trace_seconds: float = 0
    """A trace goes on for this time, if that takes it beyond `SHORT` steps."""
    odd_actions: list[Json] = field(default_factory=lambda: ODD_ACTIONS)
    before_step: Callable[["Contract", int, Actions], None] = lambda _self, _turn, _actions: None

    def start(self, **options: Json) -> Game[Any]:
        self.before_step(self, 0, {})
        options = {**self.options, **options}
        return self.engine.create(seats=self.seats, seed=self.seed, map_text=self.map_text, **options)

    def positions(self, game: Game[Any], steps: int = SHORT, seed: int = 0) -> Iterator[Game[Any]]:
        """Play at random, and pause at the start and after each step."""
        rng, last = Random(seed + self.seed), game.turn + steps
        yield game
        while game.to_move() and game.turn < last:
            self._step(game, random_actions(game, rng))
            yield game

    def advance(self, game: Game[Any], steps: int = SHORT, seed: int = 0) -> Game[Any]:
        return list(self.positions(game, steps, seed))[-1]

    def trace(self) -> Iterator[dict[str, bytes]]:
        """The random actions and all outputs at each position, which the seed alone must decide."""
        game, rng, deadline = self.start(), Random(self.seed), perf_counter() + self.trace_seconds
        yield snapshot(game)
        while game.to_move() and (game.turn < SHORT or perf_counter() < deadline):
            self._step(game, deepcopy(actions := random_actions(game, rng)))
            yield {"sample_action": msgspec.json.encode(actions), **snapshot(game)}

    def _step(self, game: Game[Any], actions: Actions, dropped: Collection[int] = ()) -> dict[int, str]:
        self.before_step(self, turn := game.turn + 1, actions)
        forfeits = game.step(actions, dropped)
        if game.turn != turn:
            self._fail("_step", "_step changed self.turn. Leave that to Arena.")
        return forfeits

    def _running_after(self, steps: int) -> Game[Any]:
        """The game after so many random steps, or else just before its last."""
        game = self.advance(self.start(), steps)
        return game if game.to_move() else self.advance(self.start(), game.turn - 1)

    def _fail(self, member: str, message: str) -> NoReturn:
        raise GameCodeError(message, place_of_member(self.engine, member))

    def require_consistent(self, game: Game[Any]) -> None:
        to_move, playing, result = game.to_move(), game.playing(), game.result()
        checked_result(game, result)
        for member, seats in ("to_move", to_move), ("playing", playing):
            if seats != [seat for seat in range(game.seats) if seat in seats]:
                self._fail(member, f"{member} gives {seats!r:.60}. Give an ascending list of seats.")
        if not set(to_move) <= set(playing) or bool(to_move) != bool(playing):
            self._fail("playing", f"playing gives {playing} while to_move gives {to_move}. {_PLAYING_FIX}")
        if bool(to_move) != (result.reason == IN_PROGRESS):
            fix = "Give IN_PROGRESS while a seat is to move, and only then."
            self._fail("result", f"the reason is {result.reason!r:.60} while to_move gives {to_move}. {fix}")

    def starts(self) -> None:
        snapshot(game := self.start())
        self.require_consistent(game)
        if not game.to_move():
            self._fail("to_move", "the game is over at its start. Give the seats that act first.")

    def has_valid_facts(self) -> None:
        if not isinstance(facts := (game := self.start()).facts(), dict):
            self._fail("facts", "facts gives no dict. Give values by name.")
        try:
            checked_facts(facts)
        except ArenaError as error:
            self._fail("facts", str(error))
        if (snapshot(game), facts) != (snapshot(twin := self.start()), twin.facts()):
            self._fail("facts", "facts varies, or changes the game. Only read the state there.")

    def samples_legal_actions(self) -> None:
        game, rng = self.start(), Random(self.seed)
        while game.to_move() and game.turn < SHORT:
            actions = random_actions(game, rng)
            sent = {seat: as_sent(game, "sample_action", action) for seat, action in actions.items()}
            if actions != sent:
                self._fail("sample_action", "an action is no plain JSON. Use lists, not tuples.")
            if forfeits := self._step(game, actions):
                self._fail("sample_action", f"the rules forfeit a sampled action: {forfeits!s:.200}.")
            if actions != sent:
                self._fail("_step", "_step changed an action, which the replay keeps. Copy it.")

    def shows_guesses_to_matter(self) -> bool:
        """If the rules let any action pass, Arena's guesses may all be passes, and play would try no rule."""
        guessed, idle = self.advance(self.start()), self.start()
        try:
            while idle.to_move() and idle.turn < SHORT:
                idle.step({})
        except Exception:  # The check of odd actions reports this.
            return True
        return snapshot(guessed) != snapshot(idle)

    def ends(self) -> None:
        game, deadline = self.start(), perf_counter() + self.seconds
        playing, best = set(game.playing()), -math.inf
        for _ in self.positions(game, LONGEST_GAME):
            self.require_consistent(game)
            if not playing.issuperset(game.playing()):
                self._fail("playing", f"a seat came back into the game. {_PLAYING_FIX}")
            playing, best = set(game.playing()), max(best, game.result().scores[0])
            if playing and perf_counter() > deadline:
                raise Doubt(f"the end was not seen: {game.turn:,} random turns took over {self.seconds:g} s.")
        if playing and (game.options.max_turns or 0) > LONGEST_GAME:
            raise Doubt(f"the end was not seen in {LONGEST_GAME:,} random turns. Lower max_turns to see it.")
        if playing:
            self._fail("to_move", f"play had not ended in {game.turn:,} turns. Give max_turns a default.")
        self._require_plain(game)
        if isinstance(game, Managed) and game.turn == MAX_TURNS == game.options.max_turns:
            raise Doubt(f"play went on until Arena's limit of {game.turn:,} turns. Is to_move ever []?")
        if isinstance(game, Managed) and game.seats == 1 and best > game.result().scores[0]:
            raise Doubt("a bot would score more by a fault than by playing on. Score an unfinished game low.")

    def is_deterministic(self) -> None:
        # The games take turns, so that a part which they share makes them differ.
        for turn, pair in enumerate(zip(self.trace(), self.trace(), strict=False)):
            if member := first_difference(*pair):
                method = "sample_action" if member == "sample_action" else "_step" if turn else "__init__"
                self._fail(method, f"one seed gave two different games: `{member}` differs. {UNSEEDED_FIX}")

    def _require_plain(self, game: Game[Any]) -> tuple[dict[str, Json], dict[str, Json]]:
        """Return the outputs, and a copy of them."""
        told = outputs(game)
        sent = {member: as_sent(game, member, value) for member, value in told.items()}
        if member := first_difference(told, sent):
            self._fail(member, f"{member} gives no plain JSON. Use lists, text as keys, and finite numbers.")
        if not _is_integers(told["integer_state"]):
            self._fail("integer_state", "integer_state gives more than lists and integers.")
        if list(map(game.observe_json, range(game.seats))) != list(map(msgspec.json.encode, told["observe"])):
            self._fail("observe", "a bot is not sent what observe gives. Change nothing in observe.")
        return told, sent

    def gives_plain_json(self) -> None:
        kept = list(map(self._require_plain, self.positions(game := self.start())))
        game.drop([0])
        for told, sent in [*kept, self._require_plain(game)]:
            if member := first_difference(told, sent):
                self._fail(member, f"what {member} had returned changed later. Return a copy.")
            if told["setup"] != kept[0][0]["setup"]:
                self._fail("setup", "setup changes as the game goes on. Put what changes into observe.")

    def is_not_changed_by_looking(self) -> None:
        watched, fix = self.start(), "Change the state, and draw from its dice, only in _step."
        for _ in self.positions(watched):
            backwards = [watched.observe(seat) for seat in reversed(range(watched.seats))]
            random_actions(watched, Random(99))
            if outputs(watched)["observe"] != backwards[::-1]:
                self._fail("observe", f"a seat that looks twice sees different things. {fix}")
        if snapshot(watched) != snapshot(self.advance(self.start())):
            self._fail("", f"a game that was looked at went another way. {fix}")

    def clones(self) -> None:
        fix = "Keep all state in `self`, and copy in `clone` what a step changes."
        game = self._running_after(2)
        before, twin = snapshot(game), game.clone()
        self.advance(game.clone(), seed=5).drop([0])
        if snapshot(game) != before:
            self._fail("clone", f"a clone's steps change the original. {fix}")
        after = snapshot(self.advance(game, seed=6))
        if (snapshot(twin), snapshot(self.advance(twin, seed=6))) != (before, after):
            self._fail("clone", f"a clone does not play on as its original did. {fix}")

    def takes_any_action(self) -> None:
        """The seed decides the turn and the seat, so that further seeds reach further rules."""
        try:
            game = self._running_after(self.seed % SHORT)
            sound = random_actions(game, Random(0))
        except NoActionError:
            game = self.start()
            for action in self.odd_actions:
                self._try_action(game, dict.fromkeys(game.to_move(), action), game.to_move())
            raise
        seat = list(sound)[(self.seed - 1) % len(sound)]
        for action in [*self.odd_actions, *list(_spoiled(sound[seat]))[:_MOST_SPOILED]]:
            self._try_action(game, {**sound, seat: action}, [seat])

    def _try_action(self, game: Game[Any], actions: dict[int, Json], odd_seats: list[int]) -> None:
        checked_forfeits(game, forfeits := self._step(trial := game.clone(), actions))
        for seat, reason in forfeits.items():
            if seat not in odd_seats:
                self._fail("_step", "a seat with a legal action was forfeited.")
            if seat in trial.playing():
                self._fail("_step", "a forfeited seat plays on. Drop it.")
            if len(reason.encode()) > MAX_REASON_BYTES:
                self._fail("_step", f"a reason has over {MAX_REASON_BYTES} bytes. Write {{action!r:.40}}.")
        self.require_consistent(trial)

    def _after(self, game: Game[Any], actions: Actions, dropped: Collection[int] = ()) -> object:
        return self._step(trial := game.clone(), actions, dropped), snapshot(trial)

    def ignores_other_seats(self) -> None:
        game = self.start()
        if self._after(game, {}) != self._after(game, dict.fromkeys(game.to_move())):
            self._fail("_step", "a missing action is not taken as None. Use actions.get(seat).")
        game.drop([game.seats - 1] if game.seats > 2 else [])
        actions, extra = random_actions(game, Random(0)), dict.fromkeys(range(game.seats), "?")
        if actions and self._after(game, actions) != self._after(game, extra | actions):
            self._fail("_step", "an action out of turn counted. Read only those of the seats to move.")

    def _require_out(self, game: Game[Any], seats: list[int], member: str) -> None:
        for _ in self.positions(game, 2):
            if not set(seats).isdisjoint(game.playing()):
                self._fail(member, "a dropped seat plays on. Take it out.")
            self.require_consistent(game)

    def drops(self) -> None:
        for game in self.positions(self.start(), 4):
            for leaving in ([0], [game.seats - 1], list(range(game.seats))):
                (trial := game.clone()).drop(leaving)
                if trial.turn != game.turn:
                    self._fail("_drop", "_drop changed self.turn. Leave that to Arena.")
                self._require_out(trial, leaving, "_drop")
            actions = random_actions(game, Random(0))
            for silent in (list(actions)[:1], list(actions)) if actions else ():
                answered = {seat: action for seat, action in actions.items() if seat not in silent}
                forfeits = self._step(trial := game.clone(), answered, silent)
                if forfeits or self._after(game, actions, silent) != ({}, snapshot(trial)):
                    self._fail("_step", "a dropped seat's action counted. Take the seats in `dropped` out.")
                self._require_out(trial, silent, "_step")

    def stops_at_max_turns(self) -> None:
        fix = "A game that defines _drop must stop there itself, with the reason TURN_LIMIT."
        for limit in (1, 3):
            self.require_consistent(game := self.advance(self.start(max_turns=limit)))
            if game.to_move() or game.turn > limit:
                self._fail("to_move", f"with max_turns={limit}, the game plays on. {fix}")
            ending = game.turn, game.result().reason
            if ending != (limit, TURN_LIMIT) and self.advance(self.start(), limit).to_move():
                self._fail("result", f"with max_turns={limit}, the last turn and reason are {ending}. {fix}")

    def declares_its_chance(self) -> None:
        """Two seeds rarely give one start, so this swaps the seed and all dice that the engine keeps."""
        game, twin = self.start(), self.start()
        if game.has_chance():
            return
        twin.seed += 1
        if twin.integer_state() != game.integer_state():  # The seed is shown, so starts never look alike.
            twin.seed -= 1
        for dice in _kept_dice(twin, set()):
            dice.bits() if isinstance(dice, Dice) else dice.seed(dice.random())
        if snapshot(self.advance(twin, 4 * SHORT)) != snapshot(self.advance(game, 4 * SHORT)):
            message = (
                "the seed matters after the start, so matches that only look alike would be rated as one. "
                "Make has_chance(self) return True."
            )
            if self.engine.has_chance is Game.has_chance:
                raise Doubt(message)
            self._fail("has_chance", message)


CHECKS: dict[str, list[Callable[[Contract], None]]] = {
    "start": [Contract.starts],
    "random play": [Contract.samples_legal_actions],
    "ending": [Contract.ends],
    "determinism": [Contract.is_deterministic],
    "looking": [Contract.is_not_changed_by_looking],
    "plain JSON": [Contract.gives_plain_json],
    "clone": [Contract.clones],
    "any action": [Contract.takes_any_action, Contract.ignores_other_seats],
    "drops": [Contract.drops],
    "max_turns": [Contract.stops_at_max_turns],
    "chance": [Contract.declares_its_chance],
    "facts": [Contract.has_valid_facts],
}
"""The checks, under the names of the steps of `arena check-game`."""


def random_actions(game: Game[Any], rng: Random) -> dict[int, Json]:
    return {seat: game.sample_action(seat, rng) for seat in game.to_move()}


def _is_integers(value: Json) -> bool:
    return all(map(_is_integers, value)) if type(value) is list else type(value) is int


def _spoiled(action: Json) -> Iterator[Json]:
    """A well-formed action with one part at a time replaced, which reaches deeper than pure rubbish."""
    if type(action) is int:
        yield float(action)  # It equals the legal number, but is no index.
    keys = range(len(action)) if isinstance(action, list) else action if isinstance(action, dict) else ()
    for key in list(keys)[:3]:
        for part in [*_ODD_PARTS, *_spoiled(action[key])]:
            copy = action.copy()
            copy[key] = part
            yield copy


def _kept_dice(value: object, seen: set[int]) -> Iterator[Dice | Random]:
    if isinstance(value, Dice | Random):
        yield value
    elif id(value) not in seen and not isinstance(value, type | ModuleType) and not callable(value):
        seen.add(id(value))
        for part in gc.get_referents(value):
            yield from _kept_dice(part, seen)
