// A Tetris bot that tries each straight drop, and keeps its stack low, flat and free of holes.
//
// observation["players"][seat] has your "piece" and your "field": rows from the bottom up, with '.' for empty.
#include "arena.hpp"

const int WIDTH = 10;

struct Shape {
  int rotations;  // the number of distinct rotations
  struct { int dx, dy; } cells[4];  // offsets from the pivot
};
const std::string PIECES = "IOTSZJL";
const Shape SHAPES[] = {
    {2, {{-1, 0}, {0, 0}, {1, 0}, {2, 0}}},   // I
    {1, {{0, 0}, {1, 0}, {0, 1}, {1, 1}}},    // O
    {4, {{-1, 0}, {0, 0}, {1, 0}, {0, 1}}},   // T
    {2, {{-1, 0}, {0, 0}, {0, 1}, {1, 1}}},   // S
    {2, {{-1, 1}, {0, 1}, {0, 0}, {1, 0}}},   // Z
    {4, {{-1, 1}, {-1, 0}, {0, 0}, {1, 0}}},  // J
    {4, {{-1, 0}, {0, 0}, {1, 0}, {1, 1}}},   // L
};

class MyBot : public Bot {
  bool guideline = false;
  std::vector<std::string> field;

  // Called before each match. What you print goes to the bot's log.
  void start() override {
    std::fprintf(stderr, "Playing seat %d of %d\n", seat, seats);
    guideline = setup["preset"].asString() == "guideline";
  }

  // Called each turn. Returns where the piece goes.
  Json act(const Json& observation) override {
    const Json& me = observation["players"][seat];
    field.clear();
    for (const Json& row : me["field"]) field.push_back(row.asString());
    std::string piece = me["piece"].asString();
    Shape shape = SHAPES[PIECES.find(piece)];
    // In `guideline` a piece starts at a fixed height, and in `quest` above the stack.
    int top = guideline ? (fits(shape, 4, 19) ? 19 : 20) : field.size() + 3;
    Json best;
    double bestCost = 1e9;
    for (int rot = 0; rot < shape.rotations; rot++) {
      int x = piece == "I" ? 4 + rot : 4;  // turning an I moves its pivot
      if (!fits(shape, x, top)) break;
      while (fits(shape, x - 1, top)) x--;
      for (; fits(shape, x, top); x++) {
        int y = top, leftmost = x;
        while (fits(shape, x, y - 1)) y--;
        if (rot > 0 && y == top) continue;               // a turn with no fall might count as a spin
        double cost = costOf(shape, x, y) + rng.random();  // a random fraction breaks ties
        if (cost >= bestCost) continue;
        bestCost = cost;
        for (auto [dx, dy] : shape.cells)
          if (x + dx < leftmost) leftmost = x + dx;
        best = guideline ? Json::object({{"piece", piece}, {"rot", rot}, {"x", x}, {"y", y}, {"spin", "none"}})
                         : Json::object({{"rot", rot}, {"x", leftmost}});
      }
      for (auto& cell : shape.cells) cell = {cell.dy, -cell.dx};  // a clockwise turn
    }
    debug(piece + " costs " + std::to_string(int(bestCost)));  // the replay shows this note
    metric("cost", bestCost);  // the replay charts this number
    return best;
  }

  // Scores the field with the piece placed at x, y. Lower is better.
  // YOUR IDEAS GO HERE. Try other weights, looking ahead with the "preview", or casting spells in `quest`.
  int costOf(const Shape& shape, int x, int y) {
    std::vector<std::string> rows = field;
    for (int i = 0; i < 4; i++) rows.push_back(std::string(WIDTH, '.'));
    for (auto [dx, dy] : shape.cells) rows[y + dy][x + dx] = '#';
    int heights[WIDTH] = {}, level = 0, holes = 0, total = 0, bumps = 0;
    for (const std::string& row : rows) {
      if (row.find('.') == std::string::npos) continue;  // full rows vanish
      for (int column = 0; column < WIDTH; column++) {
        if (row[column] == '.') continue;
        holes += level - heights[column];
        heights[column] = level + 1;
      }
      level++;
    }
    for (int height : heights) total += height;
    for (int column = 1; column < WIDTH; column++) bumps += std::abs(heights[column] - heights[column - 1]);
    return 3 * total + 8 * holes + 2 * bumps;
  }

  bool fits(const Shape& shape, int x, int y) {
    for (auto [dx, dy] : shape.cells)
      if (!isEmpty(x + dx, y + dy)) return false;
    return true;
  }

  bool isEmpty(int x, int y) { return x >= 0 && x < WIDTH && y >= 0 && (y >= int(field.size()) || field[y][x] == '.'); }
};

int main() { return Bot::run<MyBot>(); }
