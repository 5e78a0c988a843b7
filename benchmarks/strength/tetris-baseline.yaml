# The baseline in the `quest` preset, over 200 matches.
game: tetris
rounds: 100
bots: [random, baseline]
