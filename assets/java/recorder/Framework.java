package java.rtscope;

import java.util.Properties;

/** Runs one test class. Implementations are compiled against the subject's own JUnit. */
public interface Framework {
    /** Reports no case at all for a class that holds no tests. */
    void run(Class<?> testClass, Properties settings, Tally tally) throws Exception;
}
