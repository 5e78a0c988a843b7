"""The bot's side of the protocol. Subclass `Bot`, and hand the class to `run`.

This file needs only the standard library, and runs on the older Pythons that a bot may ask for.
It reads and writes JSON with msgspec if the bot has imported that, as every game's helpers do.
"""

from __future__ import annotations

import json
import math
import os
import random
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

__all__ = ["Bot", "run"]

REVISION = "3fb7c7ff516d51627514af73d4f43e52456b77d06e85a7b95e3b06932b21ad25"
"""Stands for the SDK's code in a bot's version, as `rules_version` does for a game's rules.

Change it only when the same bot would play differently, because all its stored matches are then played again.
"""
_MAX_DEFAULT_BYTES, _MAX_DECLARATION_BYTES = 1000, 1 << 18
_MAX_METRICS, _MAX_METRIC_NAME = 64, 60
"""These keep a reply short. They exceed Arena's own limits, so that it still warns of what it leaves out."""
_LONG_INTEGER = 2**64 + 1


class Bot:
    """A player of one match. `run` makes a new instance for each match; define `act`, and `start` if needed."""

    game: str
    seat: int
    """This bot's seat, from 0."""
    seats: int
    seed: int
    rng: random.Random
    """A generator seeded with `seed`. A bot with no other source of chance repeats its moves in the same match."""
    params: dict[str, Any]
    """The defaults that were given to `run`, overridden by the `params` of the bot's entry."""
    limits: dict[str, int]
    setup: Any
    """What the game tells this seat at the start."""
    turn: int = 0
    """The game's step that is being decided, from 1."""

    _deadline = 0.0
    _debug: dict[str, Any] | None = None
    _turn_metrics: dict[str, float | None] | None = None

    def start(self) -> None:
        """Prepare for the match. The attributes above are set, and the start-up clock runs."""

    def act(self, observation: Any) -> Any:
        """Return this turn's action."""
        raise NotImplementedError(f"{type(self).__name__} must define act(self, observation).")

    def end(self, result: dict[str, Any], observation: Any) -> None:
        """Receive the result as it stands when this seat leaves the game."""

    def time_left_ms(self) -> float:
        """What remains of this turn's `turn_ms` by the wall clock. Below 0 the bank is in use."""
        return (self._deadline - time.perf_counter()) * 1000

    def debug(
        self,
        note: str | None = None,
        *,
        cells: Iterable[Sequence[float]] | None = None,
        paths: Iterable[Iterable[Sequence[int]]] | None = None,
    ) -> None:
        """Add to this turn of the replay a note, cells as (a, b, weight from 0 to 1), or paths of (a, b)."""
        given = {"note": note if note is None else str(note), "cells": cells, "paths": paths}
        self._debug = {**(self._debug or {}), **{k: v for k, v in given.items() if v is not None}}

    def metric(self, /, **values: float) -> None:
        """Report numbers for this turn, such as `depth=7`. Arena leaves out a bad one, with a warning."""
        kept = self._turn_metrics = self._turn_metrics or {}
        for name, value in values.items():
            safe_name = name[:_MAX_METRIC_NAME].encode(errors="replace").decode()
            if len(kept) < _MAX_METRICS or safe_name in kept:
                kept[safe_name] = _finite(value)

    def _begin(self, start: dict[str, Any], defaults: dict[str, Any]) -> None:
        self.game, self.seat, self.seats = start["game"], start["seat"], start["seats"]
        self.seed, self.limits, self.setup = start["seed"], start["limits"], start["setup"]
        self.params = {**defaults, **start["params"]}
        self.rng = random.Random(self.seed)
        self._deadline = time.perf_counter() + self.limits["start_ms"] / 1000
        self.start()

    def _answer(self, message: dict[str, Any]) -> dict[str, Any]:
        self.turn = message["turn"]
        self._deadline = time.perf_counter() + message["turn_ms"] / 1000
        reply = {"action": self.act(message["observation"]), "turn": self.turn}
        if self._debug:
            reply["debug"], self._debug = self._debug, None
        if self._turn_metrics:
            reply["metrics"], self._turn_metrics = self._turn_metrics, None
        return reply


