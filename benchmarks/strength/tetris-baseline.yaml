# The baseline in the `quest` preset, over 200 matches. It should score at least 90%.
game: tetris
rounds: 100
bots: [random, baseline]
