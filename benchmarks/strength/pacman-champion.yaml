# The champion against the baseline, over 200 matches.
game: pacman
rounds: 100
bots: [baseline, champion]
