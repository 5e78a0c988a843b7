"""This is version 1 of the bot protocol: it writes Arena's lines and parses a bot's."""

import codecs
import re
from collections.abc import Callable
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Raw, Struct

from arena.games.interface import Json, Result
from arena.hashing import hash_number
from arena.match.spec import MatchSpec

PROTOCOL = 1
MAX_LINE_BYTES = 1 << 20
MAX_NESTING = 64
_SHORTEST_TOO_DEEP = 2 * MAX_NESTING
"""Each level of nesting takes two brackets, so a shorter line needs no check."""

BAD_JSON = (msgspec.DecodeError, ValueError, RecursionError)
"""Decoding what a bot wrote may raise any of these."""

ReplyT = TypeVar("ReplyT")
_encode = msgspec.json.Encoder().encode
_decode_params = msgspec.json.Decoder(dict[str, Any]).decode
_TURN = b'{"type":"turn","turn":%%d,"turn_ms":%d,"bank_ms":%d,"observation":%%b}\n'
_METRICS = re.compile(rb'"metrics"\s*:\s*\{[^{}]*\}')
_END = b'{"type":"end","result":%b,"observation":%b}\n'


class Ready(Struct):
    ready: Any
    reuse: Any = False
    rereads_params: Any = False
    params: Raw = Raw()

    def declared_params(self) -> dict[str, Json] | None:
        """The bot's params with their defaults, or None if it does not say."""
        try:
            return _decode_params(self.params) if self.params else None
        except BAD_JSON:
            return None  # A bot that is older than this key may mean something else by it.


class Answer(Struct):
    action: Any
    turn: Any = None
    debug: Raw = Raw()
    metrics: Raw = Raw()


class Debug(Struct, omit_defaults=True):
    """A bot may add these notes to an action. Cells and paths are in the game's coordinates."""

    note: str | None = None
    cells: list[tuple[int | float, int | float, int | float]] | None = None
    paths: list[list[tuple[int | float, int | float]]] | None = None


def start_line(spec: MatchSpec, seat: int, setup: Json) -> bytes:
    limits = spec.seats[seat].limits
    message = {
        "type": "start",
        "protocol": PROTOCOL,
        "game": spec.game,
        "seat": seat,
        "seats": len(spec.seats),
        "seed": hash_number("bot", spec.seed, seat) % 2**31,
        "params": spec.seats[seat].params,
        "limits": {"start_ms": limits.start_ms, "turn_ms": limits.turn_ms, "bank_ms": limits.bank_ms},
        "setup": setup,
    }
    return _encode(message) + b"\n"


def turn_template(turn_ms: int, bank_ms: int) -> bytes:
    """A turn's line, with places for its number and its observation. The rest seldom changes."""
    return _TURN % (turn_ms, bank_ms)


def turn_line(turn: int, turn_ms: int, bank_ms: int, observation_json: bytes) -> bytes:
    return turn_template(turn_ms, bank_ms) % (turn, observation_json)


def end_line(result: Result, observation_json: bytes) -> bytes:
    return _END % (_encode(result), observation_json)


class Awaited(Generic[ReplyT]):
    """This parses the one kind of reply that Arena is waiting for. Any other line is a stray print."""

    def __init__(self, kind: type[ReplyT], key: str, example: str) -> None:
        self._decode: Callable[[bytes], ReplyT] = msgspec.json.Decoder(kind).decode
        self._key = key
        self.example = example

    def parse(self, line: bytes) -> ReplyT | None:
        try:
            reply = self._decode(line)
        except BAD_JSON:
            try:
                reply = self._decode(_repaired(line))
            except BAD_JSON:
                return None
        may_be_deep = len(line) > _SHORTEST_TOO_DEEP and line.count(b"[") + line.count(b"{") > MAX_NESTING
        return None if may_be_deep and nesting(getattr(reply, self._key)) > MAX_NESTING else reply


def _repaired(line: bytes) -> bytes:
    """Some runtimes open their output with a byte-order mark, and many write a metric's NaN as no JSON can."""
    return _METRICS.sub(b'"metrics":"not JSON"', line.removeprefix(codecs.BOM_UTF8))


READY = Awaited(Ready, "ready", '{"ready": true}')
ANSWER = Awaited(Answer, "action", '{"action": ...}')

_decode_debug: Callable[[Raw], Debug | None] = msgspec.json.Decoder(Debug | None).decode


def read_debug(debug: Raw, turn: int, log: Callable[[str], None]) -> Debug | None:
    try:
        return _decode_debug(debug)
    except BAD_JSON as error:
        log(f"turn {turn}: debug was left out: {error}")
        return None


def nesting(value: Json) -> int:
    """Return how deeply lists and dicts are nested. This is limited, so that engines can recurse into a value."""
    depth, level = 0, [value]
    while level := [each for each in level if type(each) is list or type(each) is dict]:
        level = [item for each in level for item in (each.values() if type(each) is dict else each)]
        depth += 1
    return depth
