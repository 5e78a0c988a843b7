# Pacman's five built-in bots, on a fresh generated maze for each round.
game: pacman
rounds: 3
bots: [random, reflex, inference, offdef, champion]
