// The bot's side of Arena's protocol. It is the same for every game, and you need not change it.
#pragma once

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <chrono>

#include "json.hpp"

// A seeded random generator. A bot that uses no other generator repeats its matches exactly.
class Dice {
 public:
  explicit Dice(int seed = 0) : state(seed % 2147483646 + 1) {}

  // Returns a number between 0 and 1.
  double random() {
    state = state * 48271 % 2147483647;
    return state / 2147483647.0;
  }

  // Returns a whole number from 0 to n - 1.
  int below(int n) { return static_cast<int>(random() * n); }

  // Returns a copy of a list, in random order.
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
  // Called when this seat leaves the game, with the result up to then.
  virtual void end(const Json& /*result*/, const Json& /*observation*/) {}

  // Returns the time left in this turn. Below 0, the time bank is being used.
  double timeLeftMs() const { return deadline - nowMs(); }

  // Store debug output in the replay: a note, cells as [a, b, weight 0..1], and paths of [a, b].
  void debug(const std::string& note, const Json& cells = Json::list(), const Json& paths = Json::list()) {
    debugOutput = Json::object({{"note", note}, {"cells", cells}, {"paths", paths}});
  }

  // Report a number for this turn, as in metric("depth", 7). Arena leaves out a bad one, with a warning.
  void metric(const std::string& name, double value) {
    std::string safeName = name.substr(0, 60);  // an odd name, or too many, must not spoil the whole reply
    for (char& letter : safeName)
      if (letter < ' ' || letter > '~') letter = '?';
    if (turnMetrics.size() < 64 || turnMetrics.has(safeName)) turnMetrics.set(safeName, value);
  }

  // Play matches until the input ends. Pass false if a match leaves state in globals.
  template <class Player>
  static int run(bool reuse = true) {
    FILE* replies = fdopen(dup(1), "w");
    dup2(2, 1);  // from here on, printf and std::cout go to the log
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    Bot* bot = nullptr;
    for (std::string line; readLine(line);) {
      const Json message = Json::parse(line.c_str());
      const std::string& type = message["type"].asString();
      Json reply;
      if (type == "start") {
        delete bot;
        bot = new Player();
        bot->handleStart(message);
        reply = Json::object({{"ready", true}, {"reuse", reuse}, {"rereads_params", true}});
      } else if (bot && type == "turn") {
        reply = bot->handleTurn(message);
      } else if (bot && type == "end") {
        bot->end(message["result"], message["observation"]);
      }
      if (!reply.isNull()) std::fprintf(replies, "%s\n", reply.dump().c_str());
      std::fflush(replies);
    }
    delete bot;
    return 0;
  }

 private:
  double deadline = 0;
  Json debugOutput, turnMetrics = Json::object();

  static bool readLine(std::string& line) {
    line.clear();
    for (char part[4096]; std::fgets(part, sizeof part, stdin);)
      if ((line += part).back() == '\n') break;
    return !line.empty();
  }

  static double nowMs() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::milli>(now).count();
  }

  void handleStart(const Json& message) {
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

  Json handleTurn(const Json& message) {
    turn = message["turn"].asInt();
    deadline = nowMs() + message["turn_ms"].asDouble();
    Json reply = Json::object({{"action", act(message["observation"])}, {"turn", message["turn"]}});
    if (!debugOutput.isNull()) reply.set("debug", debugOutput);
    if (turnMetrics.size()) reply.set("metrics", turnMetrics);
    debugOutput = Json();
    turnMetrics = Json::object();
    return reply;
  }
};
