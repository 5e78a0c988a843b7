// The bot's side of Arena's protocol. It is the same for every game, and you need not change it.
"use strict";

const readline = require("readline");

/** A seeded random generator. A bot that uses only this, and not Math.random, repeats its matches exactly. */
class Dice {
  constructor(seed) {
    this.state = (seed % 2147483646) + 1;
  }

  /** Returns a number between 0 and 1. */
  random() {
    this.state = (this.state * 48271) % 2147483647;
    return this.state / 2147483647;
  }

  /** Returns a whole number from 0 to n - 1. */
  below(n) {
    return Math.floor(this.random() * n);
  }

  /** Returns a copy of a list, in random order. */
  shuffled(list) {
    const items = [...list];
    for (let i = items.length - 1; i > 0; i--) {
      const other = this.below(i + 1);
      [items[i], items[other]] = [items[other], items[i]];
    }
    return items;
  }
}

/**
 * A player of one match. From start() on it has the start message's game, seat, seats, seed, params, limits
 * and setup, and the random generator rng. In act() it also has turn, which counts from 1.
 */
class Bot {
  /** Prepare for the match. */
  start() {}

  /** Return this turn's action. */
  act(observation) {
    throw new Error(`${this.constructor.name} must define act(observation).`);
  }

  /** Called when this seat leaves the game, with the result up to then. */
  end(result, observation) {}

  /** Returns the time left in this turn. Below 0, the time bank is being used. */
  timeLeftMs() {
    return this._deadline - performance.now();
  }

  /** Store debug output in the replay: a note, cells as [a, b, weight 0..1], and paths of [a, b]. */
  debug(note, { cells, paths } = {}) {
    this._debug = { note: String(note), cells, paths };
  }

  /** Report numbers for this turn, as in { depth: 7 }. Arena leaves out a bad one, with a warning. */
  metric(values) {
    for (const [name, value] of Object.entries(values ?? {})) {
      // An odd name, or too many, must not spoil the whole reply.
      const safeName = name.slice(0, 60).replace(/[^ -~]/g, "?");
      const kept = (this._metrics ??= new Map());
      const isNumber = ["number", "bigint", "boolean"].includes(typeof value);
      if (kept.size < 64 || kept.has(safeName)) kept.set(safeName, isNumber ? Number(value) : null);
    }
  }
}

/** Play matches until the input ends. Pass { reuse: false } if a match leaves state in globals. */
function run(BotClass, { reuse = true } = {}) {
  console.log = console.info = console.debug = console.error; // stdout must carry only replies
  const send = (reply) => process.stdout.write(JSON.stringify(reply) + "\n");
  let bot;
  readline.createInterface({ input: process.stdin }).on("line", (line) => {
    const message = JSON.parse(line);
    if (message.type === "start") {
      const { game, seat, seats, seed, params, limits, setup } = message;
      bot = Object.assign(new BotClass(), { game, seat, seats, seed, params, limits, setup });
      bot.rng = new Dice(seed);
      bot._deadline = performance.now() + limits.start_ms;
      bot.start();
      send({ ready: true, reuse, rereads_params: true });
    } else if (message.type === "turn") {
      bot.turn = message.turn;
      bot._deadline = performance.now() + message.turn_ms;
      const action = bot.act(message.observation) ?? null; // undefined would drop the key
      const metrics = bot._metrics && Object.fromEntries(bot._metrics);
      send({ action, turn: message.turn, debug: bot._debug, metrics });
      bot._debug = bot._metrics = undefined;
    } else if (message.type === "end") {
      bot.end(message.result, message.observation);
    }
  });
}

module.exports = { Bot, run };
