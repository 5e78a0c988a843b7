"""A bot may play in the caller's own process. It then has no clock, and its exceptions are the caller's."""

import copy
import sys
from collections.abc import Callable, Mapping
from time import perf_counter_ns
from typing import Any

import msgspec

from arena import sdk
from arena.errors import InputError
from arena.games.interface import Game, Json, Result
from arena.match import protocol
from arena.match.metrics import MetricReader
from arena.match.player import SeatReport
from arena.match.replay import Move
from arena.match.spec import Fault, MatchSpec

_decode = msgspec.json.Decoder().decode
_encode = msgspec.json.Encoder().encode
_NOT_PLAIN = object()


def _plain_copy(action: Any) -> Any:
    """Most actions come through JSON unchanged, and need not take the SDK's slower way."""
    try:
        return same if (same := _decode(_encode(action))) == action else _NOT_PLAIN
    except (TypeError, *protocol.BAD_JSON):
        return _NOT_PLAIN


def as_json(values: object, name: str) -> dict[str, Any]:
    """Give a caller's params or options as a file would hold them. NumPy's values are converted."""
    if not isinstance(values, Mapping):
        raise InputError(f"{name} must be a dict, not {values!r:.60}.")
    try:
        return dict(_decode(sdk._encode(dict(values))))
    except (TypeError, *protocol.BAD_JSON):
        raise InputError(
            f"{name} are kept in the replay, so they must be text, finite numbers, lists and dicts, "
            f"not {values!r:.100}."
        ) from None


def bot_from_function(choose: Callable[[Json, int], Json]) -> type[sdk.Bot]:
    class FunctionBot(sdk.Bot):
        def act(self, observation: Json) -> Json:
            return choose(observation, self.seat)

    return FunctionBot


def _default_params(bot: type[sdk.Bot]) -> dict[str, Any]:
    """A script gives its defaults to `sdk.run`, which is not called here. By custom they are its `PARAMS`."""
    found = (getattr(sys.modules.get(each.__module__), "PARAMS", None) for each in bot.__mro__)
    return next((params for params in found if isinstance(params, dict)), {})


class LocalPlayer:
    """It talks to an SDK bot as `sdk.run` does, so the bot makes the same moves as in a process of its own.

    An engine's observations share their parts, so each bot is given copies. Only a bot that is known to leave
    them as they are may be `read_only`, which saves the time for that.
    """

    def __init__(self, spec: MatchSpec, seat: int, bot: type[sdk.Bot], *, read_only: bool = False) -> None:
        self._spec, self._seat, self._bot_class, self._read_only = spec, seat, bot, read_only
        self._limits = spec.seats[seat].limits
        self._bot: sdk.Bot | None = None
        self._log: list[str] = []
        self._metrics = MetricReader(self._log.append)
        self._microseconds: list[int] = []
        self.fault: Fault | None = None

    def start(self, game: Game[Any]) -> None:
        message = _decode(protocol.start_line(self._spec, self._seat, game.setup(self._seat)))
        self._bot = self._bot_class()
        self._bot._begin(message, copy.deepcopy(_default_params(self._bot_class)))

    def move(self, game: Game[Any]) -> Move:
        assert self._bot
        turn, limits = game.turn + 1, self._limits
        observation = game.observe(self._seat)
        if not self._read_only:
            observation = msgspec.to_builtins(observation)  # This is the quickest deep copy of JSON.
        began = perf_counter_ns()
        reply = self._bot._answer({"turn": turn, "turn_ms": limits.turn_ms, "observation": observation})
        self._microseconds.append(used := (perf_counter_ns() - began) // 1000)
        action = reply["action"]
        if len(reply) == 2 and (plain := _plain_copy(action)) is not _NOT_PLAIN:
            return Move(True, plain, used, limits.bank_ms)
        line = sdk._reply_line(reply)
        if not (answer := protocol.ANSWER.parse(line)):
            raise InputError(f"this action cannot be sent as a reply: {action!r:.80}. Keep to plain JSON.")
        debug = protocol.read_debug(answer.debug, turn, self._log.append) if answer.debug else None
        metrics = self._metrics.read(answer.metrics, turn) if answer.metrics else None
        return Move(True, answer.action, used, limits.bank_ms, debug, len(line), metrics)

    def forfeit(self, turn: int, reason: str) -> None:
        self._bot, self.fault = None, Fault(self._seat, "illegal", turn, reason)

    def leave(self, game: Game[Any], result: Result) -> None:
        bot, self._bot = self._bot, None
        if bot:
            bot.end(msgspec.to_builtins(result), _decode(game.observe_json(self._seat)))

    def report(self) -> SeatReport:
        times, warning = self._microseconds, self._metrics.warning
        return SeatReport(
            "".join(f"[arena] {line}\n" for line in self._log),
            round(sum(times) / len(times) / 1000, 3) if times else None,
            max(times) / 1000 if times else None,
            warnings={"metrics": warning} if warning else None,
            metrics=self._metrics.means(),
        )
