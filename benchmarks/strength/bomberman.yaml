# The baseline against each other bot: 100 generated worlds from both seats, so 200 matches a pairing.
game: bomberman
format: gauntlet
rounds: 100
bots:
  - {name: baseline, builtin: baseline, challenger: true}
  - random
  - wanderer
  - champion
