"""A bot that solves each chase, plans routes and the way home, and saves capsules for when a ghost is near.

One agent raids (`champion_raid`), and the other guards. Both use the solved chase (`champion_pursuit`), which
accounts for every dead end. The raider stays where no ghost can force its death, and the guard stands where
it can force an invader's.
"""

from collections.abc import Mapping
from typing import Any

from arena import sdk
from arena.bots.budget import Budget
from arena.bots.pacman.champion_pursuit import Board, Cell, Pursuit
from arena.bots.pacman.champion_raid import FAR, Ghost, Raid, Raider
from arena.games.pacman import Beliefs, Maze

# The nodes are the budget of each search: among the dots, and against two ghosts at once.
PARAMS = {"nodes": 4000, "think_ms": None}
MS_PER_CELL = 0.01  # The searches leave this much time for the rest of the turn, which walks the whole maze.

NEARLY_UNSCARED = 5  # A ghost with at most this many scared moves left counts as dangerous again.
LONG_SCARED = 30  # If both rivals have this many scared moves left, the guard leaves to raid too.
CAPSULE_WEIGHT = 10  # To the guard, a capsule is worth this many dots.
RAIDER_SHARE = 0.3  # A rival counts as a raider if its time in our half exceeds this share of its teammate's.
# A ghost may be on any cell whose probability is at least this share of the likeliest cell's.
PLAUSIBLE_SHARE = 0.25
STALEMATE_MOVES = 90  # It is a stalemate once the raider has made this many moves without eating a dot.
ROLE_MARGIN = 4  # The agents swap roles only for a gain of this many moves.


