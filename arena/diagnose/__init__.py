"""Gives a bot the same inputs again, for `arena check` and `arena diff`."""
