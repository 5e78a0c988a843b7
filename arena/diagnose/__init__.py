"""This package gives a bot the same inputs again, for `arena check` and `arena diff`. It returns records."""
