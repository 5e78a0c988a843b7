"""A match that an outside referee plays: that program starts the bots, and Arena reads its result."""
