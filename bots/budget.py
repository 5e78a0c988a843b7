"""What a champion may spend on a turn: a number of nodes, which makes its play repeatable, or else a time."""

from math import inf

from arena import sdk

# This share of the turn's time and this many milliseconds are kept for finishing the move and sending it.
RESERVE_SHARE, RESERVE_MS = 0.1, 5


class Budget:
    """Reads the params `nodes` and `think_ms`. If `think_ms` is given, it replaces `nodes`.

    Neither lets the bot use its bank, which is left for pauses that it cannot foresee.
    """

    def __init__(self, bot: sdk.Bot) -> None:
        self._bot = bot
        nodes, turn_ms = number_param(bot, "nodes"), bot.limits["turn_ms"]
        self.timed = bot.params.get("think_ms") is not None
        self.nodes = inf if self.timed else nodes
        think_ms = number_param(bot, "think_ms") if self.timed else inf
        self.ms = min(think_ms, max(turn_ms / 2, turn_ms * (1 - RESERVE_SHARE) - RESERVE_MS))
        """The most time to use in a turn."""
        self._spare_ms = turn_ms - self.ms

    def ms_left(self) -> float:
        return self._bot.time_left_ms() - self._spare_ms

    def out_of_time(self) -> bool:
        return self._bot.time_left_ms() <= self._spare_ms


def number_param(bot: sdk.Bot, name: str) -> float:
    """Return the param, which must be a number of 1 or more."""
    value = bot.params[name]
    if isinstance(value, bool) or not isinstance(value, int | float) or not value >= 1:
        raise ValueError(f"the param {name} cannot be {value!r}. Give a number of 1 or more.")
    return value
