"""Who gets which cells, and how many of them one trail can use.

Searches spend nearly all their time here, so `Grid.neighbours` is written out as four shifts.
"""

from arena.games.bitboards import Grid


def voronoi(grid: Grid, floor: int, mine: int, theirs: int) -> tuple[int, int]:
    """The floor that the heads `mine` reach first, and the floor that the heads `theirs` reach first.

    A cell that is equally far from both is nobody's.
    """
    stride = grid.stride
    unseen = floor
    my_cells = their_cells = 0
    while mine or theirs:
        mine = (mine << 1 | mine >> 1 | mine << stride | mine >> stride) & unseen
        theirs = (theirs << 1 | theirs >> 1 | theirs << stride | theirs >> stride) & unseen
        unseen ^= mine | theirs
        my_cells |= mine
        their_cells |= theirs
    tied = my_cells & their_cells
    return my_cells ^ tied, their_cells ^ tied


def best_chain(grid: Grid, floor: int, head: int, *, front: int = 0) -> tuple[int, int]:
    """An upper bound on the moves that `head` can make on `floor`, and the cells that the bound draws on.

    A cut cell, one whose loss splits the floor, can be crossed only once. Cut cells divide the floor
    into a tree of chambers, and a trail uses one chain of them. Within a chamber it changes chessboard
    colour with each step, so a surplus of one colour is of no use.

    `front` marks cells that must be held against a rival. There is no time to fill a chamber on the way to
    them, so only the walk across it counts, and the figure is then an estimate and no longer a bound.
    """
    stride = grid.stride
    narrows, forks = _narrows_and_forks(grid, floor | head)
    most, most_used = 0, 0
    # Each branch is a door, the floor behind it, whether that is in one piece, and the steps and cells so far.
    branches = [(head, floor & ~head, False, 0, 0)]
    while branches:
        door, ahead, in_one_piece, steps, used = branches.pop()
        if steps + ahead.bit_count() <= most:
            continue
        entries = (door << 1 | door >> 1 | door << stride | door >> stride) & ahead
        while entries.bit_count() == 1:  # A corridor offers no choice.
            door, ahead, in_one_piece, steps, used = (
                entries,
                ahead ^ entries,
                False,
                steps + 1,
                used | entries,
            )
            entries = (door << 1 | door >> 1 | door << stride | door >> stride) & ahead
        if steps > most:
            most, most_used = steps, used
        while entries:
            first = entries & -entries
            region = ahead if in_one_piece or not door & narrows else grid.flood(first, ahead)
            ways_in = entries & region
            entries ^= ways_in
            if ways_in == first:
                branches.append((first, region ^ first, False, steps + 1, used | first))
                continue
            chamber, back_rooms = _chamber(grid, region, ways_in, forks)
            # The odd steps land on the entries' colour, and the even steps on the door's.
            odd_cells = chamber & grid.black if first & grid.black else chamber & ~grid.black
            odd = odd_cells.bit_count()
            even = chamber.bit_count() - odd
            to_odd, to_even = steps + 2 * min(odd, even + 1) - 1, steps + 2 * min(odd, even)
            if to_odd > most or to_even > most:
                most, most_used = max(to_odd, to_even), used | chamber
            for cut, room in back_rooms:
                if room & front:
                    branches.append((cut, room, True, steps + _walk(grid, door, cut, chamber), used | cut))
                else:
                    branches.append((cut, room, True, to_odd if cut & odd_cells else to_even, used | chamber))
    return most, most_used


def _walk(grid: Grid, start: int, goal: int, floor: int) -> int:
    """The fewest steps between two cells that the floor connects."""
    stride = grid.stride
    steps = 0
    while not start & goal:
        start = (start << 1 | start >> 1 | start << stride | start >> stride) & floor
        steps += 1
    return steps


def _chamber(grid: Grid, region: int, entries: int, forks: int) -> tuple[int, list[tuple[int, int]]]:
    """The part of a region that lies on loops through its entries, and the rest as (cut cell, back room)."""
    stride = grid.stride
    chamber = 0
    back_rooms = []
    while entries:
        # The neighbours of any cell but a fork are in its chamber, so only forks need a closer look.
        plain = grid.flood(entries & ~forks, region & ~forks)
        chamber |= entries | plain | (plain << 1 | plain >> 1 | plain << stride | plain >> stride) & region
        region &= ~chamber
        doors = (chamber << 1 | chamber >> 1 | chamber << stride | chamber >> stride) & region
        entries = 0
        while doors:
            room = grid.flood(doors & -doors, region)
            joints = (room << 1 | room >> 1 | room << stride | room >> stride) & chamber
            if joints.bit_count() == 1:
                back_rooms.append((joints, room))
                region ^= room
            else:
                entries |= doors & room
            doors &= ~room
    return chamber, back_rooms


def _narrows_and_forks(grid: Grid, cells: int) -> tuple[int, int]:
    """The cells whose neighbours are not all joined within the 3 by 3 square around, as a cut cell's never are.

    Forks are those of them that have three or four neighbours.
    """
    stride = grid.stride
    north, east, south, west = cells << stride, cells >> 1, cells >> stride, cells << 1
    squares = cells & east & south & south >> 1  # The top left cell of each free 2 by 2 square.
    # Going round a cell clockwise, a run of joined neighbours ends wherever no square leads on.
    ends_north = north & ~(squares << stride)
    ends_east = east & ~squares
    ends_south = south & ~(squares << 1)
    ends_west = west & ~(squares << stride + 1)
    narrows = cells & (
        (ends_north | ends_south) & (ends_east | ends_west) | ends_north & ends_south | ends_east & ends_west
    )
    return narrows, narrows & (north & south & (east | west) | east & west & (north | south))
