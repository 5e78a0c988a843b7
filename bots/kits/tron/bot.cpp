// A Tron bot that moves to where it has the most room.
//
// observation["board"][y] is a row, with ' ' for a free cell. observation["heads"][seat] is [x, y], or null
// after a crash.
#include "arena.hpp"

struct Move {
  const char* name;
  int dx, dy;
};
const Move MOVES[] = {{"N", 0, -1}, {"E", 1, 0}, {"S", 0, 1}, {"W", -1, 0}};

class MyBot : public Bot {
  int width = 0, height = 0;
  Json board, heads;

  // Called before each match. What you print goes to the bot's log.
  void start() override {
    std::fprintf(stderr, "Playing seat %d of %d\n", seat, seats);
    width = setup["width"].asInt();
    height = setup["height"].asInt();
  }

  // Called each turn. Returns "N", "E", "S" or "W".
  Json act(const Json& observation) override {
    board = observation["board"];
    heads = observation["heads"];
    int x = heads[seat][0].asInt(), y = heads[seat][1].asInt();
    std::string bestMove = "N";
    double bestScore = -1;
    for (Move move : MOVES) {
      if (!isFree(x + move.dx, y + move.dy)) continue;
      double score = evaluate(x + move.dx, y + move.dy) + rng.random();  // a random fraction breaks ties
      if (score > bestScore) {
        bestMove = move.name;
        bestScore = score;
      }
    }
    debug(bestMove + " scores " + std::to_string(int(bestScore)));  // the replay shows this note
    metric("room", room(x, y) - 1);  // the replay charts this number
    return bestMove;
  }

  // Scores a move into a cell. Higher is better.
  // YOUR IDEAS GO HERE. Try counting only the cells that you reach before any rival does.
  int evaluate(int x, int y) {
    int score = 10 * room(x, y);
    for (int rival = 0; rival < seats; rival++) {
      const Json& head = heads[rival];
      if (rival != seat && !head.isNull() && std::abs(head[0].asInt() - x) + std::abs(head[1].asInt() - y) == 1)
        score /= 2;  // that rival may enter it too, and then both crash
    }
    // Staying beside walls wastes less space.
    for (Move move : MOVES) score += !isFree(x + move.dx, y + move.dy);
    return score;
  }

  // Counts the free cells that can be reached from a cell.
  int room(int startX, int startY) {
    std::vector<int> queue = {startY * width + startX}, seen(width * height);
    seen[queue[0]] = true;
    for (size_t i = 0; i < queue.size(); i++) {
      for (Move move : MOVES) {
        int x = queue[i] % width + move.dx, y = queue[i] / width + move.dy;
        if (isFree(x, y) && !seen[y * width + x]) {
          seen[y * width + x] = true;
          queue.push_back(y * width + x);
        }
      }
    }
    return queue.size();
  }

  bool isFree(int x, int y) { return x >= 0 && x < width && y >= 0 && y < height && board[y].asString()[x] == ' '; }
};

int main() { return Bot::run<MyBot>(); }
