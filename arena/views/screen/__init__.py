"""This package uses the terminal as a screen, on which a person watches a match or plays in one."""
