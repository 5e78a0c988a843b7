# The champion in the `guideline` preset, over 200 matches.
game: tetris
options: {preset: guideline}
rounds: 100
bots: [baseline, champion]
