# `quest` alone, to the top-out. This is millions of turns.
game: tetris
seats: 1
options: {preview: 0, max_turns: null}
rounds: 50
bots: [quest]
