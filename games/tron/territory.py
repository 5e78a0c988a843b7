"""Finds which seat reaches each cell first, and how many of those cells one trail can use.

Bots' searches spend nearly all their time here, so `Grid.neighbours` and `Grid.flood` are inlined.
`arena.games.bitboards` explains the bit operations.
"""

from arena.games.bitboards import Grid


def voronoi(grid: Grid, floor: int, mine: int, theirs: int) -> tuple[int, int]:
    """The floor that the heads `mine` reach first, and the floor that the heads `theirs` reach first.

    A cell that is equally far from both is nobody's.
    """
    black = grid.black
    my_black, their_black = mine & black, theirs & black
    if 0 != my_black != mine or 0 != their_black != theirs or (mine | theirs) & floor:
        return _voronoi_by_flooding(grid, floor, mine, theirs)
    # Each step changes the chessboard colour. If the sides start on different colours, they therefore never tie,
    # and one search from both is enough: a cell's colour and the parity of its distance show who reached it.
    if (not my_black) != (not their_black):
        reached, odd = _odd_rings(grid, floor, mine | theirs)
        from_black = reached & black ^ odd
        return (from_black, reached ^ from_black) if my_black else (reached ^ from_black, from_black)
    # Otherwise the rival starts one step ahead, which changes its colour and hands it exactly the tied cells.
    # The opposite case is searched at the same time, on a second board in the higher bits of the same integer.
    apart = grid.stride * (grid.height + 1)
    starts = mine | grid.neighbours(theirs, floor) | (theirs | grid.neighbours(mine, floor)) << apart
    floors = floor | floor << apart
    reached, odd = _odd_rings(grid, floors ^ floors & starts, starts)
    from_black = reached & (black | black << apart) ^ odd
    won = from_black if my_black else reached ^ from_black
    return won & floor, won >> apart


def first_reached(grid: Grid, floor: int, head: int, rivals: int) -> int:
    """The floor that `head` reaches first. This is faster than `voronoi` if the rivals are on both colours."""
    on_black = head & grid.black
    alike = rivals & grid.black if on_black else rivals ^ rivals & grid.black
    ahead = grid.neighbours(alike, floor)
    reached, odd = _odd_rings(grid, floor ^ ahead, head | rivals ^ alike | ahead)
    from_black = reached & grid.black ^ odd
    return from_black if on_black else reached ^ from_black


def _odd_rings(grid: Grid, floor: int, start: int) -> tuple[int, int]:
    """The floor that can be reached from `start`, and the part of it at an odd distance. `start` is not floor."""
    width, stride = grid.width, grid.stride
    unseen, ring, odd = floor, start, 0
    while ring := ((pair := ring | ring << width) >> stride | pair + pair) & unseen:
        odd |= ring
        unseen ^= ring
        ring = ((pair := ring | ring << width) >> stride | pair + pair) & unseen
        unseen ^= ring
    return floor ^ unseen, odd


def _voronoi_by_flooding(grid: Grid, floor: int, mine: int, theirs: int) -> tuple[int, int]:
    """Compute `voronoi` by spreading from both sides in step. It is slower, but works for heads on any colours."""
    width, stride = grid.width, grid.stride
    unseen = floor
    my_cells = their_cells = 0
    while mine or theirs:
        mine = ((pair := mine | mine << width) >> stride | pair + pair) & unseen
        theirs = ((pair := theirs | theirs << width) >> stride | pair + pair) & unseen
        unseen ^= mine | theirs
        my_cells |= mine
        their_cells |= theirs
    tied = my_cells & their_cells
    return my_cells ^ tied, their_cells ^ tied


