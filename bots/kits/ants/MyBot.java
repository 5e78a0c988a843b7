import java.util.*;

/**
 * An Ants colony that sends one ant to each food, and the rest to raze hills or to explore.
 *
 * <p>A square is [row, col], and the map wraps. The observation has what your ants see. Your own ants have owner 0.
 */
public class MyBot extends Bot {
    static final String[] MOVES = {"n", "e", "s", "w"};
    static final int[] DOWN = {-1, 0, 1, 0}, RIGHT = {0, 1, 0, -1};
    static final int NEAR = 4; // a square counts as explored once an ant has been within this many rows and columns

    int rows, cols;
    Set<Integer> water = new HashSet<>(), enemyHills = new TreeSet<>(), unexplored = new TreeSet<>(), idle, taken;
    List<Object> orders;

    /** Called before each match. What you print goes to the bot's log. */
    @Override
    public void start() {
        System.err.println("Playing seat " + seat + " of " + seats);
        rows = setup.get("rows").asInt();
        cols = setup.get("cols").asInt();
        for (int square = 0; square < rows * cols; square++) unexplored.add(square);
    }

    /** Called each turn. Returns a list of orders, each [row, col, direction]. */
    @Override
    public Object act(Json observation) {
        List<Integer> ants = new ArrayList<>(), food = new ArrayList<>();
        for (Json each : observation.get("new_water")) water.add(squareAt(each)); // water is sent only once
        for (Json each : observation.get("food")) food.add(squareAt(each));
        for (Json hill : observation.get("hills")) {
            if (hill.get(2).asInt() != 0) enemyHills.add(squareAt(hill));
        }
        for (Json ant : observation.get("ants")) {
            if (ant.get(2).asInt() == 0) ants.add(squareAt(ant));
        }
        for (int ant : ants) {
            enemyHills.remove(ant); // a hill under our ant is razed
            for (int down = -NEAR; down <= NEAR; down++) {
                for (int right = -NEAR; right <= NEAR; right++) unexplored.remove(shift(ant, down, right));
            }
        }
        unexplored.removeAll(water);
        idle = new HashSet<>(ants);
        taken = new HashSet<>(ants);
        taken.addAll(food);
        orders = new ArrayList<>();

        // YOUR IDEAS GO HERE. Try guarding your hill, or fighting only where you have more ants.
        for (int square : food) send(Set.of(square), 1);
        send(enemyHills, ants.size());
        send(unexplored, ants.size());
        for (int ant : ants) move(ant, rng.below(4));
        debug(ants.size() + " ants, " + enemyHills.size() + " hills to raze"); // the replay shows this note
        metric("ants", ants.size()); // the replay charts this number
        return orders;
    }

    /** Searches outward from the goals, and moves the nearest `count` idle ants one step towards them. */
    void send(Set<Integer> goals, int count) {
        List<Integer> queue = new ArrayList<>(goals);
        Set<Integer> seen = new HashSet<>(goals);
        for (int i = 0; i < queue.size(); i++) {
            for (int direction = 0; direction < 4; direction++) {
                if (count == 0 || idle.isEmpty()) return;
                int neighbour = shift(queue.get(i), DOWN[direction], RIGHT[direction]);
                if (water.contains(neighbour) || !seen.add(neighbour)) continue;
                queue.add(neighbour);
                if (move(neighbour, (direction + 2) % 4)) count--; // the opposite direction
            }
        }
    }

    /** Orders a move, if the ant is idle and its way is free. Two ants on one square both die. */
    boolean move(int ant, int direction) {
        int target = shift(ant, DOWN[direction], RIGHT[direction]);
        if (!idle.contains(ant) || water.contains(target) || taken.contains(target)) return false;
        idle.remove(ant);
        taken.remove(ant);
        taken.add(target);
        orders.add(List.of(ant / cols, ant % cols, MOVES[direction]));
        return true;
    }

    /** Returns a square as one number, which a Set can look up. */
    int squareAt(Json item) {
        return item.get(0).asInt() * cols + item.get(1).asInt();
    }

    int shift(int square, int down, int right) {
        return Math.floorMod(square / cols + down, rows) * cols + Math.floorMod(square % cols + right, cols);
    }

    public static void main(String[] arguments) throws Exception {
        run(MyBot::new);
    }
}
