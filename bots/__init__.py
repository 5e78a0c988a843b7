"""The built-in bots, one package per game. They play as processes, like anyone else's."""
