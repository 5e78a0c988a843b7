# All five games with their default options, and one table over them.
games: [tron, pacman, ants, bomberman, tetris]
rounds: 8
bots: [random, baseline, champion]
