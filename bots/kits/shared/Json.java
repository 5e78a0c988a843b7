import java.lang.reflect.Array;
import java.util.*;

/**
 * A small JSON value, with its reader and writer. You need not change it.
 *
 * <p>Read with value.get("heads").get(0).get(1).asInt(), value.has("key") and for (Json item : value).
 * To write, use Java's own text, numbers, arrays, lists and maps.
 */
public final class Json implements Iterable<Json> {
    private final Object value;

    private Json(Object value) {
        this.value = value;
    }

    public boolean isNull() {
        return value == null;
    }

    public boolean asBool() {
        return as(Boolean.class, "true or false");
    }

    public int asInt() {
        return as(Number.class, "a number").intValue();
    }

    public double asDouble() {
        return as(Number.class, "a number").doubleValue();
    }

    public String asString() {
        return as(String.class, "text");
    }

    public Json get(int index) {
        return (Json) as(List.class, "a list").get(index);
    }

    public Json get(String key) {
        if (!has(key)) throw failure("has no key " + key);
        return (Json) as(Map.class, "an object").get(key);
    }

    public boolean has(String key) {
        return as(Map.class, "an object").containsKey(key);
    }

    @SuppressWarnings("unchecked")
    public Set<String> keys() {
        return as(Map.class, "an object").keySet();
    }

    public int size() {
        return items().size();
    }

    /** Goes through a list's items, or an object's values. */
    @Override
    public Iterator<Json> iterator() {
        return items().iterator();
    }

    @Override
    public String toString() {
        return write(value);
    }

    @SuppressWarnings("unchecked")
    private Collection<Json> items() {
        return value instanceof Map ? ((Map<String, Json>) value).values() : as(List.class, "a list");
    }

    private <T> T as(Class<T> type, String what) {
        if (!type.isInstance(value)) throw failure("is not " + what);
        return type.cast(value);
    }

    private RuntimeException failure(String problem) {
        return new IllegalArgumentException(String.format("the JSON value %.200s %s", this, problem));
    }

    /** Reads well-formed JSON, which is all that Arena sends. */
    public static Json parse(String source) {
        return new Json(new Parser(source).read());
    }

    public static String write(Object value) {
        StringBuilder out = new StringBuilder();
        write(value, out);
        return out.toString();
    }

    private static void write(Object value, StringBuilder out) {
        if (value instanceof Json) {
            write(((Json) value).value, out);
        } else if (value instanceof Number) { // JSON has no infinity or NaN
            out.append(Double.isFinite(((Number) value).doubleValue()) ? value : null);
        } else if (value == null || value instanceof Boolean) {
            out.append(value);
        } else if (value instanceof CharSequence || value instanceof Character || value instanceof Enum) {
            out.append('"');
            for (char letter : value.toString().toCharArray()) {
                if (letter >= 32 && letter < 127 && letter != '"' && letter != '\\') out.append(letter);
                else out.append("\\u").append(Integer.toHexString(0x10000 + letter), 1, 5);
            }
            out.append('"');
        } else if (value instanceof Map) {
            Map<String, Object> sorted = new TreeMap<>(); // the order of Map.of changes from run to run
            for (var entry : ((Map<?, ?>) value).entrySet()) sorted.put(entry.getKey().toString(), entry.getValue());
            out.append('{');
            int count = 0;
            for (var entry : sorted.entrySet()) {
                write(entry.getKey(), out.append(count++ > 0 ? "," : ""));
                write(entry.getValue(), out.append(':'));
            }
            out.append('}');
        } else if (value instanceof Collection) {
            write(((Collection<?>) value).toArray(), out);
        } else if (value.getClass().isArray()) {
            out.append('[');
            for (int i = 0; i < Array.getLength(value); i++) write(Array.get(value, i), out.append(i > 0 ? "," : ""));
            out.append(']');
        } else {
            throw new IllegalArgumentException(
                    value.getClass() + " cannot be sent as JSON. Reply with text, numbers, lists and maps.");
        }
    }

    private static final class Parser {
        private final String source;
        private int at;

        Parser(String source) {
            this.source = source;
        }

        /** Skips spaces and separators, and gives the next character. */
        char peek() {
            while (" \t\r\n,:".indexOf(source.charAt(at)) >= 0) at++;
            return source.charAt(at);
        }

        Object read() {
            if (peek() == '"') return readText();
            if (peek() == '[') {
                List<Json> items = new ArrayList<>();
                for (at++; peek() != ']'; ) items.add(new Json(read()));
                at++;
                return items;
            }
            if (peek() == '{') {
                Map<String, Json> members = new LinkedHashMap<>();
                for (at++; peek() != '}'; ) members.put(readText(), new Json(read()));
                at++;
                return members;
            }
            int from = at;
            while (at < source.length() && " \t\r\n,]}".indexOf(source.charAt(at)) < 0) at++;
            String word = source.substring(from, at);
            if (word.equals("null")) return null;
            if (word.equals("true") || word.equals("false")) return word.equals("true");
            double number = Double.parseDouble(word);
            if (number == (long) number) return (long) number; // so that 3 is written back as 3, not 3.0
            return number;
        }

        String readText() {
            StringBuilder out = new StringBuilder();
            for (at++; source.charAt(at) != '"'; at++) {
                if (source.charAt(at) != '\\') {
                    out.append(source.charAt(at));
                } else if (source.charAt(++at) == 'u') {
                    out.append((char) Integer.parseInt(source, at + 1, at + 5, 16));
                    at += 4;
                } else {
                    out.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(source.charAt(at))));
                }
            }
            at++;
            return out.toString();
        }
    }
}