def run(
    bot: type[Bot],
    *,
    params: dict[str, Any] | None = None,
    reuse: bool = True,
    parse: Callable[[bytes], Any] | None = None,
) -> None:
    """Play matches until the input ends. From here on, `print` goes to the bot's log.

    `params` are defaults, and Arena warns of an entry's param that is not among them.
    Pass `reuse=False` if a match leaves state in globals or class attributes.
    `parse` is a faster stand-in for `json.loads`, which still reads any line on which that raises.
    """
    sys.stdout.flush()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    declaration = {} if params is None else _declaration(params)
    ready = {"ready": True, "reuse": reuse, "rereads_params": True, **declaration}
    decode, reply_line = _codec()
    parse = parse or decode
    for line in sys.stdin.buffer:
        try:
            message = parse(line)
        except Exception:
            message = json.loads(line)  # This also reads NaN, half a surrogate pair and a byte-order mark.
        if message["type"] == "start":
            player = bot()
            player._begin(message, params or {})
            reply: dict[str, Any] = ready
        elif message["type"] == "turn":
            reply = player._answer(message)
        else:
            if message["type"] == "end":
                player.end(message["result"], message["observation"])
            continue
        replies.write(reply_line(reply))
        replies.flush()


def _codec() -> tuple[Callable[[bytes], Any], Callable[[dict[str, Any]], bytes]]:
    """Choose how to parse a line and to write a reply. Both choices give the same values.

    Importing msgspec here would slow the start of a bot that does without it, and would count for its version.
    """
    fast = sys.modules.get("msgspec.json")
    if fast is None or fast.decode(b"%d" % _LONG_INTEGER) != _LONG_INTEGER:  # Old versions round it.
        return json.loads, _reply_line
    decode, encode = fast.Decoder().decode, fast.Encoder().encode

    def reply_line(reply: dict[str, Any]) -> bytes:
        # msgspec has its own ways with NaN, bytes and more, so its text is used only if it reads back the same.
        try:
            text: bytes = encode(reply)
            is_plain = decode(text) == reply
        except Exception:
            is_plain = False
        return text + b"\n" if is_plain else _reply_line(reply)

    return decode, reply_line


def _reply_line(reply: dict[str, Any]) -> bytes:
    try:
        text = _encode(reply)
    except (TypeError, ValueError) as error:
        reply.pop("debug", None)  # Bad debug data must not lose the match. A bad action fails again.
        text = _encode(reply)
        print(f"debug was left out: {error}", file=sys.stderr)
    return text.encode() + b"\n"


def _declaration(params: dict[str, Any]) -> dict[str, Any]:
    """Tell Arena the params. A default may be any object, and one that is no short JSON is sent as null."""
    declared = {}
    for name, default in params.items():
        try:
            text = json.dumps(default, allow_nan=False, ensure_ascii=False, default=_to_number).encode()
        except (TypeError, ValueError, RecursionError):
            text = b"null"
        declared[str(name)] = json.loads(text) if len(text) <= _MAX_DEFAULT_BYTES else None
    return {"params": declared} if len(json.dumps(declared)) <= _MAX_DECLARATION_BYTES else {}


def _finite(value: Any) -> float | None:
    """A number that JSON can hold, or else None."""
    try:
        return float(value) if math.isfinite(value) else None
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return None


def _to_number(value: Any) -> Any:
    if getattr(value, "shape", None) == ():  # This is one of NumPy's numbers.
        return _to_json(value)
    raise TypeError


def _to_json(value: Any) -> Any:
    """Convert NumPy values, sets and generators, so that a reply may hold them."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"{value!r} cannot be sent as JSON. Reply with text, numbers, lists and dicts.")


_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_to_json).encode
