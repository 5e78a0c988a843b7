# A first tournament. To enter a bot of your own, add its path to the list.
game: tron
rounds: 3
bots: [random, roomy, baseline, quadrant, champion]
