"""The rule engines. `arena.games.interface` defines the interface that they all implement."""
