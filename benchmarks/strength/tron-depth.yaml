# What the champion's search is worth.
game: tron
rounds: 100
bots:
  - champion
  - {name: depth-1, builtin: champion, params: {depth: 1}}
