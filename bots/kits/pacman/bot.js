// A Pacman team that fetches the nearest dots, keeps away from ghosts, and brings small loads home.
//
// Each turn moves one of your two agents, observation.agent. Positions are [x, y], and y grows north.
const { Bot, run } = require("./arena.js");

const FULL_LOAD = 3; // dots to collect before going home

class MyBot extends Bot {
  // Called before each match. What you print goes to the bot's log.
  start() {
    console.error(`Playing seat ${this.seat} of ${this.seats}`);
    this.width = this.setup.width;
    this.steps = { North: this.width, South: -this.width, East: 1, West: -1 };
    this.walls = this.setup.walls.map((wall) => this.cell(wall));
  }

  // Called each turn. Returns one of observation.legal.
  act(observation) {
    const me = observation.agents[observation.agent];
    const blocked = new Set(this.walls);
    for (const [index, other] of observation.agents.entries()) {
      // An opponent that is out of sight has no position.
      if (index % 2 !== this.seat && other.position && !other.pacman && !other.scared) {
        for (const step of [0, ...Object.values(this.steps)]) blocked.add(this.cell(other.position) + step);
      }
    }

    // YOUR IDEAS GO HERE. Try letting one agent defend, or eating a capsule when a ghost is near.
    const dots = new Set(observation.food.map((dot) => this.cell(dot)).filter((dot) => !this.isHome(dot)));
    const goingHome = me.carrying >= FULL_LOAD || (me.carrying > 0 && dots.size <= 2);
    this.debug(goingHome ? "going home" : "fetching dots"); // the replay shows this note
    this.metric({ carrying: me.carrying }); // the replay charts this number

    // Search outward from the agent, and remember the first move of the way to each cell.
    const moves = this.rng.shuffled(Object.keys(this.steps)); // a random order breaks ties
    const start = this.cell(me.position);
    const queue = [start];
    const firstMove = new Map([[start, "Stop"]]);
    for (const from of queue) {
      for (const move of moves) {
        const cell = from + this.steps[move];
        if (blocked.has(cell) || firstMove.has(cell)) continue;
        firstMove.set(cell, from === start ? move : firstMove.get(from));
        if (goingHome ? this.isHome(cell) : dots.has(cell)) return firstMove.get(cell);
        queue.push(cell);
      }
    }
    return firstMove.get(queue.pop()); // there is no safe way, so head for the farthest safe cell
  }

  // Returns a position as one number, which a Set or a Map can look up.
  cell([x, y]) {
    return y * this.width + x;
  }

  // Seat 0 has the left half.
  isHome(cell) {
    const isLeft = cell % this.width < Math.floor(this.width / 2);
    return isLeft === (this.seat === 0);
  }
}

run(MyBot);
