"""Tetris's built-in bots, by name. Each module plays when it is run as a script."""

BOTS: dict[str, str] = {
    "random": "arena.bots.tetris.random_bot",
    "quest": "arena.bots.tetris.quest",
    "baseline": "arena.bots.tetris.quest",
    "bcts": "arena.bots.tetris.bcts",
    "monte_carlo": "arena.bots.monte_carlo",
    "champion": "arena.bots.tetris.champion",
}
