# Tetris's four built-in bots in duels, with mana and spells.
game: tetris
rounds: 5
bots: [random, quest, bcts, champion]
