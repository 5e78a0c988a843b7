"""The client sends a worker a batch of matches as JSON, and gets their outcomes back as MessagePack."""

import msgspec

from arena.match.spec import MatchRecord, MatchSpec
from arena.runner.jobs import JobError

BATCH_SECONDS = 0.5
"""The client aims for batches that take this long, since Dask spends a few milliseconds on each."""
MAX_BATCH = 100
PATIENCE_SECONDS = 2
"""A batch that has taken this long begins no further match, so that others can take the rest."""


class BatchResult(msgspec.Struct):
    """A worker returns this for a batch. A match that has no outcome here was not played."""

    worker: str
    outcomes: list[MatchRecord | JobError] = []
    observed: dict[int, bytes] = {}
    """The new entries in each bot's log of what it uses, by the number of its parcel."""
    seconds: float = 0.0
    """The matches took this long to play."""
    prepared: bool = True
    """This is false if the worker does not have the bots, as after a restart."""
    failure: str = ""
    """If the worker can play no more, this says why."""


encode_batch = msgspec.json.encode
decode_batch = msgspec.json.Decoder(list[MatchSpec]).decode
encode_result = msgspec.msgpack.encode
decode_result = msgspec.msgpack.Decoder(BatchResult).decode
