"""Takes old versions of bots from git."""
