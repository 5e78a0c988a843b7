// A Tron bot that moves to where it has the most room.
//
// observation.board[y][x] is " " if that cell is free. observation.heads[seat] is [x, y], or null after a crash.
const { Bot, run } = require("./arena.js");

const MOVES = { N: [0, -1], E: [1, 0], S: [0, 1], W: [-1, 0] };

class MyBot extends Bot {
  // Called before each match. What you print goes to the bot's log.
  start() {
    console.error(`Playing seat ${this.seat} of ${this.seats}`);
  }

  // Called each turn. Returns "N", "E", "S" or "W".
  act(observation) {
    this.board = observation.board;
    this.heads = observation.heads;
    const [x, y] = this.heads[this.seat];
    let bestMove = "N";
    let bestScore = -1;
    for (const [move, [dx, dy]] of Object.entries(MOVES)) {
      if (!this.isFree(x + dx, y + dy)) continue;
      const score = this.evaluate(x + dx, y + dy) + this.rng.random(); // a random fraction breaks ties
      if (score > bestScore) [bestMove, bestScore] = [move, score];
    }
    this.debug(`${bestMove} scores ${Math.floor(bestScore)}`); // the replay shows this note
    this.metric({ room: this.room(x, y) - 1 }); // the replay charts this number
    return bestMove;
  }

  // Scores a move into a cell. Higher is better.
  // YOUR IDEAS GO HERE. Try counting only the cells that you reach before any rival does.
  evaluate(x, y) {
    let score = 10 * this.room(x, y);
    for (const [seat, head] of this.heads.entries()) {
      if (seat !== this.seat && head && Math.abs(head[0] - x) + Math.abs(head[1] - y) === 1) {
        score = Math.floor(score / 2); // that rival may enter it too, and then both crash
      }
    }
    // Staying beside walls wastes less space.
    return score + Object.values(MOVES).filter(([dx, dy]) => !this.isFree(x + dx, y + dy)).length;
  }

  // Counts the free cells that can be reached from a cell.
  room(startX, startY) {
    const width = this.setup.width;
    const queue = [[startX, startY]];
    const seen = new Set([startY * width + startX]);
    for (const [x, y] of queue) {
      for (const [dx, dy] of Object.values(MOVES)) {
        const cell = (y + dy) * width + x + dx;
        if (this.isFree(x + dx, y + dy) && !seen.has(cell)) {
          seen.add(cell);
          queue.push([x + dx, y + dy]);
        }
      }
    }
    return queue.length;
  }

  isFree(x, y) {
    return this.board[y]?.[x] === " ";
  }
}

run(MyBot);
