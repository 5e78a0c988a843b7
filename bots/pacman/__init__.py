"""Pacman's built-in bots, by name. Each module plays when it is run as a script."""

BOTS: dict[str, str] = {
    "random": "arena.bots.pacman.random_bot",
    "reflex": "arena.bots.pacman.reflex",
    "baseline": "arena.bots.pacman.reflex",
    "inference": "arena.bots.pacman.inference",
    "offdef": "arena.bots.pacman.offdef",
    "monte_carlo": "arena.bots.monte_carlo",
    "champion": "arena.bots.pacman.champion",
}
