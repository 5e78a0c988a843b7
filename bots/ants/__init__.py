"""Ants' built-in bots, by name. Each module plays when it is run as a script."""

BOTS: dict[str, str] = {
    "random": "arena.bots.ants.random_bot",
    "forager": "arena.bots.ants.forager",
    "baseline": "arena.bots.ants.forager",
    "monte_carlo": "arena.bots.monte_carlo",
    "champion": "arena.bots.ants.champion",
}
