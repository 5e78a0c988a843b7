"""The step interface, which is all that the rest of Arena knows about a game.

An engine is pure. It does no I/O, reads no clock and takes random numbers only from `arena.games.dice`,
so that seed, map, options and actions determine a match. Only the abstract methods are required.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from copy import deepcopy
from functools import cache
from random import Random
from types import MappingProxyType
from typing import Annotated, Any, ClassVar, Generic, Self, TypeAlias, TypeVar, cast

import msgspec

from arena.games import defaults

__all__ = [
    "IN_PROGRESS",
    "TURN_LIMIT",
    "Controls",
    "Game",
    "GameError",
    "Json",
    "Options",
    "Result",
    "TimeLimits",
    "ranks_by",
]

Json: TypeAlias = Any
"""What `json.loads` can return: dicts with text keys, lists (never tuples), text, numbers, booleans, None."""

Colours: TypeAlias = Mapping[str, int | str]
"""Maps regular expressions, which are matched in each line of a drawing, to a seat or a style like `bold cyan`."""

_encode = msgspec.json.Encoder().encode

ARROW_KEYS = {
    key: arrow
    for arrow, letter in zip(("up", "left", "down", "right"), "wasd", strict=True)
    for key in (arrow, letter)
}
IN_PROGRESS = "in progress"
TURN_LIMIT = "turn limit"
GAME_OVER = "game over"
FAULT = "fault"
MAX_MAP_SIDE = 1000


class GameError(ValueError):
    """A map, option or call that the game cannot accept. The message gives the cause and the fix."""

    def __init__(self, message: str, *, line: int | None = None, option: str | None = None) -> None:
        super().__init__(message)
        self.line = line
        """The number of the map's line that is at fault, counted from 1."""
        self.option = option
        """The option that is at fault."""


class RulesError(Exception):
    """A game's own code does not keep to this interface. The message is one line, with the fix."""


class NoActionError(RulesError):
    """A game has no `sample_action`, and none of Arena's guesses is a legal action."""


class Result(msgspec.Struct, frozen=True):
    """The seats' ranks and scores. Both lists are indexed by seat."""

    ranks: list[int]
    """1 is best. Tied seats share a rank and the next ones are skipped: 1, 1, 3."""
    scores: list[int]
    """Floats will do too."""
    reason: str = GAME_OVER
    """Why the game ended, or `IN_PROGRESS`. Every game says `TURN_LIMIT` at `max_turns`."""


class TimeLimits(msgspec.Struct, frozen=True):
    """A game's default clock, in milliseconds."""

    turn_ms: int
    bank_ms: int
    start_ms: int = 10_000


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """The options of every game. A subclass adds its own, each with a default.

    Checks that span several options belong in `__post_init__`, which raises `GameError`.
    """

    preset: str = ""
    max_turns: Annotated[int, msgspec.Meta(ge=1)] | None = None


class Controls(ABC):
    """Lets a person play one seat of one match: it draws the position and turns key presses into actions.

    It is told only what a bot in that seat would be told.
    """

    keys: Mapping[str, str]
    """The help line: each key's label, with a word or two on what it does. Arena reserves `q`."""
    colours: Colours = MappingProxyType({})
    focus = (0, 0)
    """The line and column of the drawing that stay in view on a small terminal."""

    def __init__(self, seat: int, setup: Json) -> None:
        self.seat = seat
        self.setup = setup

    @abstractmethod
    def see(self, observation: Json) -> None:
        """Receive a new observation. This is called after every step while the seat is in the game."""

    @abstractmethod
    def press(self, key: str) -> Json:
        """Return the action if this key completes it, else None. Raise `GameError` to refuse the key.

        A key is a character in lower case, or `up`, `down`, `left`, `right`, `space`, `enter` or `tab`.
        """

    @abstractmethod
    def draw(self) -> str:
        """What the person sees, as plain text."""


OptionsT = TypeVar("OptionsT", bound=Options)


