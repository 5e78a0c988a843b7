import java.util.*;

/**
 * A Bomberman team that bombs what stands beside it, takes cover, and drifts to the centre, where fire comes last.
 *
 * <p>The observation has "unit_state" and "entities": b is a bomb, x a blast or fire, m metal, w wood and o ore.
 */
public class MyBot extends Bot {
    static final String[] MOVES = {"up", "down", "left", "right"};
    static final int[] DX = {0, 0, -1, 1}, DY = {1, -1, 0, 0};
    static final int NONE = -1;

    int width, height;
    Set<Integer> solid, targets, blocked, danger; // a cell is the number y * width + x
    Map<String, Object> bombs; // each bomb's coordinates, under the id of the unit that laid it
    boolean allSafe;

    /** Called before each match. What you print goes to the bot's log. */
    @Override
    public void start() {
        System.err.println("Playing seat " + seat + " of " + seats);
    }

    /** Called each tick. Returns a list with at most one packet for each of your units. */
    @Override
    public Object act(Json observation) {
        width = observation.get("world").get("width").asInt();
        height = observation.get("world").get("height").asInt();
        Json entities = observation.get("entities");
        solid = cellsOf(entities, "m", "w", "o");
        targets = cellsOf(entities, "w", "o");
        blocked = cellsOf(entities, "m", "w", "o", "b", "x");
        danger = cellsOf(entities, "x");
        bombs = new HashMap<>();
        for (Json entity : entities) {
            if (!entity.get("type").asString().equals("b")) continue;
            bombs.put(entity.get("unit_id").asString(), List.of(entity.get("x"), entity.get("y")));
            addBlast(danger, cellAt(entity.get("x"), entity.get("y")), entity.get("blast_diameter").asInt());
        }
        List<Json> team = new ArrayList<>();
        allSafe = true;
        for (Json unit : observation.get("unit_state")) {
            blocked.add(cellOf(unit)); // dead units block too
            if (unit.get("hp").asInt() <= 0) continue;
            if (unit.get("agent_id").asString().equals(setup.get("agent_id").asString())) {
                team.add(unit);
                if (danger.contains(cellOf(unit))) allSafe = false;
            } else {
                targets.add(cellOf(unit));
            }
        }
        debug(allSafe ? "all safe" : "taking cover"); // the replay shows this note
        metric("safe", allSafe); // the replay charts this number
        List<Object> packets = new ArrayList<>();
        for (Json unit : team) {
            Object packet = decide(unit);
            if (packet != null) packets.add(packet);
        }
        return packets;
    }

    // Returns one unit's packet, or null to stay put.
    // YOUR IDEAS GO HERE. Try collecting pickups, or detonating just when an enemy is in the blast.
    Object decide(Json unit) {
        int cell = cellOf(unit);
        String id = unit.get("unit_id").asString();
        if (danger.contains(cell)) return walk(id, cell, wayOut(cell, danger));
        if (bombs.containsKey(id)) {
            return allSafe ? Map.of("type", "detonate", "coordinates", bombs.get(id), "unit_id", id) : null;
        }
        Set<Integer> withBomb = new HashSet<>(danger);
        addBlast(withBomb, cell, unit.get("blast_diameter").asInt());
        for (int move = 0; move < 4; move++) {
            if (targets.contains(step(cell, move)) && wayOut(cell, withBomb) != NONE) {
                danger = withBomb; // the other units must avoid this bomb too
                return Map.of("type", "bomb", "unit_id", id);
            }
        }
        int best = NONE;
        double bestCost = 1e9;
        for (int move = 0; move < 4; move++) {
            int next = step(cell, move);
            if (next == NONE || blocked.contains(next) || danger.contains(next)) continue;
            double cost = Math.abs(next % width - width / 2) + Math.abs(next / width - height / 2) + 4 * rng.random();
            if (cost < bestCost) {
                best = move;
                bestCost = cost;
            }
        }
        return walk(id, cell, best);
    }

    Object walk(String id, int cell, int move) {
        if (move == NONE) return null;
        blocked.add(step(cell, move)); // two moves to one cell would both fail
        return Map.of("type", "move", "move", MOVES[move], "unit_id", id);
    }

    /** Returns the first move of the shortest walk out of the unsafe cells, or NONE. */
    int wayOut(int from, Set<Integer> unsafe) {
        List<Integer> queue = new ArrayList<>(List.of(from));
        Map<Integer, Integer> firstMove = new HashMap<>(Map.of(from, NONE));
        for (int i = 0; i < queue.size(); i++) {
            int cell = queue.get(i);
            if (!unsafe.contains(cell)) return firstMove.get(cell);
            for (int move = 0; move < 4; move++) {
                int next = step(cell, move);
                if (next == NONE || blocked.contains(next) || firstMove.containsKey(next)) continue;
                firstMove.put(next, i == 0 ? move : firstMove.get(cell));
                queue.add(next);
            }
        }
        return NONE;
    }

    /** Adds the cells that a bomb's blast would cover. */
    void addBlast(Set<Integer> cells, int bomb, int diameter) {
        for (int move = 0; move < 4; move++) {
            for (int cell = bomb, reach = 0; reach <= diameter / 2 && cell != NONE && !solid.contains(cell); reach++) {
                cells.add(cell);
                cell = step(cell, move);
            }
        }
    }

    /** Returns the next cell in that direction, or NONE at the edge. */
    int step(int cell, int move) {
        int x = cell % width + DX[move], y = cell / width + DY[move];
        return x >= 0 && x < width && y >= 0 && y < height ? y * width + x : NONE;
    }

    Set<Integer> cellsOf(Json entities, String... types) {
        Set<Integer> cells = new HashSet<>();
        for (Json entity : entities) {
            if (Arrays.asList(types).contains(entity.get("type").asString())) {
                cells.add(cellAt(entity.get("x"), entity.get("y")));
            }
        }
        return cells;
    }

    int cellOf(Json unit) {
        return cellAt(unit.get("coordinates").get(0), unit.get("coordinates").get(1));
    }

    int cellAt(Json x, Json y) {
        return y.asInt() * width + x.asInt();
    }

    public static void main(String[] arguments) throws Exception {
        run(MyBot::new);
    }
}
