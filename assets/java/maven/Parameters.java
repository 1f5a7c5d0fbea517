package rtscope.maven;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The parameters of a configured plugin. Its fields carry the names that a POM uses, which makes
 * them the one interface that all its versions share. A parameter that a version lacks is unset.
 */
final class Parameters {
    private final Object mojo;

    Parameters(Object mojo) {
        this.mojo = mojo;
    }

    private Field field(String name) {
        for (Class<?> type = mojo.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    field.setAccessible(true);
                    return field;
                }
            }
        }
        return null;
    }

    Object get(String name) throws IllegalAccessException {
        Field field = field(name);
        return field == null ? null : field.get(mojo);
    }

    Class<?> typeOf(String name) {
        return field(name).getType();
    }

    void set(String name, Object value) throws IllegalAccessException {
        Field field = field(name);
        if (field != null) {
            field.set(mojo, value);
        }
    }

    void turnOn(String name) throws IllegalAccessException {
        set(name, true);
    }

    /** Calls a method of the plugin, or of any other object, whether or not it is public. */
    Object call(String name, Object... arguments) throws ReflectiveOperationException {
        for (Class<?> type = mojo.getClass(); type != null; type = type.getSuperclass()) {
            for (Method method : type.getDeclaredMethods()) {
                int required = method.getParameterCount() - (method.isVarArgs() ? 1 : 0);
                if (method.getName().equals(name) && required == arguments.length) {
                    Object[] all = Arrays.copyOf(arguments, method.getParameterCount());
                    if (method.isVarArgs()) {
                        all[required] = Array.newInstance(method.getParameterTypes()[required].getComponentType(), 0);
                    }
                    method.setAccessible(true);
                    return method.invoke(mojo, all);
                }
            }
        }
        throw new NoSuchMethodException(name);
    }

    boolean isOn(String name) throws IllegalAccessException {
        return Boolean.TRUE.equals(get(name));
    }

    String text(String name) throws IllegalAccessException {
        Object value = get(name);
        return value == null ? "" : value.toString();
    }

    List<String> list(String name) throws IllegalAccessException {
        Object value = get(name);
        List<String> items = new ArrayList<>();
        if (value != null) {
            for (Object item : value instanceof Object[] ? Arrays.asList((Object[]) value) : (Collection<?>) value) {
                if (item != null) {
                    items.add(item.toString());
                }
            }
        }
        return items;
    }

    Map<String, String> map(String name) throws IllegalAccessException {
        return strings((Map<?, ?>) get(name));
    }

    static Map<String, String> strings(Map<?, ?> map) {
        Map<String, String> entries = new TreeMap<>();
        if (map != null) {
            map.forEach((key, value) -> entries.put(key.toString(), value == null ? "" : value.toString()));
        }
        return entries;
    }
}
