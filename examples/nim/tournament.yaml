game: nim.py:Nim
rounds: 20
bots:
  - careless.py
  - counter.py
  - {name: shortsighted, path: counter.py, params: {sight: 8}}
