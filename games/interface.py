"""The step interface: all that the tournament machine knows about a game.

An engine is pure. It does no I/O, reads no clock and draws chance only from `arena.games.dice`,
so that seed, map, options and actions determine a match.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from random import Random
from types import MappingProxyType
from typing import Annotated, Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import msgspec

__all__ = ["Controls", "Game", "GameError", "Json", "Options", "Result", "TimeLimits", "ranks_by"]

Json: TypeAlias = Any
"""What `json.loads` can return: dicts with text keys, lists (never tuples), text, numbers, booleans, None."""

Colours: TypeAlias = Mapping[str, int | str]
"""Regular expressions for one line of a drawing, each with a seat's number or words like `bold cyan`."""

_encode = msgspec.json.Encoder().encode

ARROW_KEYS = {
    key: arrow
    for arrow, letter in zip(("up", "left", "down", "right"), "wasd", strict=True)
    for key in (arrow, letter)
}
IN_PROGRESS = "in progress"
TURN_LIMIT = "turn limit"
MAX_MAP_SIDE = 1000


class GameError(ValueError):
    """A map, option or call that the game cannot accept. The message gives the cause and the mend."""

    def __init__(self, message: str, *, line: int | None = None, option: str | None = None) -> None:
        super().__init__(message)
        self.line = line
        """The map's line that is at fault, from 1."""
        self.option = option
        """The option that is at fault."""


class Result(msgspec.Struct, frozen=True):
    """How the seats stand. Both lists are indexed by seat."""

    ranks: list[int]
    """1 is best. Tied seats share a rank and the next ones are skipped: 1, 1, 3."""
    scores: list[int]
    reason: str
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
    """How a person plays one seat of one match: keys in, text and actions out. It knows what a bot would."""

    keys: Mapping[str, str]
    """The keys as they are shown, each with what it does in a word or two. Arena keeps `q` for itself."""
    colours: Colours = MappingProxyType({})
    focus = (0, 0)
    """The line and column of the drawing that stay in view on a small terminal."""

    def __init__(self, seat: int, setup: Json) -> None:
        self.seat = seat
        self.setup = setup

    @abstractmethod
    def see(self, observation: Json) -> None:
        """Take in a new position. It comes after every step, while the seat is in the game."""

    @abstractmethod
    def press(self, key: str) -> Json:
        """Return the action if this key completes it, else None. `GameError` refuses it with a reason.

        A key is a character in lower case, or `up`, `down`, `left`, `right`, `space`, `enter` or `tab`.
        """

    @abstractmethod
    def draw(self) -> str:
        """What the person sees, as plain text."""


OptionsT = TypeVar("OptionsT", bound=Options)


