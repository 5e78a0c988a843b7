# Solo on a field of half the height.
game: tetris
seats: 1
options: {height: 10, preview: 0, max_turns: null}
rounds: 50
bots: [quest, bcts]