class Champion(sdk.Bot):
    def start(self) -> None:
        setup, budget = self.setup, Budget(self)
        self.maze = Maze(setup)
        reserve_ms = min(MS_PER_CELL * len(self.maze.cells), budget.ms / 2)
        self.board = Board(self.maze, lambda: budget.ms_left() > reserve_ms)
        self.beliefs = Beliefs(setup, self.maze)
        self.team: list[int] = setup["team"]
        self.rivals: list[int] = [agent ^ 1 for agent in self.team]
        self.entrances = self.maze.border(self.seat)
        self.carries = carries = setup["preset"] == "carry"
        self.raiders = {
            agent: Raider(self.board, self.seat, self.rng, budget.nodes, carries=carries)
            for agent in self.team
        }
        self.guard = self.team[1]
        self.invasions = dict.fromkeys(self.rivals, 0)
        """The number of turns that each rival has spent in our half."""
        self.dots_to_win = (len(setup["food"]) + 1) // 2 - 2
        self.pursuits = [Pursuit(self.board, seat) for seat in (0, 1)]
        self.last_action: str | None = None
        self.now: Any = {}
        self.prizes: dict[str, list[tuple[Cell, ...]]] = {}
        """Under `food` and `capsules`, the cells that each seat can eat."""

    def act(self, observation: Any) -> str:
        self.beliefs.update(observation, self.last_action)
        self.debug(cells=self.beliefs.cells())
        self.update_prizes(observation)
        self.now, self.agents = observation, observation["agents"]
        me = observation["agent"]
        here = self.position(me)
        for agent in self.rivals:
            self.invasions[agent] += self.agents[agent]["pacman"]
        self.choose_guard()
        if self.on_guard(me) and self.maze.side(here) == self.seat:
            self.raiders[me].goal, self.raiders[me].tour = None, ()
            cell = self.stand_guard(here, scared=self.agents[me]["scared"] > 0)
        else:
            cell = self.raiders[me].choose(self.raid(me), self.pursuit(self.seat))
        self.last_action = next(action for action, end in self.maze.moves[here].items() if end == cell)
        return self.last_action

    def end(self, result: dict[str, Any], observation: Any) -> None:
        """Free the distances. They are in a reference cycle, and would pile up over the matches."""
        self.board.distances.cache_clear()

    def position(self, agent: int) -> Cell:
        x, y = self.agents[agent]["position"] or self.beliefs.likeliest(agent)
        return x, y

    def update_prizes(self, observation: Any) -> None:
        for key in ("food", "capsules"):
            if observation[key] != self.now.get(key):
                cells = [(x, y) for x, y in observation[key] if (x, y) in self.board.bit]
                self.prizes[key] = [
                    tuple(at for at in cells if self.maze.side(at) != seat) for seat in (0, 1)
                ]

    def pursuit(self, seat: int) -> Pursuit:
        return self.pursuits[seat].solve(self.prizes["capsules"][seat])

    def choose_guard(self) -> None:
        """Let the agent nearer to the danger guard. One that has died thus hands the attack to its teammate."""
        danger = self.position(self.most_dangerous())
        guard, raider = self.guard, self.guard ^ 2
        gap = {agent: self.board.distances(danger)[self.position(agent)] for agent in self.team}
        raider_is_home = not self.agents[raider]["pacman"]
        if raider_is_home and (self.agents[guard]["pacman"] or gap[raider] + ROLE_MARGIN < gap[guard]):
            self.guard = raider

    def lead(self) -> int:
        score: int = -self.now["score"] if self.seat else self.now["score"]
        return score - sum(int(self.agents[agent]["carrying"]) for agent in self.rivals)

    def on_guard(self, me: int) -> bool:
        """Return whether this agent guards now.

        A scared guard is of no use. The guard also attacks in a stalemate, since one ghost can hold off a
        single raider for ever.
        """
        invaded = any(self.agents[agent]["pacman"] for agent in self.rivals)
        stalemate = self.raiders[me ^ 2].idle > STALEMATE_MOVES and self.lead() <= 0 and not invaded
        useful = self.agents[me]["scared"] <= NEARLY_UNSCARED and not stalemate
        return me == self.guard and useful and not self.has_free_run(me)

    def has_free_run(self, me: int) -> bool:
        """Return whether the guard should raid too. While no ghost can kill, two raiders win the race for dots.

        The guard sets out only while the rivals will stay scared for long. Once out, it stays until they can
        kill.
        """
        # In `classic` a dot scores at once, so leaving home open costs more than it gains.
        if not self.carries:
            return False
        scared_moves: int = min(self.agents[agent]["scared"] for agent in self.rivals)
        if not self.agents[me]["pacman"]:
            return scared_moves >= LONG_SCARED
        return scared_moves > 0 or all(self.agents[agent]["pacman"] for agent in self.rivals)

    def most_dangerous(self) -> int:
        """Return the rival to guard against: an invader, or else one that has invaded before, or else the nearer.

        Distance alone would mislead, because their guard stands near our dots too.
        """

        def danger(agent: int) -> tuple[bool, int, bool, int]:
            distance = self.board.distances(self.position(agent))
            food = min((distance[dot] for dot in self.prizes["food"][1 - self.seat]), default=FAR)
            raids = self.invasions[agent] > RAIDER_SHARE * max(self.invasions.values())
            return self.agents[agent]["pacman"], self.agents[agent]["carrying"], raids, -food

        return max(self.rivals, key=danger)

    def raid(self, me: int) -> Raid:
        ghosts = []
        for agent in self.rivals:
            if self.agents[agent]["scared"] <= NEARLY_UNSCARED:
                belief = self.beliefs.of(agent)
                least = PLAUSIBLE_SHARE * max(belief.values())
                cells = sum(self.board.bit[cell] for cell, chance in belief.items() if chance >= least)
                ghosts.append(Ghost(cells, self.position(agent)))
        load, food = self.agents[me]["carrying"], self.prizes["food"][self.seat]
        won = sum(self.agents[agent]["returned"] + self.agents[agent]["carrying"] for agent in self.team)
        on_guard = self.on_guard(me)
        return Raid(
            self.position(me),
            max(load, on_guard),
            ghosts,
            frozenset(food),
            self.prizes["capsules"][self.seat],
            FAR if self.now["moves_left"] is None else self.now["moves_left"] // 4,
            min(
                (rival["scared"] for rival in self.agents[1 - self.seat :: 2] if not rival["pacman"]),
                default=0,
            ),
            self.lead(),
            must_bank=on_guard or won >= self.dots_to_win or not food,
            mate=self.position(me ^ 2),
            mate_goal=self.raiders[me ^ 2].goal,
            mate_tour=self.raiders[me ^ 2].tour,
        )

    def stand_guard(self, here: Cell, *, scared: bool) -> Cell:
        rival = self.most_dangerous()
        there = self.position(rival)
        distance = self.board.distances(there)
        steps = [step for step in self.board.steps[here] if self.maze.side(step) == self.seat]
        self.rng.shuffle(steps)
        if scared:
            return min(steps, key=lambda step: abs(distance[step] - 2))
        pursuit, bit = self.pursuit(1 - self.seat), self.board.bit
        capsules, food = (self.prizes[key][1 - self.seat] for key in ("capsules", "food"))
        guard_tables = pursuit.guard_tables(food)
        belief = self.beliefs.of(rival)

        def breach_chances(step: Cell) -> list[float]:
            """Return the chances that from `step` the guard cannot protect the capsules, and all prizes."""
            return [
                round(sum(p for cell, p in belief.items() if not table[cell] & bit[step]), 1)
                for table in guard_tables
            ]

        if self.agents[rival]["pacman"]:
            # In order of priority: kill the invader, corner it, bar its way home, keep it from the prizes,
            # close in.
            return min(
                steps,
                key=lambda step: (
                    step != there,
                    not pursuit.caught_by[there] & bit[step],
                    not pursuit.blocked_by[there] & bit[step],
                    breach_chances(step),
                    sum(self.board.distances(step)[cell] >= distance[cell] for cell in capsules),
                    distance[step],
                ),
            )
        return min(steps, key=lambda step: (breach_chances(step), self.exposure(step, distance)))

    def exposure(self, post: Cell, rival_distance: Mapping[Cell, int]) -> tuple[int, int]:
        """Return a rival's head start to our dots and capsules, summed, and our distance to its nearest entrance."""
        mine = self.board.distances(post)
        entrance = min(self.entrances, key=rival_distance.__getitem__, default=post)
        dots, capsules = (
            sum(max(0, mine[cell] + 1 - rival_distance[cell]) for cell in self.prizes[key][1 - self.seat])
            for key in ("food", "capsules")
        )
        return dots + CAPSULE_WEIGHT * capsules, mine[entrance]


if __name__ == "__main__":
    sdk.run(Champion, params=PARAMS)
