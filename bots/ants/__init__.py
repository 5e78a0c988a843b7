"""Ants' built-in bots, by name. Each module plays when it is run as a script."""

BOTS: dict[str, str] = {
    "random": "arena.bots.ants.random_bot",
    "forager": "arena.bots.ants.forager",
    "baseline": "arena.bots.ants.forager",
    "champion": "arena.bots.ants.champion",
}
