# arena run tournament.yaml
# arena regress referee.yaml bots/careful.py
# arena tune referee.yaml bots/careful.py:centre=0.0 --param centre=-1.0:1.0 --games 300
name: connectx
game: referee.yaml
rounds: 10
bots: [bots/*.py]
