"""The link between matches and the lists that show them, in both directions."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations

from arena.store.schema import StoredMatch
from arena.views.html.addresses import ALL, FAULTS, Listing, bot_key


def listings_of(event: int, match: StoredMatch) -> list[Listing]:
    """Return the lists that show a match."""
    keys = sorted({bot_key(seat.bot) for seat in match.seats})
    faulty = sorted({bot_key(seat.bot) for seat in match.seats if seat.status != "ok"})
    return [
        *(Listing(event, key, ALL) for key in keys),
        *(Listing(event, key, FAULTS) for key in faulty),
        *(Listing(event, *pair) for pair in combinations(keys, 2)),
    ]


class MatchIndex:
    """An index of one event's matches, which finds those of a list without another pass over them all."""

    def __init__(self, matches: Iterable[StoredMatch]) -> None:
        seated: dict[str, array[int]] = defaultdict(lambda: array("I"))
        faulted: dict[str, array[int]] = defaultdict(lambda: array("I"))
        for position, match in enumerate(matches):
            for seat in match.seats:
                seated[seat.bot].append(position)
                if seat.status != "ok":
                    faulted[seat.bot].append(position)
        self._seated = {bot_key(bot): positions for bot, positions in seated.items()}
        self._faulted = {bot_key(bot): positions for bot, positions in faulted.items()}

    def positions(self, listing: Listing) -> Sequence[int]:
        """Return where the list's matches stand in the event, in schedule order."""
        own = set((self._faulted if listing.which == FAULTS else self._seated).get(listing.bot, ()))
        if listing.which in (ALL, FAULTS):
            return sorted(own)
        return (
            sorted(own.intersection(self._seated.get(listing.which, ())))
            if listing.bot < listing.which
            else []
        )
