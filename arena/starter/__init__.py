"""The folder that a new bot starts from: a kit, or a copy of a built-in bot."""
