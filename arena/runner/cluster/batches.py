"""What the client and a cluster's worker say: matches as JSON, and what became of them as MessagePack."""

import msgspec

from arena.match.spec import MatchRecord, MatchSpec
from arena.runner.jobs import JobError

BATCH_SECONDS = 0.5
"""The work that the client aims to put into a batch. Dask's own cost is a few milliseconds for each."""
MAX_BATCH = 100
PATIENCE_SECONDS = 2
"""A batch that has taken this long begins no further match, so that others can take the rest."""


class BatchResult(msgspec.Struct):
    """Matches without an outcome were not played."""

    worker: str
    outcomes: list[MatchRecord | JobError] = []
    seconds: float = 0.0
    """What the outcomes took."""
    prepared: bool = True
    """False if the worker does not have the bots, as after a restart."""
    failure: str = ""
    """Why the worker can play no more."""


encode_batch = msgspec.json.Encoder().encode
decode_batch = msgspec.json.Decoder(list[MatchSpec]).decode
encode_result = msgspec.msgpack.Encoder().encode
decode_result = msgspec.msgpack.Decoder(BatchResult).decode
