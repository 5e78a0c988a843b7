// The bot's side of Arena's protocol. It is the same for every game, and you need not change it.
#pragma once

#include <time.h>
#include <unistd.h>

#include "json.hpp"

// Seeded dice. A bot that uses no others plays the same match the same way.
class Dice {
 public:
  explicit Dice(int seed = 0) : state(seed % 2147483646 + 1) {}

  // A number between 0 and 1.
  double random() {
    state = state * 48271 % 2147483647;
    return state / 2147483647.0;
  }

  // A whole number from 0 to n - 1.
  int below(int n) { return static_cast<int>(random() * n); }

  // A copy of a list, in random order.
  template <class Item>
  std::vector<Item> shuffled(std::vector<Item> items) {
    for (int i = static_cast<int>(items.size()) - 1; i > 0; i--) std::swap(items[i], items[below(i + 1)]);
    return items;
  }

 private:
  long long state;
};

// A player of one match.
class Bot {
 public:
  // These come from the start message, and are set before start().
  std::string game;
  int seat = 0, seats = 0, seed = 0;
  Json params, limits, setup;
  Dice rng;
  int turn = 0;  // the step that is being decided, from 1

  virtual ~Bot() = default;
  // Prepare for the match.
  virtual void start() {}
  // Return this turn's action.
  virtual Json act(const Json& observation) = 0;
  // Hear the result as it stands when this seat leaves the game.
  virtual void end(const Json& /*result*/, const Json& /*observation*/) {}

  // What remains of this turn's time. Below 0 the bank is in use.
  double timeLeftMs() const { return deadline - nowMs(); }

  // Keep thoughts with this turn's action: a note, cells as [a, b, weight 0..1], and paths of [a, b].
  void debug(const std::string& note, const Json& cells = Json::list(), const Json& paths = Json::list()) {
    thoughts = Json::object({{"note", note}, {"cells", cells}, {"paths", paths}});
  }

  // Play matches until the input ends. Pass false if a match leaves state in globals.
  template <class Player>
  static int run(bool reuse = true) {
    FILE* replies = fdopen(dup(1), "w");
    dup2(2, 1);  // from here on, printf and std::cout go to the log
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    Bot* bot = nullptr;
    char* line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
      const Json message = Json::parse(line);
      const std::string& type = message["type"].asString();
      Json reply;
      if (type == "start") {
        delete bot;
        bot = new Player();
        bot->hearStart(message);
        reply = Json::object({{"ready", true}, {"reuse", reuse}});
      } else if (bot && type == "turn") {
        reply = bot->hearTurn(message);
      } else if (bot && type == "end") {
        bot->end(message["result"], message["observation"]);
      }
      if (!reply.isNull()) std::fprintf(replies, "%s\n", reply.dump().c_str());
      std::fflush(replies);
    }
    delete bot;
    std::free(line);
    return 0;
  }

 private:
  double deadline = 0;
  Json thoughts;

  static double nowMs() {
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
  }

  void hearStart(const Json& message) {
    game = message["game"].asString();
    seat = message["seat"].asInt();
    seats = message["seats"].asInt();
    seed = message["seed"].asInt();
    params = message["params"];
    limits = message["limits"];
    setup = message["setup"];
    rng = Dice(seed);
    deadline = nowMs() + limits["start_ms"].asDouble();
    start();
  }

  Json hearTurn(const Json& message) {
    turn = message["turn"].asInt();
    deadline = nowMs() + message["turn_ms"].asDouble();
    Json reply = Json::object({{"action", act(message["observation"])}, {"turn", message["turn"]}});
    if (!thoughts.isNull()) reply.set("debug", thoughts);
    thoughts = Json();
    return reply;
  }
};
