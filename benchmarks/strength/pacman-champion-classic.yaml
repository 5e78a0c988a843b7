# The champion against the baseline, in the `classic` preset.
game: pacman
options: {preset: classic}
rounds: 100
bots: [baseline, champion]
