import java.util.*;

/**
 * A Pacman team that fetches the nearest dots, keeps away from ghosts, and brings small loads home.
 *
 * <p>Each turn moves one of your two agents, the observation's "agent". Positions are [x, y], and y grows north.
 */
public class MyBot extends Bot {
    static final int FULL_LOAD = 3; // dots to collect before going home

    int width;
    Map<String, Integer> steps; // what each move adds to a cell's number
    Set<Integer> walls = new HashSet<>();

    /** Called before each match. What you print goes to the bot's log. */
    @Override
    public void start() {
        System.err.println("Playing seat " + seat + " of " + seats);
        width = setup.get("width").asInt();
        steps = Map.of("North", width, "South", -width, "East", 1, "West", -1, "Stop", 0);
        for (Json wall : setup.get("walls")) walls.add(cellAt(wall));
    }

    /** Called each turn. Returns one of the observation's "legal" moves. */
    @Override
    public Object act(Json observation) {
        Json me = observation.get("agents").get(observation.get("agent").asInt());
        Set<Integer> blocked = new HashSet<>(walls);
        for (int index = 1 - seat; index < 4; index += 2) {
            Json other = observation.get("agents").get(index);
            // An opponent that is out of sight has no position.
            if (!other.get("position").isNull() && !other.get("pacman").asBool() && other.get("scared").asInt() == 0) {
                for (int step : steps.values()) blocked.add(cellAt(other.get("position")) + step);
            }
        }

        // YOUR IDEAS GO HERE. Try letting one agent defend, or eating a capsule when a ghost is near.
        Set<Integer> dots = new HashSet<>();
        for (Json dot : observation.get("food")) {
            if (!isHome(cellAt(dot))) dots.add(cellAt(dot));
        }
        int load = me.get("carrying").asInt();
        boolean goingHome = load >= FULL_LOAD || (load > 0 && dots.size() <= 2);
        debug(goingHome ? "going home" : "fetching dots"); // the replay shows this note
        metric("carrying", load); // the replay charts this number

        // Search outward from the agent, and remember the first move of the way to each cell.
        List<String> moves = rng.shuffled(List.of("North", "South", "East", "West")); // a random order breaks ties
        List<Integer> queue = new ArrayList<>(List.of(cellAt(me.get("position"))));
        Map<Integer, String> firstMove = new HashMap<>(Map.of(queue.get(0), "Stop"));
        for (int i = 0; i < queue.size(); i++) {
            for (String move : moves) {
                int cell = queue.get(i) + steps.get(move);
                if (blocked.contains(cell) || firstMove.containsKey(cell)) continue;
                firstMove.put(cell, i == 0 ? move : firstMove.get(queue.get(i)));
                if (goingHome ? isHome(cell) : dots.contains(cell)) return firstMove.get(cell);
                queue.add(cell);
            }
        }
        // There is no safe way, so head for the farthest safe cell.
        return firstMove.get(queue.get(queue.size() - 1));
    }

    /** Returns a position as one number, which a Set or a Map can look up. */
    int cellAt(Json position) {
        return position.get(1).asInt() * width + position.get(0).asInt();
    }

    /** Seat 0 has the left half. */
    boolean isHome(int cell) {
        return (cell % width < width / 2) == (seat == 0);
    }

    public static void main(String[] arguments) throws Exception {
        run(MyBot::new);
    }
}
