games: [tron, pacman, ants, bomberman, tetris]
rounds: 1
options: {max_turns: 40}
bots: [bare.py, with_sdk.py, "with_sdk.py:move=E"]
