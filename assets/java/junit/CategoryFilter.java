package rtscope.junit;

import java.lang.annotation.Annotation;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.Properties;
import java.util.Set;
import org.junit.runner.Description;
import org.junit.runner.manipulation.Filter;

/**
 * Surefire's {@code groups} and {@code excludedGroups} for JUnit 4, and Gradle's filters. It also
 * keeps a run to one method, because early versions of JUnit take only one filter.
 *
 * <p>Categories came with JUnit 4.8, so they are reached by reflection.
 */
final class CategoryFilter extends Filter {
    private final Class<?> testClass;
    private final String method;
    private final String included;
    private final String excluded;
    private final NameFilter names;

    CategoryFilter(Class<?> testClass, String method, Properties settings) {
        this.testClass = testClass;
        this.method = method;
        included = settings.getProperty("groups", "").trim();
        excluded = settings.getProperty("excludedGroups", "").trim();
        names = new NameFilter(testClass, settings);
    }

    boolean isActive() {
        return method != null || !included.isEmpty() || !excluded.isEmpty() || names.isActive();
    }

    @Override
    public String describe() {
        return "categories";
    }

    @Override
    public boolean shouldRun(Description description) {
        for (Description child : description.getChildren()) {
            if (shouldRun(child)) {
                return true;
            }
        }
        if (description.isSuite()) {
            return false;
        }
        // JUnit shows a test as method(class).
        String shown = description.getDisplayName();
        if (method != null && !TestMethods.belongsTo(shown, method)) {
            return false;
        }
        if (!names.accepts(testClass.getName(), shown.replaceFirst("\\([^(]*\\)$", ""))) {
            return false;
        }
        if (included.isEmpty() && excluded.isEmpty()) {
            return true;
        }
        Set<String> categories = categoriesOf(description);
        return (included.isEmpty() || new Expression(included, categories).any())
                && (excluded.isEmpty() || !new Expression(excluded, categories).any());
    }

    private Set<String> categoriesOf(Description description) {
        Set<String> names = new HashSet<>();
        try {
            Set<Annotation> annotations = new HashSet<>(Arrays.asList(testClass.getAnnotations()));
            for (Object own : (Iterable<?>) Description.class.getMethod("getAnnotations").invoke(description)) {
                annotations.add((Annotation) own);
            }
            Object declaring = Description.class.getMethod("getTestClass").invoke(description);
            if (declaring != null) {
                annotations.addAll(Arrays.asList(((Class<?>) declaring).getAnnotations()));
            }
            for (Annotation annotation : annotations) {
                Class<?> kind = annotation.annotationType();
                if (kind.getName().equals("org.junit.experimental.categories.Category")) {
                    for (Class<?> category : (Class<?>[]) kind.getMethod("value").invoke(annotation)) {
                        addWithSupertypes(category, names);
                    }
                }
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("groups need JUnit 4.8 or later", e);
        }
        return names;
    }

    private static void addWithSupertypes(Class<?> category, Set<String> names) {
        if (category != null && names.add(category.getName())) {
            addWithSupertypes(category.getSuperclass(), names);
            for (Class<?> implemented : category.getInterfaces()) {
                addWithSupertypes(implemented, names);
            }
        }
    }

    /** Names joined by commas, OR, AND, NOT and brackets. A name may leave out its package. */
    private static final class Expression {
        private final Deque<String> words;
        private final Set<String> categories;

        Expression(String text, Set<String> categories) {
            String spaced = text.replace("||", ",").replace("&&", " AND ").replaceAll("([(),!])", " $1 ");
            this.words = new ArrayDeque<>(Arrays.asList(spaced.trim().split("\\s+")));
            this.categories = categories;
        }

        boolean any() {
            boolean holds = all();
            while (take(",") || take("OR")) {
                holds |= all();
            }
            return holds;
        }

        private boolean all() {
            boolean holds = one();
            while (take("AND")) {
                holds &= one();
            }
            return holds;
        }

        private boolean one() {
            if (take("!") || take("NOT")) {
                return !one();
            }
            if (take("(")) {
                return any() & take(")");
            }
            String name = words.isEmpty() ? null : words.pop().replaceAll("\\.class$", "");
            return name != null && categories.stream().anyMatch(category -> category.endsWith(name));
        }

        private boolean take(String word) {
            return word.equalsIgnoreCase(words.peek()) && words.pop() != null;
        }
    }
}
