package rtscope.junit;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Finds the test methods of a class of JUnit 3 or 4 without running any of its code.
 *
 * <p>Every adapter uses this, so it knows JUnit's types only by name. Where it is not sure that the
 * methods can be run apart it finds none, and the class stays one test.
 */
final class TestMethods {
    private static final String TEST = "org.junit.Test";
    private static final String RUN_WITH = "org.junit.runner.RunWith";
    private static final String ENCLOSED = "org.junit.experimental.runners.Enclosed";
    private static final List<String> PLAIN_RUNNERS = Arrays.asList(
            "org.junit.runners.JUnit4", "org.junit.runners.BlockJUnit4ClassRunner", "org.junit.runners.Parameterized");

    /** These annotations of a class give its methods an order, or a runner of the user's own. */
    private static final Pattern KEEPS_WHOLE =
            Pattern.compile("org\\.junit\\..*(FixMethodOrder|TestMethodOrder|OrderWith|UseParametersRunnerFactory)");

    private static final Pattern SET_UP = Pattern.compile("org\\.junit\\.(.*\\.)?(Before|After|Rule|ClassRule)\\w*");

    /** Other languages allow method names that would be misread in the name of a test. */
    private static final Pattern PLAIN_NAME = Pattern.compile("[^\\[(@#,+*?!\\p{Cntrl}]+");

    private TestMethods() {}

    /** Whether JUnit 3 or 4 would take the class for a test. */
    static boolean isTest(Class<?> type) {
        boolean isTest = annotation(type, RUN_WITH) != null || hasSuiteMethod(type) || isA(type, "junit.framework.Test");
        for (Method method : allMethods(type)) {
            isTest |= annotation(method, TEST) != null;
        }
        return isTest;
    }

    static Map<String, Class<?>> of(Class<?> type) throws ReflectiveOperationException {
        Map<String, Class<?>> found = new TreeMap<>();
        if (!addMethods(type, found)) {
            found.clear();
        }
        return found;
    }

    /** Returns whether the class has test methods, and all of them can be run apart. */
    private static boolean addMethods(Class<?> type, Map<String, Class<?>> found) throws ReflectiveOperationException {
        if (!Modifier.isPublic(type.getModifiers()) || Modifier.isAbstract(type.getModifiers())) {
            return false;
        }
        Annotation runWith = annotation(type, RUN_WITH);
        boolean isJUnit3 = false;
        if (runWith != null) {
            String runner = ((Class<?>) runWith.annotationType().getMethod("value").invoke(runWith)).getName();
            if (runner.equals(ENCLOSED)) {
                return addEnclosed(type, found);
            } else if (!PLAIN_RUNNERS.contains(runner)) {
                return false;
            }
        } else if (hasSuiteMethod(type)) {
            return false;
        } else if (isA(type, "junit.framework.Test")) {
            // JUnit 3 tells the instances of a class apart by what this method returns.
            isJUnit3 = type.getMethod("getName").getDeclaringClass().getName().equals("junit.framework.TestCase");
            if (!isJUnit3 || type.getConstructors().length == 0) {
                return false;
            }
        }

        boolean hasAny = false;
        for (Method method : allMethods(type)) {
            boolean isCallable = method.getParameterTypes().length == 0 && method.getReturnType() == void.class;
            if (isJUnit3 ? isCallable && method.getName().startsWith("test") : annotation(method, TEST) != null) {
                // JUnit reports a malformed test method as a failure of the whole class.
                boolean isWellFormed = isCallable
                        && Modifier.isPublic(method.getModifiers())
                        && !Modifier.isStatic(method.getModifiers());
                if (!isWellFormed || !canRunApart(type, method.getName())) {
                    return false;
                }
                found.put(type.getName() + "#" + method.getName(), type);
                hasAny = true;
            }
        }
        return hasAny;
    }

    private static boolean addEnclosed(Class<?> outer, Map<String, Class<?>> found)
            throws ReflectiveOperationException {
        for (Class<?> inner : outer.getClasses()) {
            if (inner.getDeclaringClass() != outer || !addMethods(inner, found)) {
                return false;
            }
        }
        return outer.getClasses().length > 0;
    }

    /** Whether a test method of any version of JUnit may be run without the others of its class. */
    static boolean canRunApart(Class<?> type, String name) {
        for (Class<?> around = type; around != null; around = around.getDeclaringClass()) {
            if (hasAnnotation(around, KEEPS_WHOLE)) {
                return false;
            }
        }
        for (Method method : allMethods(type)) {
            if (method.getName().equals(name) && hasAnnotation(method, SET_UP)) {
                return false;
            }
        }
        return PLAIN_NAME.matcher(name).matches();
    }

    /** Turns what JUnit 3 and 4 show, {@code method[parameters](class)}, into {@code class#method}. */
    static String nameOf(String shown) {
        int open = shown.lastIndexOf('(');
        int close = shown.lastIndexOf(')');
        return open < 0 || close < open ? shown : shown.substring(open + 1, close) + "#" + shown.split("[\\[(]", 2)[0];
    }

    /**
     * Whether a case of JUnit 4 belongs to the method. A class that is ignored or malformed has one
     * case, which stands for each of its methods.
     */
    static boolean belongsTo(String shown, String method) {
        String name = nameOf(shown);
        String type = method.substring(0, method.indexOf('#'));
        return name.equals(method) || name.equals(type) || name.equals(type + "#initializationError");
    }

    private static boolean hasSuiteMethod(Class<?> type) {
        try {
            type.getMethod("suite");
            return true;
        } catch (NoSuchMethodException none) {
            return false;
        }
    }

    /** The methods that the class and its supertypes declare. */
    private static List<Method> allMethods(Class<?> type) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> each : withSupertypes(type)) {
            methods.addAll(Arrays.asList(each.getDeclaredMethods()));
        }
        return methods;
    }

    private static boolean isA(Class<?> type, String name) {
        return withSupertypes(type).stream().anyMatch(each -> each.getName().equals(name));
    }

    private static List<Class<?>> withSupertypes(Class<?> type) {
        List<Class<?>> types = new ArrayList<>();
        if (type != null) {
            types.add(type);
            types.addAll(withSupertypes(type.getSuperclass()));
            for (Class<?> implemented : type.getInterfaces()) {
                types.addAll(withSupertypes(implemented));
            }
        }
        return types;
    }

    private static Annotation annotation(AnnotatedElement element, String name) {
        for (Annotation annotation : element.getAnnotations()) {
            if (annotation.annotationType().getName().equals(name)) {
                return annotation;
            }
        }
        return null;
    }

    private static boolean hasAnnotation(AnnotatedElement element, Pattern names) {
        return Arrays.stream(element.getAnnotations())
                .anyMatch(annotation -> names.matcher(annotation.annotationType().getName()).matches());
    }
}
