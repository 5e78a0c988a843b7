# What perfect beliefs would be worth. Without fog one team sees all, and the other ignores what fog would hide.
rounds: 100
games:
  - {game: pacman, name: carry, options: {fog: false}}
  - {game: pacman, name: classic, options: {fog: false, preset: classic}}
bots:
  - {name: all-seeing, builtin: reflex}
  - {name: fogged, builtin: reflex, params: {sight: 5}}
