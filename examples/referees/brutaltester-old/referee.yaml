# Put the contest's referee.jar beside this file.
# Add `--seed {seed}` only if it knows `###Seed`. Others take that line for `###Start`, and the next for a bot's move.
name: contest
command: python relay.py --referee "java -jar referee.jar" --replay {replay}.txt {bots}
seats: 2
