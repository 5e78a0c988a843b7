# The table in docs/games/bomberman.md: 100 generated worlds from both seats, so 200 matches a pairing.
# The baseline should score at least 90% against random and wanderer, and the champion as much against it.
game: bomberman
format: gauntlet
rounds: 100
bots:
  - {name: baseline, builtin: baseline, challenger: true}
  - random
  - wanderer
  - champion
