// A Pacman team that fetches the nearest dots, keeps away from ghosts, and brings small loads home.
//
// Each turn moves one of your two agents, observation["agent"]. Positions are [x, y], and y grows north.
#include "arena.hpp"

const char* const MOVES[] = {"North", "South", "East", "West", "Stop"};
const int STOP = 4;
const int FULL_LOAD = 3;  // dots to collect before going home

class MyBot : public Bot {
  int width = 0;
  std::vector<int> steps;  // what each move adds to a cell's number
  std::vector<int> walls;  // true or false for each cell

  // Called before each match. What you print goes to the bot's log.
  void start() override {
    std::fprintf(stderr, "Playing seat %d of %d\n", seat, seats);
    width = setup["width"].asInt();
    steps = {width, -width, 1, -1, 0};
    walls.resize(width * setup["height"].asInt());
    for (const Json& wall : setup["walls"]) walls[cellAt(wall)] = true;
  }

  // Called each turn. Returns one of observation["legal"].
  Json act(const Json& observation) override {
    const Json& me = observation["agents"][observation["agent"].asInt()];
    std::vector<int> blocked = walls;
    for (int index = 1 - seat; index < 4; index += 2) {
      const Json& other = observation["agents"][index];
      // An opponent that is out of sight has no position.
      if (!other["position"].isNull() && !other["pacman"].asBool() && other["scared"].asInt() == 0)
        for (int step : steps) blocked[cellAt(other["position"]) + step] = true;
    }

    // YOUR IDEAS GO HERE. Try letting one agent defend, or eating a capsule when a ghost is near.
    std::vector<int> dots(walls.size());
    int dotsLeft = 0, load = me["carrying"].asInt();
    for (const Json& dot : observation["food"]) {
      if (isHome(cellAt(dot))) continue;
      dots[cellAt(dot)] = true;
      dotsLeft++;
    }
    bool goingHome = load >= FULL_LOAD || (load > 0 && dotsLeft <= 2);
    debug(goingHome ? "going home" : "fetching dots");  // the replay shows this note
    metric("carrying", load);  // the replay charts this number

    // Search outward from the agent, and remember the first move of the way to each cell.
    std::vector<int> moves = rng.shuffled<int>({0, 1, 2, 3});  // a random order breaks ties
    std::vector<int> queue = {cellAt(me["position"])}, firstMove(walls.size(), -1);
    firstMove[queue[0]] = STOP;
    for (size_t i = 0; i < queue.size(); i++) {
      for (int move : moves) {
        int cell = queue[i] + steps[move];
        if (blocked[cell] || firstMove[cell] >= 0) continue;
        firstMove[cell] = i == 0 ? move : firstMove[queue[i]];
        if (goingHome ? isHome(cell) : dots[cell]) return MOVES[firstMove[cell]];
        queue.push_back(cell);
      }
    }
    return MOVES[firstMove[queue.back()]];  // there is no safe way, so head for the farthest safe cell
  }

  // Returns a position as one number, to index a vector with.
  int cellAt(const Json& position) { return position[1].asInt() * width + position[0].asInt(); }

  // Seat 0 has the left half.
  bool isHome(int cell) { return (cell % width < width / 2) == (seat == 0); }
};

int main() { return Bot::run<MyBot>(); }
