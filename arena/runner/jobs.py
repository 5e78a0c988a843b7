"""The runner sends its workers jobs as JSON lines, and gets results as MessagePack after their length.

Jobs hold users' params, whose integers may be too large for MessagePack. Results hold bytes, which JSON lacks.
"""

from typing import TypeAlias

import msgspec

from arena.diagnose.difference import DiffRecord, DiffSpec
from arena.diagnose.examination import CheckRecord, CheckSpec
from arena.diagnose.game_steps import GameCheckRecord, GameCheckSpec, GameCheckUpdate
from arena.diagnose.reuse import Greeting, GreetingSpec, ReuseRecord, ReuseSpec
from arena.diagnose.steps import Step
from arena.diagnose.verification import VerifyRecord, VerifySpec
from arena.errors import ArenaError
from arena.match.build import BuildRecord, BuildSpec
from arena.match.live import LiveSpec, LiveUpdate, UserInput
from arena.match.remote_player import SeatCall, SeatReply
from arena.match.spec import MatchRecord, MatchSpec

LENGTH_BYTES = 4


class JobError(msgspec.Struct, frozen=True, tag=True):
    """A job failed through no fault of a bot."""

    id: str
    message: str
    machine: bool
    """This is true if the machine lacked something, so that another try may work. Otherwise code raised."""
    referee: bool = False
    """This is true if an outside referee gave no result."""

    def as_exception(self, game: str) -> ArenaError:
        return ArenaError(
            self.message if self.machine or self.referee else f"the {game} engine failed:\n{self.message}"
        )


class JobUpdate(msgspec.Struct, frozen=True, tag=True):
    """A live match or a check reports its progress in these, before its result."""

    id: str
    json: bytes
    """This is an update or a step. Bots' actions in it may hold integers too large for MessagePack."""


Job: TypeAlias = (
    MatchSpec
    | LiveSpec
    | DiffSpec
    | CheckSpec
    | GameCheckSpec
    | VerifySpec
    | GreetingSpec
    | ReuseSpec
    | BuildSpec
    | SeatCall
)
JobResult: TypeAlias = (
    MatchRecord
    | DiffRecord
    | CheckRecord
    | GameCheckRecord
    | VerifyRecord
    | Greeting
    | ReuseRecord
    | BuildRecord
    | SeatReply
    | JobError
    | JobUpdate
)

_encode_json = msgspec.json.Encoder().encode
_encode_result = msgspec.msgpack.Encoder().encode
decode_job = msgspec.json.Decoder(Job).decode
decode_input = msgspec.json.Decoder(UserInput).decode
decode_live_update = msgspec.json.Decoder[LiveUpdate](LiveUpdate).decode
decode_step = msgspec.json.Decoder(Step).decode
decode_game_check_update = msgspec.json.Decoder[GameCheckUpdate](GameCheckUpdate).decode
decode_result = msgspec.msgpack.Decoder(JobResult).decode


def pack_job(job: Job | UserInput) -> bytes:
    return _encode_json(job) + b"\n"


def pack_update(job_id: str, update: LiveUpdate | Step | GameCheckUpdate) -> bytes:
    return pack_result(JobUpdate(job_id, _encode_json(update)))


def pack_result(result: JobResult) -> bytes:
    data = _encode_result(result)
    return len(data).to_bytes(LENGTH_BYTES) + data
