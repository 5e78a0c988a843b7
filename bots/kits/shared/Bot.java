import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.function.Supplier;

/** A player of one match, and its side of Arena's protocol. It is the same for every game: you need not change it. */
public abstract class Bot {
    // These come from the start message, and are set before start().
    protected String game;
    protected int seat, seats, seed;
    protected Json params, limits, setup;
    protected Dice rng;
    /** The step that is being decided, from 1. */
    protected int turn;

    private double deadline;
    private Object debugOutput;
    private Map<String, Double> turnMetrics = new HashMap<>();

    /** Prepare for the match. */
    public void start() {}

    /** Return this turn's action, made of text, numbers, lists and maps. */
    public abstract Object act(Json observation);

    /** Called when this seat leaves the game, with the result up to then. */
    public void end(Json result, Json observation) {}

    /** Returns the time left in this turn. Below 0, the time bank is being used. */
    protected double timeLeftMs() {
        return deadline - nowMs();
    }

    /** Store a note in the replay with this turn's action. */
    protected void debug(String note) {
        debug(note, List.of(), List.of());
    }

    /** Store a note in the replay, with cells to draw as [a, b, weight 0..1], and paths of [a, b]. */
    protected void debug(String note, List<?> cells, List<?> paths) {
        debugOutput = Map.of("note", note, "cells", cells, "paths", paths);
    }

    /** Report a number for this turn, as in metric("depth", 7). Arena leaves out a bad one, with a warning. */
    protected void metric(String name, double value) {
        // An odd name, or too many, must not spoil the whole reply.
        String safeName = name == null ? "" : name.substring(0, Math.min(name.length(), 60));
        safeName = safeName.replaceAll("[^ -~]", "?");
        if (turnMetrics.size() < 64 || turnMetrics.containsKey(safeName)) turnMetrics.put(safeName, value);
    }

    /** Report true as 1 and false as 0. */
    protected void metric(String name, boolean value) {
        metric(name, value ? 1 : 0);
    }

    /** Play matches until the input ends. */
    public static void run(Supplier<Bot> maker) throws IOException {
        run(maker, true);
    }

    /** Play matches until the input ends. Pass false if a match leaves state in static fields. */
    public static void run(Supplier<Bot> maker, boolean reuse) throws IOException {
        PrintStream replies = System.out;
        System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8));
        System.setOut(System.err); // from here on, System.out goes to the log
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Bot bot = null;
        for (String line; (line = input.readLine()) != null; ) {
            Json message = Json.parse(line);
            String type = message.get("type").asString();
            if (type.equals("start")) {
                bot = maker.get();
                bot.handleStart(message);
                replies.println(Json.write(Map.of("ready", true, "reuse", reuse, "rereads_params", true)));
            } else if (type.equals("turn")) {
                replies.println(Json.write(bot.handleTurn(message)));
            } else if (type.equals("end")) {
                bot.end(message.get("result"), message.get("observation"));
            }
            replies.flush();
        }
    }

    private static double nowMs() {
        return System.nanoTime() / 1e6;
    }

    private void handleStart(Json message) {
        game = message.get("game").asString();
        seat = message.get("seat").asInt();
        seats = message.get("seats").asInt();
        seed = message.get("seed").asInt();
        params = message.get("params");
        limits = message.get("limits");
        setup = message.get("setup");
        rng = new Dice(seed);
        deadline = nowMs() + limits.get("start_ms").asDouble();
        start();
    }

    private Object handleTurn(Json message) {
        turn = message.get("turn").asInt();
        deadline = nowMs() + message.get("turn_ms").asDouble();
        Map<String, Object> reply = new HashMap<>();
        reply.put("action", act(message.get("observation")));
        reply.put("turn", message.get("turn"));
        if (debugOutput != null) reply.put("debug", debugOutput);
        if (!turnMetrics.isEmpty()) reply.put("metrics", turnMetrics);
        debugOutput = null;
        turnMetrics = new HashMap<>();
        return reply;
    }

    /** A seeded random generator. A bot that uses only this, and not Math.random, repeats its matches exactly. */
    public static final class Dice {
        private long state;

        public Dice(int seed) {
            state = seed % 2147483646 + 1;
        }

        /** Returns a number between 0 and 1. */
        public double random() {
            state = state * 48271 % 2147483647;
            return state / 2147483647.0;
        }

        /** Returns a whole number from 0 to n - 1. */
        public int below(int n) {
            return (int) (random() * n);
        }

        /** Returns a copy of a list, in random order. */
        public <T> List<T> shuffled(List<T> list) {
            List<T> items = new ArrayList<>(list);
            for (int i = items.size() - 1; i > 0; i--) Collections.swap(items, i, below(i + 1));
            return items;
        }
    }
}
