"""The helpers for Ants bots, against plain definitions and the engine, on seeded random boards."""

from collections import Counter
from itertools import combinations, pairwise
from random import Random

import pytest

from arena.games.ants import (
    MOVES,
    SEARCHES,
    Ants,
    Forecast,
    Reservations,
    World,
    distances,
    find_path,
    first_direction,
)

NOTHING = {"new_water": [], "hills": [], "ants": [], "food": [], "dead": []}


def blank(rows, cols, viewradius2=5):
    return World({"rows": rows, "cols": cols, "viewradius2": viewradius2, "attackradius2": 5})


def flooded(rng):
    """A random board and its land."""
    world = blank(rng.randint(3, 14), rng.randint(3, 14))
    squares = range(world.rows * world.cols)
    water = rng.sample(squares, int(len(squares) * rng.uniform(0, 0.4)))
    world.update({**NOTHING, "new_water": [world.row_col(square) for square in water]})
    return world, [square for square in squares if square not in world.water]


def assert_walkable(world, path):
    assert len(set(path)) == len(path)
    assert world.water.isdisjoint(path)
    assert all(world.distance(one, other) == 1 for one, other in pairwise(path))


def collide(one, other):
    turns = range(max(len(one), len(other)))
    return any(one[min(turn, len(one) - 1)] == other[min(turn, len(other) - 1)] for turn in turns)


def test_neighbours_and_distances_wrap():
    world = blank(5, 8)
    around = {move: world.row_col(square) for move, square in world.neighbours(0).items()}
    assert around == {"n": (4, 0), "e": (0, 1), "s": (1, 0), "w": (0, 7)}
    corner = world.square(-1, -2)
    assert (world.distance(0, corner), world.distance2(0, corner)) == (3, 5)
    assert world.order(0, world.square(0, 7)) == [0, 0, "w"]
    with pytest.raises(ValueError, match="not one step"):
        world.direction(0, corner)


@pytest.mark.parametrize("radius2", [0, 1, 5, 17, 77])
@pytest.mark.parametrize("size", [(3, 4), (6, 5), (20, 17)])
def test_a_disc_has_each_square_in_range_once(size, radius2):
    world = blank(*size)
    squares = range(world.rows * world.cols)
    for centre in squares[::7]:
        in_range = [square for square in squares if world.distance2(centre, square) <= radius2]
        assert sorted(world.within(centre, radius2)) == world.among(squares, centre, radius2) == in_range


def test_the_map_remembers_what_is_out_of_sight_until_it_is_seen_gone():
    world = blank(12, 12)
    seen = {"new_water": [[1, 0]], "food": [[0, 1]], "hills": [[0, 0, 0], [2, 0, 1]]}
    world.update({**seen, "ants": [[0, 0, 0], [0, 2, 1]]})
    assert (world.ants, world.enemies) == ({0}, {2: 1})
    assert {world.direction(0, step) for step in world.steps(0)} == {"n", "w"}
    world.update({**NOTHING, "ants": [[6, 6, 0]]})
    assert (world.food, world.hills, world.enemy_hills, world.enemies) == ({1}, {0}, {24: 1}, {})
    assert (world.last_seen[0], world.in_sight(0)) == (1, False)
    world.update({**NOTHING, "ants": [[0, 0, 0]]})
    assert (world.food, world.hills, world.enemy_hills, world.water) == (set(), set(), {}, {12})


@pytest.mark.parametrize("size", [(1, 7), (2, 2), (6, 5), (20, 17)])
def test_sight_is_the_same_whenever_last_seen_is_first_asked_for(size):
    rng = Random(0)
    for first_asked in range(6):
        world, kept = blank(*size, viewradius2=rng.choice([0, 5, 30, 500])), None
        squares = range(world.rows * world.cols)
        expected = [0 for _ in squares]
        for turn in range(1, 7):
            if turn > first_asked and kept is None:
                kept = world.last_seen
            ants = set(rng.choices(squares, k=rng.choice([0, 1, 3, 60])))
            world.update({**NOTHING, "ants": [[*world.row_col(ant), 0] for ant in ants]})
            for square in squares:
                if world.among(ants, square, world.viewradius2):
                    expected[square] = turn
            assert world.out_of_sight(squares) == [square for square in squares if expected[square] != turn]
            assert [*map(world.was_seen, squares)] == [*map(bool, expected)]
        assert kept == expected


def test_sight_agrees_with_the_engine():
    game, rng = Ants.create(seed=3), Random(3)
    world = World(game.setup(0))
    for _ in range(30):
        observation = game.observe(0)
        world.update(observation)
        in_sight = {square for square in range(world.rows * world.cols) if world.in_sight(square)}
        assert in_sight == {square for ant in world.ants for square in world.within(ant, world.viewradius2)}
        assert world.food & in_sight == {world.square(*food) for food in observation["food"]}
        assert {world.square(*water) for water in observation["new_water"]} <= in_sight
        game.step({seat: game.sample_action(seat, rng) for seat in game.to_move()})


