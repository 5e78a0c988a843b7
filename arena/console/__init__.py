"""The terminal as a screen: watching a match, and a seat for a person."""
