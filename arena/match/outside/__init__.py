"""A match that an outside referee plays: that program starts the bots, and Arena reads its result."""

REFEREED = "referee"
"""The reason for the end of each match without a fault."""
ONE_START = 0
"""All matches with `moves` have this `start_hash`, so that the moves alone tell them apart."""


class RefereeError(Exception):
    """A referee has given no result. That is no bot's fault, and the match is not scored."""