def test_astar_and_bfs_find_equal_lengths_and_greedy_is_never_shorter():
    rng, work, detours, cut_off = Random(1), Counter(), 0, 0
    for _ in range(300):
        world, land = flooded(rng)
        start, goal, near = rng.choice(land), rng.choice(land), rng.choice([0, 0, 1, 3])
        routes = {search: find_path(world, start, goal, search, near=near) for search in SEARCHES}
        reachable = distances(world, [start])
        ends = [steps for square, steps in reachable.items() if world.distance(square, goal) <= near]
        if not ends:
            assert list(routes.values()) == [([], len(reachable))] * 3  # Each square once, and no more.
            cut_off += 1
            continue
        for search, (path, expanded) in routes.items():
            assert_walkable(world, path)
            assert path[0] == start
            assert world.distance(path[-1], goal) <= near
            assert len(path) <= expanded <= len(reachable)
            work[search] += expanded
        lengths = {search: len(route.path) - 1 for search, route in routes.items()}
        assert min(ends) == lengths["bfs"] == lengths["astar"] <= lengths["greedy"]
        detours += lengths["greedy"] > min(ends)
    assert detours
    assert cut_off
    assert work["greedy"] < work["astar"] < work["bfs"]


def test_a_search_heeds_its_limits():
    world = blank(9, 20)
    assert find_path(world, 0, 5, "bfs", nodes=10) == ([], 10)
    assert find_path(world, 0, 2, avoid={1}).path in ([0, 20, 21, 22, 2], [0, 160, 161, 162, 2])
    with pytest.raises(ValueError, match="Use bfs, greedy, astar"):
        find_path(world, 0, 5, "dfs")


def test_first_direction():
    world = blank(9, 20)
    assert first_direction(world, find_path(world, 0, 17).path) == "w"
    assert [first_direction(world, path) for path in ([], [4], [4, 4, 5])] == [None] * 3


def test_distances_from_many_sources_are_the_least_from_each():
    rng = Random(2)
    for _ in range(50):
        world, land = flooded(rng)
        sources = rng.sample(land, 3)
        each = [distances(world, [source]) for source in sources]
        least = {square: min(field.get(square, 999) for field in each) for square in land}
        assert distances(world, sources, steps=4) == {at: far for at, far in least.items() if far <= 4}


@pytest.mark.parametrize("search", SEARCHES)
def test_reserved_paths_never_collide_as_turns_pass_and_plans_change(search):
    rng, steps = Random(4), 0
    for _ in range(40):
        world, land = flooded(rng)
        table = Reservations()
        paths = [[ant] for ant in rng.sample(land, min(8, len(land)))]
        assert all(map(table.reserve, paths))
        for _ in range(8):
            for ant in rng.sample(range(len(paths)), 4):
                table.release(paths[ant])
                route = find_path(world, paths[ant][0], rng.choice(land), search, reservations=table)
                paths[ant] = route.path or paths[ant]
                assert_walkable(world, paths[ant])
                assert table.reserve(paths[ant])
            assert not any(collide(*pair) for pair in combinations(paths, 2))
            steps += sum(len(path) > 1 for path in paths)
            table.advance()
            paths = [path[1:] or path for path in paths]
    assert steps > 500


def test_the_table_refuses_exactly_the_paths_that_collide():
    rng = Random(5)
    for _ in range(200):
        table, paths = Reservations(), []
        for _ in range(6):
            path = rng.choices(range(9), k=rng.randint(1, 4))
            clear = not any(collide(path, other) for other in paths)
            assert table.reserve(path) == clear
            paths += [path] * clear
            if rng.random() < 0.3:
                table.advance()
                paths = [path[1:] or path for path in paths]


def test_ants_may_swap_but_only_reserved_paths_are_released():
    table = Reservations()
    assert table.reserve([0, 1])
    assert table.reserve([1, 0])
    table.advance()
    for path in ([0, 1], [7], []):
        with pytest.raises(ValueError, match="not reserved"):
            table.release(path)
    with pytest.raises(ValueError, match="empty"):
        table.reserve([])


@pytest.mark.parametrize("attackradius2", [1, 5, 10])
def test_the_forecast_agrees_with_the_engine(attackradius2):
    rng, deaths, collisions = Random(attackradius2), 0, 0
    for _ in range(100):
        seats, side = rng.randint(2, 4), 12
        cells = ["."] * side**2
        squares = rng.sample(range(side**2), rng.randint(10, 40))
        for seat in range(seats):
            cells[squares.pop()] = str(seat)
        owners = {square: index % seats for index, square in enumerate(squares)}
        for square, seat in owners.items():
            cells[square] = "abcd"[seat]
        rows = "".join(f"m {''.join(cells[at : at + side])}\n" for at in range(0, side**2, side))
        options = {"scenario": True, "food": "none", "attackradius2": attackradius2, "viewradius2": 200}
        game = Ants.create(map_text=f"rows {side}\ncols {side}\nplayers {seats}\n{rows}", **options)
        world = World(game.setup(0))
        orders, moved = {seat: [] for seat in range(seats)}, []
        for square, seat in owners.items():
            if (move := rng.choice([*MOVES, None])) is not None:
                orders[seat].append([*world.row_col(square), move])
            moved.append((world.neighbours(square).get(move, square), seat))
        forecast = Forecast(world, [ant for ant in moved if ant[1] != 0])
        forecast.deaths(squares[:5])  # An earlier plan must leave no trace.
        lost, killed = forecast.deaths([square for square, seat in moved if seat == 0])
        game.step(orders)
        dead = [(seat, *ant) for seat in range(seats) for ant in game.observe(seat)["dead"] if ant[2] == 0]
        assert lost == {world.square(row, col) for seat, row, col, _ in dead if seat == 0}
        assert killed == {world.square(row, col) for seat, row, col, _ in dead if seat != 0}
        deaths += len(dead)
        collisions += len(lost & killed)
    assert deaths > 300
    assert collisions > 10
