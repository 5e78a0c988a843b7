# Duels between Ants' three built-in bots, on a fresh generated map for each round.
game: ants
rounds: 5
bots: [random, forager, champion]
