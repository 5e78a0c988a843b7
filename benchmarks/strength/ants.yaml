# The champion against the baseline: 100 generated maps from both seats, so 200 matches.
game: ants
rounds: 100
bots: [champion, baseline]
