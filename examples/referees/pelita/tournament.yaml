# arena run tournament.yaml
# arena regress referee.yaml bots/forager.py
# arena tune referee.yaml bots/forager.py:greed=0.3 --param greed=0.0:2.0 --games 120
name: pelita
game: referee.yaml
rounds: 4
bots: [bots/*.py]
