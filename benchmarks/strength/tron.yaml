# The table in docs/games/tron.md: 100 generated maps from both seats, so 200 matches a pairing.
game: tron
rounds: 100
bots: [random, roomy, baseline, quadrant, champion]
