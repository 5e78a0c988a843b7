# The champion should score at least 90% against the baseline, over 200 matches.
game: pacman
rounds: 100
bots: [baseline, champion]
