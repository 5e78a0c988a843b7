"""What the runner and its workers say: jobs as JSON lines, outcomes as MessagePack after their length."""

from typing import TypeAlias

import msgspec

from arena.diagnose.probe import CheckRecord, CheckSpec
from arena.diagnose.shadow import ShadowRecord, ShadowSpec
from arena.match.build import BuildRecord, BuildSpec
from arena.match.live import Event, LiveSpec, UserInput
from arena.match.spec import MatchRecord, MatchSpec

LENGTH_BYTES = 4


class JobError(msgspec.Struct, frozen=True, tag=True):
    """A job failed through no fault of a bot."""

    id: str
    message: str
    machine: bool
    """True if the machine lacked something, so that another try may work; false for an exception."""


class JobUpdate(msgspec.Struct, frozen=True, tag=True):
    """From a live match or a check, ahead of its outcome."""

    id: str
    event: bytes
    """As JSON, since it holds bots' actions."""


Job: TypeAlias = MatchSpec | LiveSpec | ShadowSpec | CheckSpec | BuildSpec
JobResult: TypeAlias = MatchRecord | ShadowRecord | CheckRecord | BuildRecord | JobError | JobUpdate

# Jobs hold users' params, whose integers may be too large for MessagePack; outcomes hold bytes.
_encode_job = msgspec.json.Encoder().encode
_encode_result = msgspec.msgpack.Encoder().encode
decode_job = msgspec.json.Decoder(Job).decode
decode_input = msgspec.json.Decoder(UserInput).decode
decode_event = msgspec.json.Decoder(Event).decode
decode_result = msgspec.msgpack.Decoder(JobResult).decode


def pack_job(job: Job | UserInput) -> bytes:
    return _encode_job(job) + b"\n"


def pack_event(job_id: str, event: msgspec.Struct) -> bytes:
    return pack_result(JobUpdate(job_id, _encode_job(event)))


def pack_result(outcome: JobResult) -> bytes:
    data = _encode_result(outcome)
    return len(data).to_bytes(LENGTH_BYTES) + data
