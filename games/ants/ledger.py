"""Works out what Ants never tells a seat, from how its observations change: hives, razes and the cutoff's count."""

from collections import Counter
from collections.abc import Collection, Mapping

from arena.games.ants.cutoffs import Dominance
from arena.games.ants.options import AntsOptions
from arena.games.ants.torus import torus_of
from arena.games.interface import Json


class Ledger:
    """A part of `World`. Owners have the seat's own numbers, so the seat is 0."""

    def __init__(self, setup: Json) -> None:
        self._torus = torus = torus_of(setup["rows"], setup["cols"])
        rules = AntsOptions()  # A `World` needs only the board's size and two radii in its setup.
        self._spawnradius2: int = setup.get("spawnradius2", rules.spawnradius2)
        self._cutoff_percent: float = setup.get("cutoff_percent", rules.cutoff_percent)
        self._sees_all: bool = setup["viewradius2"] >= (torus.rows // 2) ** 2 + (torus.cols // 2) ** 2
        self._ants: Mapping[int, int] = {}
        self._food: Collection[int] = ()
        self._reach: dict[int, list[int]] = {}
        """The squares from which the food on each square is gathered."""
        self.hives: dict[int, int] = {}
        """Under fog, another colony's hive holds only what it was seen to gather in the last turn."""
        self.last_occupied: dict[int, int] = {}
        """The last turn in which each hill was seen with an ant on it."""
        self.razed: dict[int, tuple[int, int | None]] = {}
        """The owner of each hill that was seen to be gone, and its raider if that was seen too."""
        self.dominance = Dominance()
        """This is counted only if the view covers the map."""

    def update(
        self,
        turn: int,
        ants: Mapping[int, int],
        food: Collection[int],
        dead: list[tuple[int, int]],
        hills: Mapping[int, int],
        razed: Mapping[int, tuple[int, int | None]],
    ) -> None:
        """Enter what is in sight after this many turns, the hills that are known to stand, and those just missed."""
        self.razed |= razed
        for square in hills.keys() & ants.keys():
            self.last_occupied[square] = turn
        self._spawn(ants, dead)
        self._gather(ants)
        self._ants, self._food = ants, food
        if self._sees_all and turn:
            armies, standing = Counter(ants.values()), Counter(hills.values())
            populations = [
                armies[owner] + self.hives.get(owner, 0) * standing[owner]
                for owner in range(max(armies | standing, default=0) + 1)
            ]
            besieged = {hills[square] for square, _ in dead if square in hills}
            before = self.dominance._replace(turns=0) if razed else self.dominance
            self.dominance = before.after_count(populations, len(food), self._cutoff_percent, besieged)

    def _spawn(self, ants: Mapping[int, int], dead: list[tuple[int, int]]) -> None:
        """A colony whose ants and dead are all in sight has spawned as many as are not accounted for."""
        hives = {}
        for owner, hive in self.hives.items():
            if owner == 0 or self._sees_all:
                born = [*ants.values(), *(owner for _, owner in dead)].count(owner)
                born -= [*self._ants.values()].count(owner)
                if hive > born:
                    hives[owner] = hive - born
        self.hives = hives

    def _gather(self, ants: Mapping[int, int]) -> None:
        """The turn's old food is gathered by the ants that are now near it. New food comes only after that."""
        reach, occupied = self._reach, ants.keys()
        for square in self._food:
            if square not in reach:
                reach[square] = self._torus.around(square, self._spawnradius2)
            if occupied.isdisjoint(reach[square]):
                continue
            if len(gatherers := {ants[at] for at in reach[square] if at in ants}) == 1:
                owner = gatherers.pop()
                self.hives[owner] = self.hives.get(owner, 0) + 1
