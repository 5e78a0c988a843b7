// An Ants colony that sends one ant to each food, and the rest to raze hills or to explore.
//
// A square is [row, col], and the map wraps. The observation has what your ants see. Your own ants have owner 0.
const { Bot, run } = require("./arena.js");

const MOVES = { n: [-1, 0], e: [0, 1], s: [1, 0], w: [0, -1] };
const OPPOSITE = { n: "s", e: "w", s: "n", w: "e" };
const NEAR = 4; // a square counts as explored once an ant has been within this many rows and columns

class MyBot extends Bot {
  // Called before each match. What you print goes to the bot's log.
  start() {
    console.error(`Playing seat ${this.seat} of ${this.seats}`);
    this.rows = this.setup.rows;
    this.cols = this.setup.cols;
    this.squares = [...Array(this.rows * this.cols).keys()];
    this.water = new Set();
    this.enemyHills = new Set();
    this.explored = new Set();
  }

  // Called each turn. Returns a list of orders, each [row, col, direction].
  act(observation) {
    const square = ([row, col]) => row * this.cols + col; // a Set needs each square as one number
    const ants = observation.ants.filter((ant) => ant[2] === 0).map(square);
    const food = observation.food.map(square);
    for (const water of observation.new_water) this.water.add(square(water)); // water is sent only once
    for (const hill of observation.hills) if (hill[2] !== 0) this.enemyHills.add(square(hill));
    for (const ant of ants) {
      this.enemyHills.delete(ant); // a hill under our ant is razed
      for (let down = -NEAR; down <= NEAR; down++) {
        for (let right = -NEAR; right <= NEAR; right++) this.explored.add(this.shift(ant, down, right));
      }
    }
    const hills = this.squares.filter((each) => this.enemyHills.has(each));
    const unexplored = this.squares.filter((each) => !this.explored.has(each) && !this.water.has(each));
    this.idle = new Set(ants);
    this.taken = new Set([...ants, ...food]);
    this.orders = [];

    // YOUR IDEAS GO HERE. Try guarding your hill, or fighting only where you have more ants.
    for (const each of food) this.send([each], 1);
    this.send(hills, ants.length);
    this.send(unexplored, ants.length);
    for (const ant of ants) this.move(ant, "nesw"[this.rng.below(4)]);
    this.debug(`${ants.length} ants, ${hills.length} hills to raze`); // the replay shows this note
    this.metric({ ants: ants.length }); // the replay charts this number
    return this.orders;
  }

  // Searches outward from the goals, and moves the nearest `count` idle ants one step towards them.
  send(goals, count) {
    const queue = [...goals];
    const seen = new Set(goals);
    for (const square of queue) {
      for (const direction of "nesw") {
        if (count === 0 || this.idle.size === 0) return;
        const neighbour = this.shift(square, ...MOVES[direction]);
        if (seen.has(neighbour) || this.water.has(neighbour)) continue;
        seen.add(neighbour);
        queue.push(neighbour);
        if (this.move(neighbour, OPPOSITE[direction])) count--;
      }
    }
  }

  // Orders a move, if the ant is idle and its way is free. Two ants on one square both die.
  move(ant, direction) {
    if (!this.idle.has(ant)) return false;
    const target = this.shift(ant, ...MOVES[direction]);
    if (this.water.has(target) || this.taken.has(target)) return false;
    this.idle.delete(ant);
    this.taken.delete(ant);
    this.taken.add(target);
    this.orders.push([Math.floor(ant / this.cols), ant % this.cols, direction]);
    return true;
  }

  shift(square, down, right) {
    const wrap = (value, size) => ((value % size) + size) % size;
    return wrap(Math.floor(square / this.cols) + down, this.rows) * this.cols + wrap(square + right, this.cols);
  }
}

run(MyBot);
