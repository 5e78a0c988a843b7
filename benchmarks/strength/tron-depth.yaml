# What the champion's search is worth. It should score at least 75%.
game: tron
rounds: 100
bots:
  - champion
  - {name: depth-1, builtin: champion, params: {depth: 1}}
