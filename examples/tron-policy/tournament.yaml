# Run train.py first. It needs sb3-contrib, and so does the bot.
name: tron-policy
game: tron
format: gauntlet
rounds: 200
limits: {start_ms: 60000}  # PyTorch is slow to import.
bots:
  - {path: trained.py, challenger: true}
  - random
  - baseline
