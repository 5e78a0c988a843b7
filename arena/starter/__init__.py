"""Writes the folder that a new bot starts from, which is a starter kit or a copy of a built-in bot."""
