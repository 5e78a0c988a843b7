// Plays the game on stdin with Bomberland's engine, whose built folder is the argument. It opens no socket.
// Prints the CPU seconds of a tick with its state as JSON, and the last state.
const fs = require("fs");
const path = require("path");

const { createGameFromState } = require(path.join(process.argv[2], "dist/Game/Game/createGameFromState"));
const { Telemetry } = require(path.join(process.argv[2], "dist/Services/Telemetry"));

const WARM_UP_GAMES = 10; // so that the compiler's work is not counted
const TIMED_GAMES = 10;
const { start, actions } = JSON.parse(fs.readFileSync(0, "utf8"));

async function play() {
  const game = createGameFromState(new Telemetry(null, false), structuredClone(start));
  let text;
  const began = process.cpuUsage();
  for (const [played, packets] of actions.entries()) {
    for (const agent of played % 2 ? "ba" : "ab") {
      for (const packet of packets[agent]) game.QueueAction(packet, agent);
    }
    await game.GetTickResult();
    text = JSON.stringify(game.GetCurrentGameState());
  }
  const { user, system } = process.cpuUsage(began);
  return { seconds: (user + system) / 1e6 / actions.length, text };
}

async function main() {
  const games = [];
  while (games.length < WARM_UP_GAMES + TIMED_GAMES) games.push(await play());
  const seconds = games.slice(WARM_UP_GAMES).reduce((sum, game) => sum + game.seconds, 0) / TIMED_GAMES;
  console.log(JSON.stringify({ seconds, state: JSON.parse(games.at(-1).text) }));
}

main();
