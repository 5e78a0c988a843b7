# The built-in bots play 50 generated maps from both seats, so 100 matches a pairing.
game: tron
rounds: 50
bots: [random, roomy, baseline, quadrant, champion]
