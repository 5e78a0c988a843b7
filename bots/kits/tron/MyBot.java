import java.util.*;

/**
 * A Tron bot that moves to where it has the most room.
 *
 * <p>The observation's "board" has the rows, with ' ' for a free cell. Its "heads" has each seat's [x, y], or null
 * after a crash.
 */
public class MyBot extends Bot {
    static final String[] MOVES = {"N", "E", "S", "W"};
    static final int[] DX = {0, 1, 0, -1}, DY = {-1, 0, 1, 0};

    int width, height;
    Json board, heads;

    /** Called before each match. What you print goes to the bot's log. */
    @Override
    public void start() {
        System.err.println("Playing seat " + seat + " of " + seats);
        width = setup.get("width").asInt();
        height = setup.get("height").asInt();
    }

    /** Called each turn. Returns "N", "E", "S" or "W". */
    @Override
    public Object act(Json observation) {
        board = observation.get("board");
        heads = observation.get("heads");
        int x = heads.get(seat).get(0).asInt(), y = heads.get(seat).get(1).asInt();
        String bestMove = "N";
        double bestScore = -1;
        for (int move = 0; move < 4; move++) {
            if (!isFree(x + DX[move], y + DY[move])) continue;
            double score = evaluate(x + DX[move], y + DY[move]) + rng.random(); // a random fraction breaks ties
            if (score > bestScore) {
                bestMove = MOVES[move];
                bestScore = score;
            }
        }
        debug(bestMove + " scores " + (int) bestScore); // the replay shows this note
        metric("room", room(x, y) - 1); // the replay charts this number
        return bestMove;
    }

    // Scores a move into a cell. Higher is better.
    // YOUR IDEAS GO HERE. Try counting only the cells that you reach before any rival does.
    int evaluate(int x, int y) {
        int score = 10 * room(x, y);
        for (int rival = 0; rival < seats; rival++) {
            Json head = heads.get(rival);
            if (rival == seat || head.isNull()) continue;
            if (Math.abs(head.get(0).asInt() - x) + Math.abs(head.get(1).asInt() - y) == 1) {
                score /= 2; // that rival may enter it too, and then both crash
            }
        }
        // Staying beside walls wastes less space.
        for (int move = 0; move < 4; move++) {
            if (!isFree(x + DX[move], y + DY[move])) score++;
        }
        return score;
    }

    /** Counts the free cells that can be reached from a cell. */
    int room(int startX, int startY) {
        List<Integer> queue = new ArrayList<>(List.of(startY * width + startX));
        Set<Integer> seen = new HashSet<>(queue);
        for (int i = 0; i < queue.size(); i++) {
            for (int move = 0; move < 4; move++) {
                int x = queue.get(i) % width + DX[move], y = queue.get(i) / width + DY[move];
                if (isFree(x, y) && seen.add(y * width + x)) queue.add(y * width + x);
            }
        }
        return queue.size();
    }

    boolean isFree(int x, int y) {
        return x >= 0 && x < width && y >= 0 && y < height && board.get(y).asString().charAt(x) == ' ';
    }

    public static void main(String[] arguments) throws Exception {
        run(MyBot::new);
    }
}
