BOTS = {
    "random": "connect_four.random_bot",
    "lookahead": "connect_four.lookahead",
    "baseline": "connect_four.lookahead",
    "monte_carlo": "arena.bots.monte_carlo",
}
