# Draws hide small changes to a bot.
game: tron
rounds: 50
bots:
  - champion
  - {name: twin, builtin: champion}
