"""Bots as they were at a git revision."""
