# Tron's five built-in bots, on a fresh generated map for each round.
game: tron
rounds: 10
bots: [random, roomy, regions, quadrant, champion]
