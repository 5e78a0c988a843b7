"""The built-in bots, one package per game. They play as processes, as users' bots do."""