class Game(ABC, Generic[OptionsT]):
    """One match of one game. Make it with `create`; seats count from 0."""

    summary: ClassVar[str] = cast(str, defaults.Summary())
    """One line for `arena list`. It defaults to the first line of the class's docstring."""
    rules_version: ClassVar[int] = 1
    """Raise this number when the same seed, map, options and actions would give another match."""
    seat_counts: ClassVar[range] = range(2, 3)
    time_limits: ClassVar[TimeLimits] = TimeLimits(turn_ms=1000, bank_ms=2000)
    options_type: ClassVar[type[Options]] = Options
    presets: ClassVar[Mapping[str, Mapping[str, Json]]] = {"default": {}}
    """The option defaults that each preset sets. The first is the default preset."""
    controls: ClassVar[type[Controls] | None] = None
    """The keyboard controls. Without them, a person cannot play the game."""
    spaces: ClassVar[str | None] = None
    """The game's `Spaces` class for `arena.rl`, as `module:Class`. It is text so that bots need not import it."""
    colours: ClassVar[Colours] = {}
    """The colours in which a terminal shows the text of `draw`."""
    endings: ClassVar[Mapping[str, str]] = {}
    """A sentence for each of the game's own reasons in `Result`. It is empty if a seat's fault says it all.

    `{losers}` stands for the seats that had no fault and did not win alone. Without any, the sentence is left out.
    """
    pace: ClassVar[float] = 10
    """The default speed for watching a match, in steps a second."""
    _encoded: tuple[int, Json, bytes] = -1, None, b""
    """The turn, value and JSON of the last observation sent, so that one which seats share is encoded once."""

    def __init__(self, *, seats: int, seed: int, options: OptionsT, map_text: str | None) -> None:
        """Start from `map_text`, or without one from a map generated from the seed."""
        self.seats = seats
        self.seed = seed
        self.options = options
        self.turn = 0
        """The number of steps played."""

    @classmethod
    def create(
        cls, *, seats: int | None = None, seed: int = 0, map_text: str | None = None, **options: Json
    ) -> Self:
        """Check the arguments and start a match. `seats` defaults to the map's count, else 2."""
        seed = _whole_number("seed", seed)
        seats = cls.resolve_seats(seats, map_text)
        resolved: Any = cls.resolve_options(options, seats)
        return cls(seats=seats, seed=seed, options=resolved, map_text=map_text)

    @classmethod
    def from_observation(
        cls,
        setup: Json,
        observation: Json,
        *,
        seat: int,
        seed: int = 0,
        memory: Any = None,
        turn: int | None = None,
    ) -> Self:
        """A playable game in which the seat has this setup and observation. A game offers it by defining `_rebuild`.

        What the seat knows is exact. The rest is drawn from `seed`, consistently with `memory`, which is the
        game's own record of earlier observations, if it has one. `turn` is the step that is being decided, from 1,
        as in `Bot.turn`. It is for the games whose observations do not tell it, which otherwise have to estimate it.
        """
        seat, seed = _whole_number("seat", seat), _whole_number("seed", seed)
        played = None if turn is None else _whole_number("turn", turn) - 1
        if played is not None and played < 0:
            raise GameError(f"turns count from 1, so the turn cannot be {turn}.")
        seats = cls.seat_counts[-1]
        if 0 <= seat < seats:
            try:
                game = cls._rebuild(setup, observation, seat=seat, seed=seed, memory=memory, played=played)
            except GameError:
                raise
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                raise GameError(
                    f"this is not a setup and an observation of {cls.__name__} ({error!r:.200}). "
                    "Pass both as the bot got them, the setup first."
                ) from error
            if seat < (seats := game.seats):
                return game
        raise GameError(f"there is no seat {seat}. Seats count from 0, and this game has at most {seats}.")

    @classmethod
    def _rebuild(
        cls, setup: Json, observation: Json, *, seat: int, seed: int, memory: Any, played: int | None
    ) -> Self:
        """Build the game for `from_observation`. `played` is the number of steps so far, if the caller gave a turn.

        `memory` is whatever the game lets bots keep of earlier turns, or None. Do not change the arguments, and
        keep no list or dict of theirs.
        """
        raise GameError(f"{cls.__name__} cannot be rebuilt from an observation: it does not define _rebuild.")

    @classmethod
    def resolve_seats(cls, seats: int | None, map_text: str | None) -> int:
        """The seat count for a request and a map, either of which may be missing."""
        counts = cls.seat_counts
        if map_text is not None:
            on_map = cls.seats_on_map(map_text)
            if seats not in (None, on_map):
                raise GameError(
                    f"the map is for {on_map} seats, not {seats!r}. Leave out `seats`, or the map."
                )
            seats = on_map
        elif seats is None:
            seats = min(max(2, counts[0]), counts[-1])
        if seats not in counts:
            allowed = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
            raise GameError(f"this game is for {allowed} seats, not {seats!r}.")
        return int(seats)

    @classmethod
    def resolve_options(cls, given: Mapping[str, Json], seats: int) -> Options:
        """Fill in the options that `given` lacks from its preset's defaults, and check every value."""
        preset = given.get("preset", next(iter(cls.presets)))
        if not isinstance(preset, str) or preset not in cls.presets:
            raise GameError(f"unknown preset {preset!r}. Use {' or '.join(cls.presets)}.", option="preset")
        types = _field_types(cls.options_type)
        values = {}
        for name, value in {**cls.preset_defaults(preset, seats), **given, "preset": preset}.items():
            if name not in types:
                raise GameError(f"unknown option {name!r}. The options are {', '.join(types)}.", option=name)
            try:
                values[name] = msgspec.convert(value, types[name])
            except msgspec.ValidationError as error:
                raise GameError(f"option {name} cannot be {value!r}: {error}.", option=name) from None
        return cls.options_type(**values)

    @classmethod
    def preset_defaults(cls, preset: str, seats: int) -> Mapping[str, Json]:
        """The option defaults of a preset. Override this where a default depends on the seat count."""
        return cls.presets[preset]

    @classmethod
    def seats_on_map(cls, map_text: str) -> int:
        """Check a map file's text and return its seat count, or raise `GameError`."""
        raise GameError("this game has no map files. Leave the map out.")

    @classmethod
    def tidy_map(cls, map_text: str) -> str:
        """Remove the spacing that has no meaning in a map, so that it cannot change seeds and match ids."""
        return map_text.rstrip("\n") + "\n"

    @abstractmethod
    def setup(self, seat: int) -> Json:
        """What the seat is told before the first step. It is the same whenever it is asked for."""

    @abstractmethod
    def to_move(self) -> list[int]:
        """The seats that act in the next step, in ascending order. The list is empty once the game is over."""

    def playing(self) -> list[int]:
        """The seats that may yet be asked to act. Override this with `_drop`, if seats take turns."""
        return self.to_move()

    @abstractmethod
    def observe(self, seat: int) -> Json:
        """All that the seat may know now, apart from its `setup`. It works for any seat at any time.

        It changes nothing, and the engine never changes a value that it has returned.
        Observations may share parts, so callers must treat them as read-only.
        """

    def observe_json(self, seat: int) -> bytes:
        """The result of `observe` as compact JSON, which is what a bot is sent.

        Override this only for speed, and fall back on this method if a subclass has overridden `observe`.
        """
        observation = self.observe(seat)
        turn, last, text = self._encoded
        if observation is not last or turn != self.turn:
            self._encoded = self.turn, observation, (text := _encode(observation))
        return text

    def step(self, actions: Mapping[int, Json], dropped: Collection[int] = ()) -> dict[int, str]:
        """Play one step, and return the seats that the rules forfeit for their action, with reasons.

        An action is any JSON value; a missing one is `None`, and one from a seat that is not to
        move is ignored. The seats in `dropped` were asked and gave no answer: they leave during
        this step, which a game's rules may treat differently from a `drop` before the step.
        """
        if not self.to_move():
            raise GameError("the game is over. Step only while to_move() is not empty.")
        self.turn += 1
        return self._step(actions, dropped) or {}

    def drop(self, seats: Collection[int]) -> None:
        """Take seats out between steps, by the contest's rules. Seats that are out already stay as they are."""
        if leaving := [seat for seat in self.playing() if seat in seats]:
            self._drop(leaving)

    @abstractmethod
    def _step(self, actions: Mapping[int, Json], dropped: Collection[int]) -> dict[int, str] | None:
        """Apply the rules for `step`. The game is not over, and `turn` is already advanced. Do not edit `actions`."""

    def _drop(self, seats: list[int]) -> None:
        """Apply the rules for `drop`. All these seats are playing. If none is left to move, the game must end.

        Without this method, Arena ends the match at the first fault and at `max_turns`. With it, the game sees to both.
        """
        raise GameError(
            f"{type(self).__name__} defines no _drop. Start it with arena.make_game to drop seats."
        )

    @abstractmethod
    def result(self) -> Result:
        """The final result, or in mid-game how the seats would stand if play stopped here."""

    def clone(self) -> Self:
        """A copy that plays on independently, and will draw the same random numbers as the original."""
        return deepcopy(self, {id(shared): shared for shared in (self.options, self._encoded)})

    def sample_action(self, seat: int, rng: Random) -> Json:
        """A random action that the rules do not forfeit, for a seat that is to move. The default tries guesses."""
        movers, doubtful, failure = self.to_move(), [], None
        for guess in defaults.guesses([self.observe(seat), self.setup(seat)], rng):
            try:
                forfeits = self.clone().step({mover: deepcopy(guess) for mover in movers})
            except RulesError:
                raise
            except Exception as error:
                failure = failure or error
                continue
            if not forfeits:
                return guess
            if seat not in forfeits:  # The rules may have stopped at another seat's action.
                doubtful.append(guess)
        if doubtful:
            return doubtful[0]
        raise NoActionError(
            f"Arena cannot guess a legal action for seat {seat} in turn {self.turn + 1} of {type(self).__name__}. "
            "Define sample_action(self, seat, rng), which returns a random one."
        ) from failure

    def frame(self) -> Json:
        """The whole position, with nothing hidden, for `view.js`. Its shape may change between releases."""
        seats = range(self.seats)
        return {"setups": list(map(self.setup, seats)), "observations": list(map(self.observe, seats))}

    def facts(self) -> dict[str, bool | int | float | str]:
        """What results may be split by, such as the map's size. It is asked for before the first step."""
        return {}

    def sight(self, seat: int) -> Json:
        """What `view.js` needs beside the frame to draw only what the seat knows. None if it sees all."""
        return None

    def describe(self, action: Json) -> str:
        """Put an action into a few words for a person who watches. It must accept malformed actions too."""
        return action if isinstance(action, str) else msgspec.json.encode(action).decode()

    def draw(self) -> str:
        """The whole position, with nothing hidden, as plain text. The default shows the observations."""
        return defaults.drawing([self.observe(seat) for seat in range(self.seats)])

    def integer_state(self) -> Json:
        """The position as nested lists of integers, without the seed or the state of any dice.

        Replays keep a hash of it, so it may change only with `rules_version`.
        """
        result = self.result()
        return list(_encode([Game.frame(self), self.to_move(), result.ranks, result.scores]))

    def has_chance(self) -> bool:
        """Whether the seed affects anything beyond the starting position.

        If it does not, the ratings must not count two matches from one position as independent results.
        """
        return False


def ranks_by(merits: Sequence[Any]) -> list[int]:
    """Rank values that can be compared. The greatest gets rank 1, and equal values share a rank."""
    return [1 + sum(other > merit for other in merits) for merit in merits]


def _whole_number(name: str, value: Any) -> int:
    try:
        return operator.index(value)  # NumPy's integers would overflow in the dice.
    except TypeError:
        raise GameError(f"the {name} must be a whole number, not {value!r}.") from None


@cache
def _field_types(options_type: type[Options]) -> dict[str, Any]:
    """The type of each option. It is cached because resolving annotations takes a tenth of a short match."""
    return {field.name: field.type for field in msgspec.structs.fields(options_type)}
