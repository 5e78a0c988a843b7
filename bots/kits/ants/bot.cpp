// An Ants colony that sends one ant to each food, and the rest to raze hills or to explore.
//
// A square is [row, col], and the map wraps. The observation has what your ants see. Your own ants have owner 0.
#include "arena.hpp"

const char* const MOVES[] = {"n", "e", "s", "w"};
const int DOWN[] = {-1, 0, 1, 0}, RIGHT[] = {0, 1, 0, -1};
const int NEAR = 4;  // a square counts as explored once an ant has been within this many rows and columns

class MyBot : public Bot {
  int rows = 0, cols = 0, idleCount = 0;
  std::vector<int> water, enemyHill, explored, idle, taken;  // true or false for each square
  Json orders;

  // Called before each match. What you print goes to the bot's log.
  void start() override {
    std::fprintf(stderr, "Playing seat %d of %d\n", seat, seats);
    rows = setup["rows"].asInt();
    cols = setup["cols"].asInt();
    water = enemyHill = explored = std::vector<int>(rows * cols);
  }

  // Called each turn. Returns a list of orders, each [row, col, direction].
  Json act(const Json& observation) override {
    std::vector<int> ants, hills, unexplored;
    idle = taken = std::vector<int>(rows * cols);
    for (const Json& each : observation["new_water"]) water[squareAt(each)] = true;  // water is sent only once
    for (const Json& food : observation["food"]) taken[squareAt(food)] = true;
    for (const Json& hill : observation["hills"]) enemyHill[squareAt(hill)] = hill[2].asInt() != 0;
    for (const Json& ant : observation["ants"])
      if (ant[2].asInt() == 0) ants.push_back(squareAt(ant));
    for (int ant : ants) {
      idle[ant] = taken[ant] = true;
      enemyHill[ant] = false;  // a hill under our ant is razed
      for (int down = -NEAR; down <= NEAR; down++)
        for (int right = -NEAR; right <= NEAR; right++) explored[shift(ant, down, right)] = true;
    }
    for (int square = 0; square < rows * cols; square++) {
      if (enemyHill[square]) hills.push_back(square);
      if (!explored[square] && !water[square]) unexplored.push_back(square);
    }
    idleCount = ants.size();
    orders = Json::list();

    // YOUR IDEAS GO HERE. Try guarding your hill, or fighting only where you have more ants.
    for (const Json& food : observation["food"]) send({squareAt(food)}, 1);
    send(hills, ants.size());
    send(unexplored, ants.size());
    for (int ant : ants) move(ant, rng.below(4));
    // The replay shows this note.
    debug(std::to_string(ants.size()) + " ants, " + std::to_string(hills.size()) + " hills to raze");
    metric("ants", ants.size());  // the replay charts this number
    return orders;
  }

  // Searches outward from the goals, and moves the nearest `count` idle ants one step towards them.
  void send(const std::vector<int>& goals, int count) {
    std::vector<int> queue = goals, seen(rows * cols);
    for (int goal : goals) seen[goal] = true;
    for (size_t i = 0; i < queue.size(); i++) {
      for (int direction = 0; direction < 4; direction++) {
        if (count == 0 || idleCount == 0) return;
        int neighbour = shift(queue[i], DOWN[direction], RIGHT[direction]);
        if (seen[neighbour] || water[neighbour]) continue;
        seen[neighbour] = true;
        queue.push_back(neighbour);
        if (move(neighbour, (direction + 2) % 4)) count--;  // the opposite direction
      }
    }
  }

  // Orders a move, if the ant is idle and its way is free. Two ants on one square both die.
  bool move(int ant, int direction) {
    int target = shift(ant, DOWN[direction], RIGHT[direction]);
    if (!idle[ant] || water[target] || taken[target]) return false;
    idle[ant] = taken[ant] = false;
    taken[target] = true;
    idleCount--;
    orders.add(Json::list({ant / cols, ant % cols, MOVES[direction]}));
    return true;
  }

  // Returns a square as one number, to index a vector with.
  int squareAt(const Json& item) { return item[0].asInt() * cols + item[1].asInt(); }

  int shift(int square, int down, int right) {
    return wrap(square / cols + down, rows) * cols + wrap(square % cols + right, cols);
  }

  static int wrap(int value, int size) { return (value % size + size) % size; }
};

int main() { return Bot::run<MyBot>(); }
