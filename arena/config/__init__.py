"""Tournament files and bot.yaml as typed settings, and bots as versioned programs."""
