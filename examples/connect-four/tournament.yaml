game: connect-four
rounds: 10
bots:
  - random
  - lookahead
  - {name: reckless, builtin: lookahead, params: {blocks: false}}
