# The Monte Carlo bot against `random` in every game, and beside it the same bot with no search.
format: gauntlet
bots:
  - random
  - {name: monte_carlo, builtin: monte_carlo, challenger: true}
  - {name: no_search, builtin: monte_carlo, params: {actions: 1}, challenger: true}
games:
  - {game: tron, rounds: 50}
  - {game: tetris, rounds: 25}
  - {game: tetris, name: guideline, rounds: 10, options: {preset: guideline}}
  - {game: bomberman, rounds: 10}
  - {game: pacman, rounds: 8}
  - {game: ants, rounds: 20}
