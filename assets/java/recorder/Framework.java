package java.rtscope;

import java.util.Map;
import java.util.Properties;

/** Runs one test class. Implementations are compiled against the subject's own JUnit. */
public interface Framework {
    /**
     * Runs the class, or only the {@code method} of it if that is not null. Reports no case at all if
     * there is no such test, or if the build's filters leave it out.
     */
    void run(Class<?> testClass, String method, Properties settings, Tally tally) throws Exception;

    /**
     * The test methods that a run of the class includes, named {@code Class#method}, each with the
     * class that it is called on. The map is empty if they cannot be run apart. No test is run.
     */
    Map<String, Class<?>> methods(Class<?> testClass) throws Exception;
}
