package dev.clinitlint.common;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.RecordComponent;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** A JSON writer with no dependency, because the executable compiles the extractors against the build tool alone. */
final class Json {
    private Json() {}

    static String serialize(Object value) {
        if (value instanceof Record record) {
            return serialize(getComponents(record));
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .filter(entry -> entry.getValue() != null)
                    .map(entry -> serialize(entry.getKey()) + ":" + serialize(entry.getValue()))
                    .collect(joining(",", "{", "}"));
        }
        if (value instanceof Collection<?> elements) {
            return elements.stream().map(Json::serialize).collect(joining(",", "[", "]"));
        }
        return value instanceof Integer ? value.toString() : quoteString(value.toString());
    }

    private static Map<String, Object> getComponents(Record record) {
        var components = new LinkedHashMap<String, Object>();
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            String key = component.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
            try {
                components.put(key, component.getAccessor().invoke(record));
            } catch (ReflectiveOperationException exception) {
                throw new IllegalStateException("cannot read the record component " + component, exception);
            }
        }
        return components;
    }

    private static String quoteString(String text) {
        var quoted = new StringBuilder("\"");
        for (char character : text.toCharArray()) {
            if (character == '"' || character == '\\') {
                quoted.append('\\').append(character);
            } else if (character < ' ') {
                quoted.append(String.format("\\u%04x", (int) character));
            } else {
                quoted.append(character);
            }
        }
        return quoted.append('"').toString();
    }
}
