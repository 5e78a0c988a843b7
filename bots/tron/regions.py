"""A bot that plays like roomy, but enters the largest connected region, and hugs walls once it is cut off."""

from arena import sdk
from arena.bots.tron.roomy import Roomy, best, uncontested
from arena.games.tron import Position


class Regions(Roomy):
    def start(self) -> None:
        super().start()
        self.cut_off = False
        """Whether no rival can be reached any more. Once true it stays true, since walls never open."""

    def candidates(self, position: Position) -> dict[str, int]:
        grid, floor = position.grid, position.floor
        moves = into_largest_region(position, position.safe_moves())
        if len(moves) < 2:
            return moves
        self.cut_off = self.cut_off or not position.nearest_rival()
        if not self.cut_off:
            return uncontested(position, moves)
        # Filling the cell with the fewest free neighbours leaves the rest of the region most open.
        return best(moves, lambda move, cell: -grid.neighbours(cell, floor).bit_count())


def into_largest_region(position: Position, moves: dict[str, int]) -> dict[str, int]:
    grid, floor = position.grid, position.floor
    unjoined = sum(moves.values())
    first = unjoined & -unjoined
    unjoined ^= first
    # A few rings usually show that all the moves enter one region, and then its size need not be counted.
    rings = grid.rings(first, floor)
    while unjoined and (ring := next(rings, 0)):
        unjoined ^= unjoined & ring
    if not unjoined:
        return moves
    return best(moves, lambda move, cell: grid.flood(cell, floor).bit_count())


if __name__ == "__main__":
    sdk.run(Regions)
