# What changing roles is worth, when both teams have beliefs.
rounds: 100
games:
  - {game: pacman, name: carry}
  - {game: pacman, name: classic, options: {preset: classic}}
bots: [offdef, inference]
