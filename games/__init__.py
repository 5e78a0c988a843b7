"""The rule engines. `arena.games.interface` says what they have in common."""
