// A Tetris bot that tries each straight drop, and keeps its stack low, flat and free of holes.
//
// observation.players[seat] has your piece and your field: rows from the bottom up, with "." for empty.
const { Bot, run } = require("./arena.js");

const WIDTH = 10;
// Each piece's cells as [dx, dy] from its pivot, and how many of its rotations differ.
const SHAPES = {
  I: [[-1, 0], [0, 0], [1, 0], [2, 0]],
  O: [[0, 0], [1, 0], [0, 1], [1, 1]],
  T: [[-1, 0], [0, 0], [1, 0], [0, 1]],
  S: [[-1, 0], [0, 0], [0, 1], [1, 1]],
  Z: [[-1, 1], [0, 1], [0, 0], [1, 0]],
  J: [[-1, 1], [-1, 0], [0, 0], [1, 0]],
  L: [[-1, 0], [0, 0], [1, 0], [1, 1]],
};
const ROTATIONS = { I: 2, O: 1, T: 4, S: 2, Z: 2, J: 4, L: 4 };

class MyBot extends Bot {
  // Called before each match. What you print goes to the bot's log.
  start() {
    console.error(`Playing seat ${this.seat} of ${this.seats}`);
    this.guideline = this.setup.preset === "guideline";
  }

  // Called each turn. Returns where the piece goes.
  act(observation) {
    const { field, piece } = observation.players[this.seat];
    this.field = field;
    let cells = SHAPES[piece];
    // In `guideline` a piece starts at a fixed height, and in `quest` above the stack.
    const top = this.guideline ? (this.fits(cells, 4, 19) ? 19 : 20) : field.length + 3;
    let best = null;
    let bestCost = 1e9;
    for (let rot = 0; rot < ROTATIONS[piece]; rot++) {
      let x = piece === "I" ? 4 + rot : 4; // turning an I moves its pivot
      if (!this.fits(cells, x, top)) break;
      while (this.fits(cells, x - 1, top)) x--;
      for (; this.fits(cells, x, top); x++) {
        let y = top;
        while (this.fits(cells, x, y - 1)) y--;
        if (rot > 0 && y === top) continue; // a turn with no fall might count as a spin
        const cost = this.cost(cells, x, y) + this.rng.random(); // a random fraction breaks ties
        if (cost < bestCost) {
          const leftmost = x + Math.min(...cells.map(([dx]) => dx));
          best = this.guideline ? { piece, rot, x, y, spin: "none" } : { rot, x: leftmost };
          bestCost = cost;
        }
      }
      cells = cells.map(([dx, dy]) => [dy, -dx]); // a clockwise turn
    }
    this.debug(`${piece} costs ${Math.floor(bestCost)}`); // the replay shows this note
    this.metric({ cost: bestCost }); // the replay charts this number
    return best;
  }

  // Scores the field with the piece placed at x, y. Lower is better.
  // YOUR IDEAS GO HERE. Try other weights, looking ahead with the preview, or casting spells in `quest`.
  cost(cells, x, y) {
    const rows = [...this.field, ...Array(4).fill(".".repeat(WIDTH))].map((row) => [...row]);
    for (const [dx, dy] of cells) rows[y + dy][x + dx] = "#";
    const left = rows.filter((row) => row.includes(".")); // full rows vanish
    const heights = Array(WIDTH).fill(0);
    let [holes, total, bumps] = [0, 0, 0];
    for (let column = 0; column < WIDTH; column++) {
      for (let level = 0; level < left.length; level++) {
        if (left[level][column] === ".") continue;
        holes += level - heights[column];
        heights[column] = level + 1;
      }
      total += heights[column];
      if (column > 0) bumps += Math.abs(heights[column] - heights[column - 1]);
    }
    return 3 * total + 8 * holes + 2 * bumps;
  }

  fits(cells, x, y) {
    return cells.every(([dx, dy]) => this.isEmpty(x + dx, y + dy));
  }

  isEmpty(x, y) {
    return x >= 0 && x < WIDTH && y >= 0 && (y >= this.field.length || this.field[y][x] === ".");
  }
}

run(MyBot);
