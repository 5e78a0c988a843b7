// A Bomberman team that bombs what stands beside it, takes cover, and drifts to the centre, where fire comes last.
//
// The observation has unit_state and entities: b is a bomb, x a blast or fire, m metal, w wood and o ore.
const { Bot, run } = require("./arena.js");

const MOVES = { up: [0, 1], down: [0, -1], left: [-1, 0], right: [1, 0] };
const key = (x, y) => `${x},${y}`; // a Set needs each cell as text

class MyBot extends Bot {
  // Called before each match. What you print goes to the bot's log.
  start() {
    console.error(`Playing seat ${this.seat} of ${this.seats}`);
  }

  // Called each tick. Returns a list with at most one packet for each of your units.
  act({ world, entities, unit_state }) {
    const cellsOf = (...types) => new Set(entities.filter((e) => types.includes(e.type)).map((e) => key(e.x, e.y)));
    this.world = world;
    this.solid = cellsOf("m", "w", "o");
    this.targets = cellsOf("w", "o");
    this.blocked = cellsOf("m", "w", "o", "b", "x");
    this.danger = cellsOf("x");
    this.bombs = entities.filter((entity) => entity.type === "b");
    for (const bomb of this.bombs) this.addBlast(this.danger, bomb.x, bomb.y, bomb.blast_diameter);
    const team = [];
    for (const unit of Object.values(unit_state)) {
      this.blocked.add(key(...unit.coordinates)); // dead units block too
      if (unit.hp > 0 && unit.agent_id === this.setup.agent_id) team.push(unit);
      else if (unit.hp > 0) this.targets.add(key(...unit.coordinates));
    }
    this.allSafe = team.every((unit) => !this.danger.has(key(...unit.coordinates)));
    this.debug(this.allSafe ? "all safe" : "taking cover"); // the replay shows this note
    this.metric({ safe: this.allSafe }); // the replay charts this number
    const packets = [];
    for (const unit of team) {
      const packet = this.decide(unit);
      if (packet) packets.push({ ...packet, unit_id: unit.unit_id });
    }
    return packets;
  }

  // Returns one unit's packet, or null to stay put.
  // YOUR IDEAS GO HERE. Try collecting pickups, or detonating just when an enemy is in the blast.
  decide(unit) {
    const [x, y] = unit.coordinates;
    if (this.danger.has(key(x, y))) return this.walk(x, y, this.wayOut(x, y, this.danger));
    const bomb = this.bombs.find((each) => each.unit_id === unit.unit_id);
    if (bomb) return this.allSafe ? { type: "detonate", coordinates: [bomb.x, bomb.y] } : null;
    if (Object.values(MOVES).some(([dx, dy]) => this.targets.has(key(x + dx, y + dy)))) {
      const danger = new Set(this.danger);
      this.addBlast(danger, x, y, unit.blast_diameter);
      if (this.wayOut(x, y, danger)) {
        this.danger = danger; // the other units must avoid this bomb too
        return { type: "bomb" };
      }
    }
    const [centreX, centreY] = [Math.floor(this.world.width / 2), Math.floor(this.world.height / 2)];
    let best = null;
    let bestCost = 1e9;
    for (const [move, [dx, dy]] of Object.entries(MOVES)) {
      if (!this.isOpen(x + dx, y + dy) || this.danger.has(key(x + dx, y + dy))) continue;
      const cost = Math.abs(x + dx - centreX) + Math.abs(y + dy - centreY) + 4 * this.rng.random();
      if (cost < bestCost) [best, bestCost] = [move, cost];
    }
    return this.walk(x, y, best);
  }

  walk(x, y, move) {
    if (!move) return null;
    this.blocked.add(key(x + MOVES[move][0], y + MOVES[move][1])); // two moves to one cell would both fail
    return { type: "move", move };
  }

  // Returns the first move of the shortest walk out of danger, or null.
  wayOut(startX, startY, danger) {
    const queue = [[startX, startY, null]];
    const seen = new Set();
    for (const [x, y, firstMove] of queue) {
      if (!danger.has(key(x, y))) return firstMove;
      for (const [move, [dx, dy]] of Object.entries(MOVES)) {
        if (!this.isOpen(x + dx, y + dy) || seen.has(key(x + dx, y + dy))) continue;
        seen.add(key(x + dx, y + dy));
        queue.push([x + dx, y + dy, firstMove ?? move]);
      }
    }
    return null;
  }

  // Adds the cells that a bomb's blast would cover.
  addBlast(cells, x, y, diameter) {
    for (const [dx, dy] of Object.values(MOVES)) {
      for (let reach = 0; reach <= diameter / 2; reach++) {
        const cell = key(x + dx * reach, y + dy * reach);
        if (this.solid.has(cell)) break;
        cells.add(cell);
      }
    }
  }

  isOpen(x, y) {
    return x >= 0 && x < this.world.width && y >= 0 && y < this.world.height && !this.blocked.has(key(x, y));
  }
}

run(MyBot);
