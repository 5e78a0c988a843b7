# Four colonies on one map. Each round has a fresh generated map, played from every seat rotation.
game: ants
seats: 4
rounds: 3
bots:
  - random
  - forager
  - {name: forager-greedy, builtin: forager, params: {search: greedy}}
  - champion