class Game(ABC, Generic[OptionsT]):
    """One match of one game. Make it with `create`; seats count from 0."""

    summary: ClassVar[str]
    """One line for `arena list`."""
    rules_version: ClassVar[int]
    """Rises when the same seed, map, options and actions would give another match."""
    seat_counts: ClassVar[range]
    time_limits: ClassVar[TimeLimits]
    options_type: ClassVar[type[Options]]
    presets: ClassVar[Mapping[str, Mapping[str, Json]]]
    """The option defaults that each preset sets. The first is the default preset."""
    controls: ClassVar[type[Controls] | None] = None
    """With these, a person can take a seat."""
    spaces: ClassVar[str | None] = None
    """`module:Class` of its `Spaces`, for `arena.rl`. It is a name so that bots need not import it."""
    colours: ClassVar[Colours] = {}
    """For `draw` in a terminal."""
    pace: ClassVar[float] = 10
    """The steps in a second at which a match is good to watch."""
    _encoded: tuple[int, Json, bytes] = -1, None, b""
    """The last observation that was sent, with its turn and its text. Seats may share one."""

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
        try:
            seed = operator.index(seed)  # NumPy's integers would overflow in the dice
        except TypeError:
            raise GameError(f"the seed must be a whole number, not {seed!r}.") from None
        seats = cls.resolve_seats(seats, map_text)
        resolved: Any = cls.resolve_options(options, seats)
        return cls(seats=seats, seed=seed, options=resolved, map_text=map_text)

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
        """Lay `given` over its preset's defaults, and check every value."""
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
        """Override this where a default depends on the seat count."""
        return cls.presets[preset]

    @classmethod
    def seats_on_map(cls, map_text: str) -> int:
        """Check a map file's text and return its seat count, or raise `GameError`."""
        raise GameError("this game has no map files. Leave the map out.")

    @classmethod
    def tidy_map(cls, map_text: str) -> str:
        """The text without spacing that means nothing. Seeds and match ids follow from what is left."""
        return map_text.rstrip("\n") + "\n"

    @abstractmethod
    def setup(self, seat: int) -> Json:
        """What the seat is told before the first step. It is the same whenever it is asked for."""

    @abstractmethod
    def to_move(self) -> list[int]:
        """The seats that act in the next step, in ascending order. The list is empty once the game is over."""

    def playing(self) -> list[int]:
        """The seats that may yet be asked to act. Override this if seats take turns."""
        return self.to_move()

    @abstractmethod
    def observe(self, seat: int) -> Json:
        """With `setup`, all that the seat may know now. Works for any seat at any time.

        It changes nothing, and the engine never changes what it returned. Parts of it may be
        shared with other observations, so callers treat it as read-only.
        """

    def observe_json(self, seat: int) -> bytes:
        """`observe` as compact JSON, which is what a bot is sent. Override it only to be faster."""
        observation = self.observe(seat)
        turn, last, text = self._encoded
        if observation is not last or turn != self.turn:
            self._encoded = self.turn, observation, (text := _encode(observation))
        return text

    def step(self, actions: Mapping[int, Json], dropped: Collection[int] = ()) -> dict[int, str]:
        """Play one step, and return the seats that the rules forfeit for their action, with reasons.

        An action is any JSON value; a missing one is `None`, and one from a seat that is not to
        move is ignored. The seats in `dropped` were asked and gave no answer: they leave in this
        very step, which a contest may judge differently from a `drop` before it.
        """
        if not self.to_move():
            raise GameError("the game is over. Step only while to_move() is not empty.")
        self.turn += 1
        return self._step(actions, dropped)

    def drop(self, seats: Collection[int]) -> None:
        """Take seats out between steps, by the contest's rules. Seats that are out already stay as they are."""
        if leaving := [seat for seat in self.playing() if seat in seats]:
            self._drop(leaving)

    @abstractmethod
    def _step(self, actions: Mapping[int, Json], dropped: Collection[int]) -> dict[int, str]:
        """`step` for a game that is not over, with `turn` already advanced. It never changes `actions`."""

    @abstractmethod
    def _drop(self, seats: list[int]) -> None:
        """`drop` for seats that are playing. If none is left to move, the result must be final."""

    @abstractmethod
    def result(self) -> Result:
        """The final result, or in mid-game how the seats would stand if play stopped here."""

    @abstractmethod
    def clone(self) -> Self:
        """A copy that plays on independently, with the same chance ahead of it."""

    @abstractmethod
    def sample_action(self, seat: int, rng: Random) -> Json:
        """A random action that the rules do not forfeit, for a seat that is to move."""

    @abstractmethod
    def frame(self) -> Json:
        """The whole truth, for viewers. Its shape may change between releases."""

    def sight(self, seat: int) -> Json:
        """What `view.js` needs beside the frame to draw only what the seat knows. None if it sees all."""
        return None

    def describe(self, action: Json) -> str:
        """Any action, however malformed, in a few words for viewers."""
        return action if isinstance(action, str) else msgspec.json.encode(action).decode()

    @abstractmethod
    def draw(self) -> str:
        """The whole truth as plain text."""

    @abstractmethod
    def integer_state(self) -> Json:
        """The position as nested lists of integers, without the seed or the state of any dice.

        Replays keep a hash of it, so it may change only with `rules_version`.
        """

    @abstractmethod
    def has_chance(self) -> bool:
        """Whether the seed affects anything beyond the starting position.

        If not, two matches from one position are the same experiment, which the ratings must know.
        """


def ranks_by(merits: Sequence[Any]) -> list[int]:
    """Ranks for comparable merits, of which the greatest is best."""
    return [1 + sum(other > merit for other in merits) for merit in merits]


@cache
def _field_types(options_type: type[Options]) -> dict[str, Any]:
    """Resolving the annotations would cost a short match a tenth of its time."""
    return {field.name: field.type for field in msgspec.structs.fields(options_type)}
