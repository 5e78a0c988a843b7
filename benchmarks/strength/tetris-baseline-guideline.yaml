# The baseline in the `guideline` preset, over 200 matches. It should score at least 90%.
game: tetris
options: {preset: guideline}
rounds: 100
bots: [random, baseline]
