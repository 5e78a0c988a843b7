# Draws hide small changes to a bot. The champion should draw under 30% against itself.
game: tron
rounds: 50
bots:
  - champion
  - {name: twin, builtin: champion}
