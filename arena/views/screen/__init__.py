"""The terminal as a screen, for watching a match and for playing in one."""