def best_chain(grid: Grid, floor: int, head: int, *, front: int = 0) -> tuple[int, int]:
    """An upper bound on the moves that `head` can make on `floor`, and the cells that the bound counts.

    A cut cell, one whose loss splits the floor, can be crossed only once. Cut cells divide the floor
    into a tree of chambers, and a trail uses one chain of them. Within a chamber it changes chessboard
    colour with each step, so a surplus of one colour is of no use.

    `front` marks reachable cells that must be held against a rival. There is no time to fill a chamber on the
    way to them, so only the walk across it counts, and the figure is then an estimate and no longer a bound.
    """
    width, stride, black = grid.width, grid.stride, grid.black
    narrows, forks = _narrows_and_forks(stride, floor | head)
    most, most_used = 0, 0
    # A branch holds the cell by which it is entered (its door), the floor behind that, whether that floor is
    # known to be connected, and the steps taken and cells used so far.
    branches = [(head, floor ^ floor & head, False, 0, 0)]
    while branches:
        door, ahead, in_one_piece, steps, used = branches.pop()
        if steps + ahead.bit_count() <= most:
            continue
        entries = ((pair := door | door << width) >> stride | pair + pair) & ahead
        while entries.bit_count() == 1:  # A corridor offers no choice.
            door, in_one_piece = entries, False
            ahead ^= door
            used |= door
            steps += 1
            entries = ((pair := door | door << width) >> stride | pair + pair) & ahead
        if steps > most:
            most, most_used = steps, used
        while entries:
            region = ahead if in_one_piece or not door & narrows else _connected_room(width, ahead, entries)
            ways_in = entries & region
            entries ^= ways_in
            ahead ^= region
            if ways_in.bit_count() == 1:
                branches.append((ways_in, region ^ ways_in, False, steps + 1, used | ways_in))
                continue
            chamber, back_rooms = _chamber(width, region, ways_in, forks)
            # The odd steps land on the entries' colour, and the even steps on the door's.
            odd_cells = chamber ^ chamber & black if door & black else chamber & black
            size, odd = chamber.bit_count(), odd_cells.bit_count()
            if 2 * odd > size:
                to_even = steps + 2 * (size - odd)
                to_either = to_odd = to_even + 1
            else:
                to_either = to_even = steps + 2 * odd
                to_odd = to_even - 1
            if to_either > most:
                most, most_used = to_either, used | chamber
            for cut, room in back_rooms:
                if not room & front:
                    to_cut = to_odd if cut & odd_cells else to_even
                    if to_cut + room.bit_count() > most:
                        branches.append((cut, room, True, to_cut, used | chamber))
                # The door and the cut cell lie on a loop, so the walk is at most half way round it.
                elif steps + (size + 1) // 2 + room.bit_count() > most:
                    branches.append(
                        (cut, room, True, steps + _distance(width, door, cut, chamber), used | cut)
                    )
    return most, most_used


def count_forks(grid: Grid, floor: int) -> int:
    """The number of junctions that may be cut cells. `best_chain` takes longer for each."""
    return _narrows_and_forks(grid.stride, floor)[1].bit_count()


def _distance(width: int, start: int, goal: int, floor: int) -> int:
    """The fewest steps between two cells that the floor connects."""
    stride = width + 1
    steps = 0
    while not start & goal:
        start = ((pair := start | start << width) >> stride | pair + pair) & floor
        steps += 1
    return steps


def _connected_room(width: int, floor: int, doors: int) -> int:
    """The floor that is connected to the first door. If all the doors are connected, it returns the whole floor.

    That shortcut may include floor that no door leads to, which is harmless because no trail ever reaches it.
    """
    stride = width + 1
    ring = doors & -doors
    unseen = floor ^ ring
    while doors & unseen:
        ring = ((pair := ring | ring << width) >> stride | pair + pair) & unseen
        if not ring:
            return floor ^ unseen
        unseen ^= ring
    return floor


def _chamber(width: int, region: int, entries: int, forks: int) -> tuple[int, list[tuple[int, int]]]:
    """Split a region into the chamber that lies on loops through its entries, and the rooms behind cut cells.

    Each room is given as (its cut cell, its cells).
    """
    stride = width + 1
    chamber = 0
    back_rooms = []
    while entries:
        # The neighbours of any cell but a fork are in its chamber, so only forks need a closer look.
        unseen = open_floor = region ^ region & forks
        ring = entries & unseen
        while ring:
            unseen ^= ring
            ring = ((pair := ring | ring << width) >> stride | pair + pair) & unseen
        plain = open_floor ^ unseen
        joined = (entries | plain | (pair := plain | plain << width) >> stride | pair + pair) & region
        chamber |= joined
        region ^= joined
        if not region:
            break
        entries = 0
        doors = ((pair := joined | joined << width) >> stride | pair + pair) & region
        unsorted = region
        while doors:
            room = _connected_room(width, unsorted, doors)
            unsorted ^= room
            ways_in = doors & room
            doors ^= ways_in
            joints = ((pair := ways_in | ways_in << width) >> stride | pair + pair) & chamber
            if joints.bit_count() == 1:
                back_rooms.append((joints, room))
                region ^= room
            else:
                entries |= ways_in
    return chamber, back_rooms


def _narrows_and_forks(stride: int, cells: int) -> tuple[int, int]:
    """Find the candidates for cut cells.

    A cell is narrow if its neighbours are not all connected within the 3 by 3 square around it. Every cut cell
    is narrow. A fork is a narrow cell with three or four neighbours.
    """
    # Each of these four holds the cells that have a neighbour in that direction.
    east, south = cells & cells >> 1, cells & cells >> stride
    west, north = east + east, south << stride
    squares = east & east >> stride  # This holds the top left cell of each free 2 by 2 square.
    lower_left = squares << stride
    # Going round a cell clockwise, a run of connected neighbours ends where no free square links it to the next.
    ends_north, ends_east = north ^ lower_left, east ^ squares
    ends_south, ends_west = south ^ squares + squares, west ^ lower_left + lower_left
    narrows = (
        (ends_north | ends_south) & (ends_east | ends_west) | ends_north & ends_south | ends_east & ends_west
    )
    return narrows, narrows & (north & south & (east | west) | east & west & (north | south))
