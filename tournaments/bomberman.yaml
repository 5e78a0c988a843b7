# Bomberman's four built-in bots, on a fresh generated world for each round.
game: bomberman
rounds: 5
bots: [random, wanderer, bomber, champion]
