package rtscope.maven;

import java.util.Collection;
import java.util.Map;
import java.util.StringJoiner;

/** Maven's own class path has no JSON library. */
final class Json {
    private Json() {}

    static String of(Object value) {
        if (value == null || value instanceof Boolean) {
            return String.valueOf(value);
        }
        if (value instanceof Map) {
            StringJoiner object = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((key, item) -> object.add(of(key) + ":" + of(item)));
            return object.toString();
        }
        if (value instanceof Collection) {
            StringJoiner array = new StringJoiner(",", "[", "]");
            ((Collection<?>) value).forEach(item -> array.add(of(item)));
            return array.toString();
        }
        StringBuilder text = new StringBuilder("\"");
        for (char c : value.toString().toCharArray()) {
            text.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : c);
        }
        return text.append('"').toString();
    }
}
