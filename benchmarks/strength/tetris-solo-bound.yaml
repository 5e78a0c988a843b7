# A quicker lower bound for tetris-solo.yaml: the same 50 games, stopped at 40,000 turns.
game: tetris
seats: 1
options: {preview: 0, max_turns: 40000}
rounds: 50
bots: [quest]
