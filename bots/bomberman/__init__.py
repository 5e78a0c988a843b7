"""Bomberman's built-in bots, by name. Each module plays when it is run as a script."""

BOTS: dict[str, str] = {
    "random": "arena.bots.bomberman.random_bot",
    "wanderer": "arena.bots.bomberman.wanderer",
    "bomber": "arena.bots.bomberman.bomber",
    "baseline": "arena.bots.bomberman.bomber",
    "monte_carlo": "arena.bots.monte_carlo",
    "champion": "arena.bots.bomberman.champion",
}
