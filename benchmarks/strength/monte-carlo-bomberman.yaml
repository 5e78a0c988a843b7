# Bomberman's `random` blows itself up, so only this shows what the search is worth there.
game: bomberman
rounds: 15
bots:
  - monte_carlo
  - {name: no_search, builtin: monte_carlo, params: {actions: 1}}
