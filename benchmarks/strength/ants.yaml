# The champion should score at least 90%. 100 generated maps from both seats, so 200 matches.
game: ants
rounds: 100
bots: [champion, baseline]
