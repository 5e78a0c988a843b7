# The champion should score at least 90% against the baseline, over 200 matches in each preset.
games:
  - {game: pacman, name: carry}
  - {game: pacman, name: classic, options: {preset: classic}}
rounds: 100
bots: [baseline, champion]
