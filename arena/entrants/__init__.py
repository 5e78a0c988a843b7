"""Turns an entry of a tournament into a versioned bot that is ready to run."""
