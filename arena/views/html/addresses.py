"""Where each page of a run is. The server and an exported site use the same addresses.

No name goes into an address as it is, so any name works, also on a disk that ignores case.
"""

import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from arena.hashing import hash_text

INDEX = "index.html"
FOLDERS = ("bots", "matches", "replays")
BOT = re.compile(r"bots/[a-z0-9-]*?(?P<key>[0-9a-f]{10})\.html")
LISTING = re.compile(
    r"matches/(?P<event>[0-9]{1,6})-(?P<bot>[0-9a-f]{10})-(?P<which>[0-9a-f]{10}|all|faults)"
    r"-(?P<page>[1-9][0-9]{0,8})\.html"
)
REPLAY = re.compile(r"replays/(?P<id>m[0-9a-f]+)\.html")
ALL, FAULTS = "all", "faults"


@lru_cache(4096)
def bot_key(name: str) -> str:
    return hash_text(name)[:10]


def bot_address(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return f"bots/{'-'.join([*re.findall('[a-z0-9]+', plain[:40]), bot_key(name)])}.html"


def replay_address(match_id: str) -> str:
    return f"replays/{match_id}.html"


def is_address(text: str) -> bool:
    return text == INDEX or any(pattern.fullmatch(text) for pattern in (BOT, LISTING, REPLAY))


class Listing(NamedTuple):
    """Some of one bot's matches in one event."""

    event: int
    bot: str
    """The key of the bot's name."""
    which: str
    """This is `ALL`, `FAULTS` or an opponent's key. An opponent's key must sort after `bot`."""

    def address(self, page: int = 1) -> str:
        return f"matches/{self.event}-{self.bot}-{self.which}-{page}.html"


@dataclass(frozen=True)
class Links:
    """The links from one page to the others. A link is empty if its target does not exist."""

    root: str | None = None
    """The relative path to the index's folder. It is None in report.html, which links to no other page."""
    replays: Container[str] | None = None
    """The matches that have a replay page, or None if all have one."""

    def to(self, address: str) -> str:
        return "" if self.root is None else self.root + address

    def bot(self, name: str) -> str:
        return self.to(bot_address(name))

    def matches(self, event: int, bot: str, which: str = ALL) -> str:
        return self.to(Listing(event, bot_key(bot), which).address())

    def meetings(self, event: int, bot: str, opponent: str, solo: bool) -> str:
        if solo:
            return self.matches(event, bot)
        return self.to(Listing(event, *sorted((bot_key(bot), bot_key(opponent)))).address())

    def replay(self, match_id: str, turn: int | None = None) -> str:
        if self.replays is not None and match_id not in self.replays:
            return ""
        return self.to(replay_address(match_id) + ("" if turn is None else f"#turn={turn}"))
