package rtscope.junit;

import java.util.Properties;
import java.util.regex.Pattern;

/** Gradle's {@code includeTestsMatching} and {@code excludeTestsMatching}, and Surefire's patterns for methods. */
final class NameFilter {
    private final String included;
    private final String excluded;
    /** Regular expressions for the methods of the test class. They are null if there is no such limit. */
    private final String includedMethods;
    private final String excludedMethods;

    NameFilter(Class<?> testClass, Properties settings) {
        includedMethods = settings.getProperty("includeMethods." + testClass.getName());
        excludedMethods = settings.getProperty("excludeMethods." + testClass.getName());
        included = settings.getProperty("includeTests", "");
        excluded = settings.getProperty("excludeTests", "");
    }

    boolean isActive() {
        return !included.isEmpty() || !excluded.isEmpty() || includedMethods != null || excludedMethods != null;
    }

    boolean accepts(String className, String method) {
        return (included.isEmpty() || matches(included, className, method))
                && (excluded.isEmpty() || !matches(excluded, className, method))
                && (includedMethods == null || method.matches(includedMethods))
                && (excludedMethods == null || !method.matches(excludedMethods));
    }

    private static boolean matches(String patterns, String className, String method) {
        for (String pattern : patterns.split("\n")) {
            // A pattern that begins with a capital leaves out the package.
            boolean isSimple = !pattern.isEmpty() && Character.isUpperCase(pattern.charAt(0));
            String name = isSimple ? className.substring(className.lastIndexOf('.') + 1) : className;
            Pattern regex = Pattern.compile(Pattern.quote(pattern).replace("*", "\\E.*\\Q"));
            String whole = name + "." + method;
            String[] names = {name, name.replaceFirst("\\$.*", ""), whole, whole.replaceFirst("\\[.*", "")};
            for (String each : names) {
                if (regex.matcher(each).matches()) {
                    return true;
                }
            }
        }
        return false;
    }
}
