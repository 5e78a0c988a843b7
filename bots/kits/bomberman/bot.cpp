// A Bomberman team that bombs what stands beside it, takes cover, and drifts to the centre, where fire comes last.
//
// The observation has "unit_state" and "entities": b is a bomb, x a blast or fire, m metal, w wood and o ore.
#include "arena.hpp"

const char* const MOVES[] = {"up", "down", "left", "right"};
const int DX[] = {0, 0, -1, 1}, DY[] = {1, -1, 0, 0};
const int NONE = -1;

using Cells = std::vector<int>;  // true or false for each cell, at y * width + x

class MyBot : public Bot {
  int width = 0, height = 0;
  Cells solid, targets, blocked, danger;
  Json bombs;  // each bomb's coordinates, under the id of the unit that laid it
  bool allSafe = true;

  // Called before each match. What you print goes to the bot's log.
  void start() override { std::fprintf(stderr, "Playing seat %d of %d\n", seat, seats); }

  // Called each tick. Returns a list with at most one packet for each of your units.
  Json act(const Json& observation) override {
    width = observation["world"]["width"].asInt();
    height = observation["world"]["height"].asInt();
    solid = targets = blocked = danger = Cells(width * height);
    for (const Json& entity : observation["entities"]) {
      int cell = cellAt(entity["x"], entity["y"]);
      const std::string& type = entity["type"].asString();
      targets[cell] = type == "w" || type == "o";
      solid[cell] = targets[cell] || type == "m";
      danger[cell] = type == "x";
      blocked[cell] = solid[cell] || danger[cell] || type == "b";
    }
    bombs = Json::object();
    for (const Json& entity : observation["entities"]) {
      if (entity["type"].asString() != "b") continue;
      bombs.set(entity["unit_id"].asString(), Json::list({entity["x"], entity["y"]}));
      addBlast(danger, cellAt(entity["x"], entity["y"]), entity["blast_diameter"].asInt());
    }
    Json team = Json::list(), packets = Json::list();
    allSafe = true;
    for (const Json& unit : observation["unit_state"]) {
      int cell = cellAt(unit["coordinates"][0], unit["coordinates"][1]);
      blocked[cell] = true;  // dead units block too
      if (unit["hp"].asInt() <= 0) continue;
      if (unit["agent_id"].asString() == setup["agent_id"].asString()) {
        team.add(unit);
        if (danger[cell]) allSafe = false;
      } else {
        targets[cell] = true;
      }
    }
    debug(allSafe ? "all safe" : "taking cover");  // the replay shows this note
    metric("safe", allSafe);  // the replay charts this number
    for (const Json& unit : team) {
      Json packet = decide(unit);
      if (packet.isNull()) continue;
      packet.set("unit_id", unit["unit_id"]);
      packets.add(packet);
    }
    return packets;
  }

  // Returns one unit's packet, or null to stay put.
  // YOUR IDEAS GO HERE. Try collecting pickups, or detonating just when an enemy is in the blast.
  Json decide(const Json& unit) {
    int cell = cellAt(unit["coordinates"][0], unit["coordinates"][1]);
    const std::string& id = unit["unit_id"].asString();
    if (danger[cell]) return walk(cell, wayOut(cell, danger));
    if (bombs.has(id)) return allSafe ? Json::object({{"type", "detonate"}, {"coordinates", bombs[id]}}) : Json();
    Cells withBomb = danger;
    addBlast(withBomb, cell, unit["blast_diameter"].asInt());
    for (int move = 0; move < 4; move++) {
      if (step(cell, move) != NONE && targets[step(cell, move)] && wayOut(cell, withBomb) != NONE) {
        danger = withBomb;  // the other units must avoid this bomb too
        return Json::object({{"type", "bomb"}});
      }
    }
    int best = NONE;
    double bestCost = 1e9;
    for (int move = 0; move < 4; move++) {
      int next = step(cell, move);
      if (next == NONE || blocked[next] || danger[next]) continue;
      double cost = std::abs(next % width - width / 2) + std::abs(next / width - height / 2) + 4 * rng.random();
      if (cost < bestCost) {
        best = move;
        bestCost = cost;
      }
    }
    return walk(cell, best);
  }

  Json walk(int cell, int move) {
    if (move == NONE) return Json();
    blocked[step(cell, move)] = true;  // two moves to one cell would both fail
    return Json::object({{"type", "move"}, {"move", MOVES[move]}});
  }

  // Returns the first move of the shortest walk out of the unsafe cells, or NONE.
  int wayOut(int from, const Cells& unsafe) {
    std::vector<int> queue = {from}, firstMove(width * height, NONE);
    for (size_t i = 0; i < queue.size(); i++) {
      if (!unsafe[queue[i]]) return firstMove[queue[i]];
      for (int move = 0; move < 4; move++) {
        int next = step(queue[i], move);
        if (next == NONE || blocked[next] || firstMove[next] != NONE) continue;
        firstMove[next] = i == 0 ? move : firstMove[queue[i]];
        queue.push_back(next);
      }
    }
    return NONE;
  }

  // Adds the cells that a bomb's blast would cover.
  void addBlast(Cells& cells, int bomb, int diameter) {
    for (int move = 0; move < 4; move++) {
      for (int cell = bomb, reach = 0; reach <= diameter / 2 && cell != NONE && !solid[cell]; reach++) {
        cells[cell] = true;
        cell = step(cell, move);
      }
    }
  }

  // Returns the next cell in that direction, or NONE at the edge.
  int step(int cell, int move) {
    int x = cell % width + DX[move], y = cell / width + DY[move];
    return x >= 0 && x < width && y >= 0 && y < height ? y * width + x : NONE;
  }

  int cellAt(const Json& x, const Json& y) { return y.asInt() * width + x.asInt(); }
};

int main() { return Bot::run<MyBot>(); }
