import java.util.*;

/**
 * A Tetris bot that tries each straight drop, and keeps its stack low, flat and free of holes.
 *
 * <p>Your seat's item of "players" has your "piece" and your "field": rows from the bottom up, with '.' for empty.
 */
public class MyBot extends Bot {
    static final int WIDTH = 10;
    // Each piece's cells as {dx, dy} from its pivot, and how many of its rotations differ.
    static final String PIECES = "IOTSZJL";
    static final int[][][] SHAPES = {
        {{-1, 0}, {0, 0}, {1, 0}, {2, 0}}, // I
        {{0, 0}, {1, 0}, {0, 1}, {1, 1}}, // O
        {{-1, 0}, {0, 0}, {1, 0}, {0, 1}}, // T
        {{-1, 0}, {0, 0}, {0, 1}, {1, 1}}, // S
        {{-1, 1}, {0, 1}, {0, 0}, {1, 0}}, // Z
        {{-1, 1}, {-1, 0}, {0, 0}, {1, 0}}, // J
        {{-1, 0}, {0, 0}, {1, 0}, {1, 1}}, // L
    };
    static final int[] ROTATIONS = {2, 1, 4, 2, 2, 4, 4};

    boolean guideline;
    Json field;

    /** Called before each match. What you print goes to the bot's log. */
    @Override
    public void start() {
        System.err.println("Playing seat " + seat + " of " + seats);
        guideline = setup.get("preset").asString().equals("guideline");
    }

    /** Called each turn. Returns where the piece goes. */
    @Override
    public Object act(Json observation) {
        Json me = observation.get("players").get(seat);
        field = me.get("field");
        String piece = me.get("piece").asString();
        int[][] cells = SHAPES[PIECES.indexOf(piece)].clone();
        // In `guideline` a piece starts at a fixed height, and in `quest` above the stack.
        int top = guideline ? (fits(cells, 4, 19) ? 19 : 20) : field.size() + 3;
        Object best = null;
        double bestCost = 1e9;
        for (int rot = 0; rot < ROTATIONS[PIECES.indexOf(piece)]; rot++) {
            int x = piece.equals("I") ? 4 + rot : 4; // turning an I moves its pivot
            if (!fits(cells, x, top)) break;
            while (fits(cells, x - 1, top)) x--;
            for (; fits(cells, x, top); x++) {
                int y = top, leftmost = x;
                while (fits(cells, x, y - 1)) y--;
                if (rot > 0 && y == top) continue; // a turn with no fall might count as a spin
                double cost = cost(cells, x, y) + rng.random(); // a random fraction breaks ties
                if (cost >= bestCost) continue;
                bestCost = cost;
                for (int[] cell : cells) leftmost = Math.min(leftmost, x + cell[0]);
                if (guideline) best = Map.of("piece", piece, "rot", rot, "x", x, "y", y, "spin", "none");
                else best = Map.of("rot", rot, "x", leftmost);
            }
            for (int i = 0; i < 4; i++) cells[i] = new int[] {cells[i][1], -cells[i][0]}; // a clockwise turn
        }
        debug(piece + " costs " + (int) bestCost); // the replay shows this note
        metric("cost", bestCost); // the replay charts this number
        return best;
    }

    // Scores the field with the piece placed at x, y. Lower is better.
    // YOUR IDEAS GO HERE. Try other weights, looking ahead with the "preview", or casting spells in `quest`.
    int cost(int[][] cells, int x, int y) {
        List<char[]> rows = new ArrayList<>();
        for (Json row : field) rows.add(row.asString().toCharArray());
        for (int i = 0; i < 4; i++) rows.add(".".repeat(WIDTH).toCharArray());
        for (int[] cell : cells) rows.get(y + cell[1])[x + cell[0]] = '#';
        rows.removeIf(row -> !new String(row).contains(".")); // full rows vanish
        int[] heights = new int[WIDTH];
        int holes = 0, total = 0, bumps = 0;
        for (int column = 0; column < WIDTH; column++) {
            for (int level = 0; level < rows.size(); level++) {
                if (rows.get(level)[column] == '.') continue;
                holes += level - heights[column];
                heights[column] = level + 1;
            }
            total += heights[column];
            if (column > 0) bumps += Math.abs(heights[column] - heights[column - 1]);
        }
        return 3 * total + 8 * holes + 2 * bumps;
    }

    boolean fits(int[][] cells, int x, int y) {
        for (int[] cell : cells) {
            if (!isEmpty(x + cell[0], y + cell[1])) return false;
        }
        return true;
    }

    boolean isEmpty(int x, int y) {
        return x >= 0 && x < WIDTH && y >= 0 && (y >= field.size() || field.get(y).asString().charAt(x) == '.');
    }

    public static void main(String[] arguments) throws Exception {
        run(MyBot::new);
    }
}
