# What beliefs are worth when the defender without them wanders at random.
rounds: 100
games:
  - {game: pacman, name: carry}
  - {game: pacman, name: classic, options: {preset: classic}}
bots:
  - {name: inference, builtin: inference, params: {patrol: false}}
  - {name: wanderer, builtin: reflex, params: {patrol: false}}
