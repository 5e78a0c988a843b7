"""Work on speed must not change a baseline's moves. The hashes are of matches that the first release played."""

import pytest

import arena
from arena.hashing import hash_text


@pytest.mark.parametrize(
    ("game", "seed", "turns", "moves"),
    [
        ("tron", 549436360561901, 200, "5e7d0574121edcac"),
        ("pacman", 57440456275055, 1200, "d3bb133932447e94"),
        ("ants", 494559791149925, 80, "a39390742b22baa0"),
        ("bomberman", 652138851474709, 500, "f3bcb6b541f9d10a"),
        ("tetris", 778274195069074, 150, "7d30c365f46a38e6"),
    ],
)
def test_the_baseline_plays_as_it_did(game, seed, turns, moves):
    match = arena.play(game, ["baseline", "baseline"], seed=seed, options={"max_turns": turns})
    assert hash_text(repr(match.position(match.last_turn).steps)) == moves
