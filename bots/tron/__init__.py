"""Tron's built-in bots, by name. Each module plays when it is run as a script."""

BOTS: dict[str, str] = {
    "random": "arena.bots.tron.random_bot",
    "roomy": "arena.bots.tron.roomy",
    "regions": "arena.bots.tron.regions",
    "baseline": "arena.bots.tron.regions",
    "quadrant": "arena.bots.tron.quadrant",
    "monte_carlo": "arena.bots.monte_carlo",
    "champion": "arena.bots.tron.champion",
}
