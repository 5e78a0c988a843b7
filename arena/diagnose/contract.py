"""What the step interface promises, as checks that any game can be put through. Play is seeded and random.

To bound the cost, a game is played to its natural end once, and the other checks look at its first `SHORT` steps.
"""

import gc
import json
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from time import monotonic
from types import ModuleType
from typing import Any

import msgspec

from arena.engines.blame import SEED_FIX, GameCodeError, place_of_member
from arena.engines.completion import MAX_TURNS, Managed
from arena.engines.outputs import (
    MAX_REASON_BYTES,
    as_sent,
    checked_forfeits,
    checked_result,
    checked_seats,
    first_difference,
    outputs,
    snapshot,
)
from arena.errors import ArenaError
from arena.games.dice import Dice
from arena.games.interface import IN_PROGRESS, TURN_LIMIT, Game, GameError, Json, NoActionError
from arena.match.facts import checked_facts
from arena.match.protocol import MAX_NESTING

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
_CLONE_FIX = "Keep all state in `self`, and copy in `clone` whatever a step changes."


class Doubt(Exception):  # noqa: N818 (It is no error.)
    """The game keeps the contract, but may not do what its author wants."""


@dataclass
class Contract:
    """Each public method without arguments is a check. It raises `GameCodeError`, `Doubt`, or what the game raised.

    `NoActionError` means that the check could not be made.
    """

    engine: type[Game[Any]]
    seats: int
    options: Mapping[str, Json]
    map_text: str | None = None
    seed: int = 1
    seconds: float = math.inf
    """A whole game is given up after this time."""
    odd_actions: list[Json] = field(default_factory=lambda: ODD_ACTIONS)
    before_step: Callable[[int, int, Mapping[int, Json]], None] = lambda _seed, _turn, _actions: None

    def start(self, **options: Json) -> Game[Any]:
        self.before_step(self.seed, 0, {})
        return self.engine.create(
            seats=self.seats, seed=self.seed, map_text=self.map_text, **{**self.options, **options}
        )

    def positions(self, game: Game[Any], steps: int = SHORT, seed: int = 0) -> Iterator[Game[Any]]:
        """Play at random, and pause at the start and after each step."""
        rng = Random(seed + self.seed)
        yield game
        for _ in range(steps):
            if not game.to_move():
                return
            self._step(game, random_actions(game, rng))
            yield game

    def advance(self, game: Game[Any], steps: int = SHORT, seed: int = 0) -> Game[Any]:
        for _ in self.positions(game, steps, seed):
            pass
        return game

    def _step(
        self, game: Game[Any], actions: Mapping[int, Json], dropped: Collection[int] = ()
    ) -> dict[int, str]:
        self.before_step(self.seed, game.turn + 1, actions)
        return game.step(actions, dropped)

    def _running_after(self, steps: int) -> Game[Any]:
        """The game after so many random steps, or else just before its last."""
        game = self.advance(self.start(), steps)
        return game if game.to_move() else self.advance(self.start(), game.turn - 1)

    def _require(self, holds: object, member: str, message: str) -> None:
        if not holds:
            raise GameCodeError(message, place_of_member(self.engine, member))

    def _require_same(
        self, one: dict[str, bytes], other: dict[str, bytes], member: str, cause: str, fix: str
    ) -> None:
        differing = first_difference(one, other)
        self._require(not differing, member, f"{cause}: `{differing}` differs. {fix}")

    def require_consistent(self, game: Game[Any]) -> None:
        to_move, playing, result = game.to_move(), game.playing(), game.result()
        checked_result(game, result)
        checked_seats(game, "playing", playing)
        in_order = to_move == checked_seats(game, "to_move", to_move)
        self._require(in_order, "to_move", "to_move gives no ascending list. Sort it, with each seat once.")
        self._require(
            set(to_move) <= set(playing) and bool(to_move) == bool(playing),
            "playing",
            f"playing gives {playing} while to_move gives {to_move}. Give all seats that may yet be asked to act.",
        )
        self._require(
            bool(to_move) == (result.reason == IN_PROGRESS),
            "result",
            f"the reason is {result.reason!r:.60} while to_move gives {to_move}. "
            "Give IN_PROGRESS while a seat is to move, and only then.",
        )

    @cached_property
    def finished(self) -> Game[Any]:
        """The game at its natural end. Callers must leave it as it is."""
        game, deadline = self.start(), monotonic() + self.seconds
        playing = set(game.playing())
        for _ in self.positions(game, LONGEST_GAME):
            self.require_consistent(game)
            self._require(
                set(game.playing()) <= playing,
                "playing",
                "a seat came back into the game. Define playing(self): the seats that may yet be asked to act.",
            )
            playing = set(game.playing())
            if playing and monotonic() > deadline:
                raise Doubt(f"the end was not seen: {game.turn:,} random turns took over {self.seconds:g} s.")
        if game.to_move() and (game.options.max_turns or 0) > LONGEST_GAME:
            raise Doubt(f"the end was not seen in {LONGEST_GAME:,} random turns. Lower max_turns to see it.")
        self._require(
            not game.to_move(),
            "to_move",
            f"random play had not ended after {LONGEST_GAME:,} turns. Give max_turns a default, and stop there.",
        )
        return game

    def starts(self) -> None:
        game = self.start()
        self.require_consistent(game)
        snapshot(game)
        self._require(
            game.to_move(), "to_move", "the game is over at its start. Give the seats that act first."
        )

    def has_valid_facts(self) -> None:
        game = self.start()
        before, facts = snapshot(game), game.facts()
        self._require(isinstance(facts, dict), "facts", "facts gives no dict. Give values by name.")
        try:
            checked_facts(facts)
        except ArenaError as error:
            raise GameCodeError(str(error), place_of_member(self.engine, "facts")) from None
        self._require(facts == self.start().facts(), "facts", f"one seed gave different facts. {SEED_FIX}")
        self._require_same(
            before, snapshot(game), "facts", "facts changes the game", "Only read the state there."
        )

    def samples_legal_actions(self) -> None:
        game, rng = self.start(), Random(self.seed)
        while game.to_move() and game.turn < SHORT:
            actions, turn = random_actions(game, rng), game.turn
            sent = {seat: as_sent(game, "sample_action", action) for seat, action in actions.items()}
            self._require(
                actions == sent, "sample_action", "an action is no plain JSON. Use lists, not tuples."
            )
            forfeits = self._step(game, actions)
            message = f"the rules forfeit a sampled action: {forfeits!s:.200}. Sample only legal ones."
            self._require(not forfeits, "sample_action", message)
            self._require(
                actions == sent, "_step", "_step changed an action, which the replay keeps. Copy it."
            )
            self._require(game.turn == turn + 1, "_step", "_step changed self.turn. Leave that to Arena.")

    def ends(self) -> None:
        game = self.finished
        if isinstance(game, Managed) and game.turn == MAX_TURNS == game.options.max_turns:
            raise Doubt(
                f"random play went on until Arena's limit of {MAX_TURNS:,} turns. "
                "If the game should have ended, make to_move give [] then."
            )

    def stays_finished(self) -> None:
        game = self.finished.clone()
        before = snapshot(game)
        self._require_plain(game, outputs(game))
        self._require_sent_as_observed(game)
        with suppress(GameError):
            game.step({})
            self._require(False, "step", "a finished game takes another step. Override _step, not step.")
        game.drop(range(game.seats))
        self._require_same(
            before, snapshot(game), "drop", "a finished game changes", "Override _drop, not drop."
        )

    def is_deterministic(self) -> None:
        cause = "one seed gave two different games"
        self._require_same(snapshot(self.start()), snapshot(self.start()), "__init__", cause, UNSEEDED_FIX)
        first = [snapshot(game) for game in self.positions(self.start())]
        for seen, game in zip(first, self.positions(self.start()), strict=False):
            self._require_same(
                seen, snapshot(game), "_step" if game.turn else "__init__", cause, UNSEEDED_FIX
            )

    def _require_plain(self, game: Game[Any], told: dict[str, Json]) -> dict[str, Json]:
        """Return a copy of the outputs."""
        sent = {member: as_sent(game, member, value) for member, value in told.items()}
        member = first_difference(told, sent)
        message = f"{member} gives no plain JSON. Use lists, keys that are text, and finite numbers."
        self._require(not member, member, message)
        self._require(_is_integers(told["integer_state"]), "integer_state", "give only lists and integers.")
        self._require(isinstance(told["draw"], str) and told["draw"].strip(), "draw", "draw gives no text.")
        return sent

    def gives_plain_json(self) -> None:
        game, kept = self.start(), []
        for _ in self.positions(game):
            kept.append((told := outputs(game), self._require_plain(game, told)))
        game.drop([0])
        for told, sent in kept:
            member = first_difference(told, sent)
            self._require(not member, member, f"what {member} had returned changed later. Return a copy.")
            message = "setup changes as the game goes on. Put what changes into observe."
            self._require(told["setup"] == kept[0][0]["setup"], "setup", message)

    def _require_sent_as_observed(self, game: Game[Any]) -> None:
        for seat in range(game.seats):
            same = game.observe_json(seat) == msgspec.json.encode(game.observe(seat))
            self._require(same, "observe", "a bot is not sent what observe gives. Change nothing in observe.")

    def sends_what_it_observes(self) -> None:
        game = self.start()
        for _ in self.positions(game):
            self._require_sent_as_observed(game)
        game.drop([0])
        self._require_sent_as_observed(game)

    def is_not_changed_by_looking(self) -> None:
        watched, fix = self.start(), "Change the state, and draw from its dice, only in _step."
        for _ in self.positions(watched):
            backwards = [watched.observe(seat) for seat in reversed(range(watched.seats))]
            random_actions(watched, Random(99))
            same = outputs(watched)["observe"] == backwards[::-1]
            self._require(same, "observe", f"a seat that looks twice sees different things. {fix}")
        unwatched = snapshot(self.advance(self.start()))
        self._require_same(
            snapshot(watched), unwatched, "", "a game that was looked at went another way", fix
        )

    def needs_no_looking(self) -> None:
        watched, unwatched = (self.positions(self.start(), 4 * SHORT) for _ in range(2))
        for game, twin in zip(watched, unwatched, strict=False):
            sent = [game.observe_json(seat) for seat in range(game.seats)]
            if game.turn % 7 in (0, 2):
                self._require(
                    [twin.observe_json(seat) for seat in range(game.seats)] == sent,
                    "observe",
                    "an observation depends on which earlier ones were asked for. Change the state only in _step.",
                )

    def clones(self) -> None:
        game = self._running_after(2)
        before = snapshot(game)
        twin, wanderer = game.clone(), game.clone()
        self._require_same(before, snapshot(twin), "clone", "a clone is unlike its original", _CLONE_FIX)
        self.advance(wanderer, seed=5).drop([0])
        self._require_same(before, snapshot(game), "clone", "a clone's steps change the original", _CLONE_FIX)
        self.advance(game, seed=6)
        self._require_same(before, snapshot(twin), "clone", "the original's steps change a clone", _CLONE_FIX)
        self.advance(twin, seed=6)
        self._require_same(
            snapshot(game), snapshot(twin), "clone", "a clone plays on differently", _CLONE_FIX
        )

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
        trial = game.clone()
        forfeits = self._step(trial, actions)
        checked_forfeits(trial, forfeits)
        self._require(set(forfeits) <= set(odd_seats), "_step", "a seat with a legal action was forfeited.")
        self._require(
            set(forfeits).isdisjoint(trial.playing()), "_step", "a forfeited seat plays on. Drop it."
        )
        self._require(
            all(len(reason.encode()) <= MAX_REASON_BYTES for reason in forfeits.values()),
            "_step",
            f"a forfeit's reason has over {MAX_REASON_BYTES} bytes. Shorten the action in it, as in {{action!r:.40}}.",
        )
        self.require_consistent(trial)

    def ignores_other_seats(self) -> None:
        game = self.start()
        twin = game.clone()
        same = self._step(game, {}) == self._step(twin, dict.fromkeys(twin.to_move()))
        same = same and snapshot(game) == snapshot(twin)
        self._require(same, "_step", "a missing action is not taken as None. Use actions.get(seat).")

        game = self.start()
        game.drop([game.seats - 1] if game.seats > 2 else [])
        twin = game.clone()
        if actions := random_actions(game, Random(0)):
            extra = {**dict.fromkeys(range(game.seats), "?"), **actions}
            same = self._step(game, actions) == self._step(twin, extra) and snapshot(game) == snapshot(twin)
            self._require(
                same, "_step", "an action out of turn counted. Read only those of the seats to move."
            )

    def _require_out(self, game: Game[Any], seats: list[int], member: str) -> None:
        for _ in self.positions(game, 2):
            self._require(
                set(seats).isdisjoint(game.playing()), member, "a dropped seat plays on. Take it out."
            )
            self.require_consistent(game)

    def drops_between_steps(self) -> None:
        for game in self.positions(self.start(), 4):
            for leaving in ([0], [game.seats - 1], list(range(game.seats))):
                trial = game.clone()
                trial.drop(leaving)
                self._require(
                    trial.turn == game.turn, "_drop", "_drop changed self.turn. Leave that to Arena."
                )
                once = snapshot(trial)
                trial.drop(leaving)
                fix = "Take the seat out of playing."
                self._require_same(once, snapshot(trial), "_drop", "a seat can be dropped twice", fix)
                self._require_out(trial, leaving, "_drop")

    def drops_within_steps(self) -> None:
        fix = "Take the seats in `dropped` out, whatever their actions."
        for game in self.positions(self.start(), 4):
            asked = game.to_move()
            for silent in (asked[:1], asked) if asked else ():
                actions = random_actions(game, Random(0))
                trial, twin = game.clone(), game.clone()
                answered = {seat: actions[seat] for seat in asked if seat not in silent}
                self._require(
                    not self._step(trial, answered, silent), "_step", f"a drop led to a forfeit. {fix}"
                )
                self._step(twin, actions, silent)
                self._require_same(
                    snapshot(trial), snapshot(twin), "_step", "a dropped seat's action counted", fix
                )
                self._require_out(trial, silent, "_step")

    def stops_at_max_turns(self) -> None:
        for limit in (1, 3):
            game = self.advance(self.start(max_turns=limit))
            self.require_consistent(game)
            message = f"with max_turns={limit}, the game"
            fix = "A game that defines _drop must stop there itself, with the reason TURN_LIMIT."
            self._require(not game.to_move() and game.turn <= limit, "to_move", f"{message} plays on. {fix}")
            if self.advance(self.start(), limit).to_move():
                ending = game.turn, game.result().reason
                message += f" ends in turn {ending[0]} with {ending[1]!r:.60}."
                self._require(ending == (limit, TURN_LIMIT), "result", f"{message} {fix}")

    def declares_its_chance(self) -> None:
        """The ratings count matches from one start as one experiment, unless the game says it has chance.

        Two seeds rarely give one start, so this swaps the seed and all dice that the engine keeps.
        """
        game, twin = self.start(), self.start()
        self._require(
            type(game.has_chance()) is bool, "has_chance", "has_chance gives neither True nor False."
        )
        if game.has_chance():
            return
        twin.seed += 1
        if (
            twin.integer_state() != game.integer_state()
        ):  # The seed itself is shown, so no two seeds give one start.
            twin.seed -= 1
        for dice in _kept_dice(twin, set()):
            dice.bits() if isinstance(dice, Dice) else dice.seed(dice.random())
        if snapshot(self.advance(twin, 4 * SHORT)) != snapshot(self.advance(game, 4 * SHORT)):
            message = (
                "the seed matters after the start, so matches that only look alike would be rated as one. "
                "Make has_chance(self) return True."
            )
            self._require(self.engine.has_chance is Game.has_chance, "has_chance", message)
            raise Doubt(message)

    def shows_guesses_to_matter(self) -> bool:
        """If the rules let any action pass, Arena's guesses may all be passes, and play would try no rule."""
        if self.engine.sample_action is not Game.sample_action:
            return True
        idle = self.start()
        for game in self.positions(self.start()):
            if snapshot(game) != snapshot(idle):
                return True
            try:
                if idle.to_move():
                    idle.step({})
            except Exception:  # The check of odd actions reports this.
                return True
        return False

    def trace(self, steps: int) -> Iterator[dict[str, bytes]]:
        """All outputs and random actions at each position, for another process to compare."""
        game, rng = self.start(), Random(self.seed)
        yield snapshot(game)
        while game.to_move() and game.turn < steps:
            actions = random_actions(game, rng)
            self._step(game, deepcopy(actions))
            yield {"sample_action": msgspec.json.encode(actions), **snapshot(game)}


CHECKS: dict[str, list[Callable[[Contract], None]]] = {
    "start": [Contract.starts],
    "random play": [Contract.samples_legal_actions],
    "determinism": [Contract.is_deterministic],
    "plain JSON": [Contract.gives_plain_json],
    "looking": [
        Contract.is_not_changed_by_looking,
        Contract.sends_what_it_observes,
        Contract.needs_no_looking,
    ],
    "clone": [Contract.clones],
    "ending": [Contract.ends, Contract.stays_finished],
    "any action": [Contract.takes_any_action, Contract.ignores_other_seats],
    "drops": [Contract.drops_between_steps, Contract.drops_within_steps],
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
