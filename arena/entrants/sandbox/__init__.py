"""Runs other people's bots and builds under bubblewrap."""
