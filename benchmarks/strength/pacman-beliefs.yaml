# What beliefs are worth: 100 generated mazes from both seats, so 200 matches a pairing.
format: gauntlet
rounds: 100
games:
  - {game: pacman, name: carry}
  - {game: pacman, name: classic, options: {preset: classic}}
bots:
  - {builtin: reflex, challenger: true}
  - inference
  - {name: no-respawn, builtin: inference, params: {respawn: false}}
