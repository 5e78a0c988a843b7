"""Plays like roomy, but enters the largest connected region, and hugs walls once it is cut off."""

from arena import sdk
from arena.bots.tron.roomy import Roomy, best
from arena.games.tron import Position


class Regions(Roomy):
    def candidates(self, position: Position) -> dict[str, int]:
        grid, floor = position.grid, position.floor
        regions = list(grid.regions(floor))
        contested = position.contested()

        moves = best(position.safe_moves(), lambda move, cell: region_size(regions, cell))
        if position.nearest_rival():
            return best(moves, lambda move, cell: not cell & contested)
        # The cell with the fewest free neighbours is the one whose loss leaves the rest most open.
        return best(moves, lambda move, cell: -grid.neighbours(cell, floor).bit_count())


def region_size(regions: list[int], cell: int) -> int:
    return next(region.bit_count() for region in regions if region & cell)


if __name__ == "__main__":
    sdk.run(Regions)
