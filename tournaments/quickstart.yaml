# A first tournament: all five games, on small maps. To enter a bot of your own, see docs/writing-a-bot.md.
rounds: 3
bots: [random, baseline, champion]
games:
  - {game: tron, options: {min_side: 11, max_side: 13}}
  - {game: pacman, options: {width: 22, height: 12, dots: 12, max_turns: 400}}
  - {game: ants, options: {max_turns: 100}}
  - {game: bomberman, options: {map_width: 9, map_height: 9, game_duration_ticks: 40, fire_spawn_interval_ticks: 1}}
  - {game: tetris, options: {height: 10, max_turns: 150}}
