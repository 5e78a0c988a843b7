"""What the runner and its workers say: jobs as JSON lines, outcomes as MessagePack after their length."""

from typing import TypeAlias

import msgspec

from arena.match.build import BuildRecord, BuildSpec
from arena.match.shadow import ShadowRecord, ShadowSpec
from arena.match.spec import MatchRecord, MatchSpec

LENGTH_BYTES = 4


class Trouble(msgspec.Struct, frozen=True, tag=True):
    """A job failed through no fault of a bot."""

    id: str
    message: str
    machine: bool
    """True if the machine lacked something, so that another try may work; false for an exception."""


Job: TypeAlias = MatchSpec | ShadowSpec | BuildSpec
Outcome: TypeAlias = MatchRecord | ShadowRecord | BuildRecord | Trouble

# Jobs hold users' params, whose integers may be too large for MessagePack; outcomes hold bytes.
_encode_job = msgspec.json.Encoder().encode
_encode_outcome = msgspec.msgpack.Encoder().encode
decode_job = msgspec.json.Decoder(Job).decode
decode_outcome = msgspec.msgpack.Decoder(Outcome).decode


def pack_job(job: Job) -> bytes:
    return _encode_job(job) + b"\n"


def pack_outcome(outcome: Outcome) -> bytes:
    data = _encode_outcome(outcome)
    return len(data).to_bytes(LENGTH_BYTES) + data
