"""Says where ants are wanted and how much: at food, on land that is long out of sight, at enemies and at hills."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from arena.bots.ants.assignment import Goal
from arena.games.ants import World, distances

SECTOR = 8  # Land and enemies are grouped in sectors about this many squares wide.
NEAR_SECTORS = [(down, right) for down, right in product(range(-2, 3), repeat=2) if abs(down * right) < 4]
HOME_RANGE = 20
MEMORY = 12  # An enemy that went out of sight is assumed to stay there for this many turns.

FOOD_RATE = 0.00012  # This much food is expected on a square for each turn that it was out of sight.
MAX_STALENESS, UNSEEN = 80, 100  # Land counts as out of sight for at most these turns, if seen and if never.
MIN_SCOUT_VALUE = 0.03
WATCH = 2.0  # Land is worth this much more to scout at a hill of ours, because hills give no sight.
SCOUT_BERTH2 = 10  # Scouts keep further than this squared distance from enemies.

FIGHT_VALUE = 0.5
DEFENCE = 6.0  # A fight is worth this much more at a hill of ours.
FIGHT_DECLINE = 0.4  # A fight's value falls by about this share with one ant of ours for each enemy.


class Goals:
    def __init__(self, world: World) -> None:
        self.world = world
        self.hills: set[int] = set()
        self.home: dict[int, int] = {}
        """The distance from each square within `HOME_RANGE` to the nearest of our hills."""
        self.sightings: dict[int, int] = {}
        """Where enemies are or lately were, with the turn in which each was seen."""
        self.sector_rows, self.sector_cols = max(1, world.rows // SECTOR), max(1, world.cols // SECTOR)
        self.visited: set[tuple[int, int]] = set()
        self.scoutable: set[tuple[int, int]] = set()
        """The sectors near those that our ants have visited. Searching from all others would be wasted."""
        self.samples: dict[tuple[int, int], list[int]] = defaultdict(list)
        """Every fourth square of each sector, without known water."""
        for row, col in product(range(0, world.rows, 2), range(0, world.cols, 2)):
            self.samples[self.sector_of(square := world.square(row, col))].append(square)

    def sector_of(self, square: int) -> tuple[int, int]:
        row, col = self.world.row_col(square)
        return row * self.sector_rows // self.world.rows, col * self.sector_cols // self.world.cols

    def update(self, new_water: list[int]) -> None:
        world = self.world
        if self.hills != world.hills or not self.home.keys().isdisjoint(new_water):
            self.hills = set(world.hills)
            self.home = distances(world, sorted(self.hills), steps=HOME_RANGE)
        for sector in set(map(self.sector_of, new_water)):
            self.samples[sector] = [square for square in self.samples[sector] if square not in world.water]
        for row, col in set(map(self.sector_of, world.ants)) - self.visited:
            self.visited.add((row, col))
            for down, right in NEAR_SECTORS:
                self.scoutable.add(((row + down) % self.sector_rows, (col + right) % self.sector_cols))
        self.sightings = {
            square: turn
            for square, turn in self.sightings.items()
            if world.turn - turn < MEMORY and not world.in_sight(square)
        } | dict.fromkeys(world.enemies, world.turn)

    def nearness(self, square: int) -> float:
        """Return 1 on a hill of ours, falling to 0 at `HOME_RANGE`, and quickly at first."""
        share = 1 - self.home.get(square, HOME_RANGE) / HOME_RANGE
        return share * share

    def food(self) -> Iterator[Goal]:
        for square in sorted(self.world.food):
            yield Goal({square, *self.world.exits[square]}, value=1, lag=1, reach=40, is_food=True)

    def scouting(self) -> Iterator[Goal]:
        """Yield the staler half of each sector, worth the food that has probably appeared there."""
        world = self.world
        last_seen, turn = world.last_seen, world.turn
        guarded = frozenset().union(*(world.within(enemy, SCOUT_BERTH2) for enemy in self.sightings))
        for squares in map(self.samples.__getitem__, sorted(self.scoutable)):
            ages = [min(turn - seen, MAX_STALENESS) if (seen := last_seen[at]) else UNSEEN for at in squares]
            if total := sum(ages):
                value = 4 * FOOD_RATE * total * (1 + WATCH * self.nearness(squares[len(squares) // 2]))
                if value > MIN_SCOUT_VALUE:
                    stale = {at for at, age in zip(squares, ages, strict=True) if age * len(ages) >= total}
                    yield Goal(stale, value, lag=4, reach=50, avoid=guarded)

    def fights(self) -> Iterator[Goal]:
        groups = defaultdict(set)
        for enemy in self.sightings:
            groups[self.sector_of(enemy)].add(enemy)
        for enemies in groups.values():
            value = FIGHT_VALUE * (1 + DEFENCE * max(map(self.nearness, enemies)))
            yield Goal(enemies, value, lag=4, decay=1 - FIGHT_DECLINE / len(enemies))

    def raids(self) -> Iterator[Goal]:
        """Yield each enemy hill twice: for the few ants near it, and for the many that have nothing better to do."""
        for hill in self.world.enemy_hills:
            yield Goal({hill}, value=1.5, lag=2, decay=0.6)
            yield Goal({hill}, value=0.2, lag=40, decay=0.97)
