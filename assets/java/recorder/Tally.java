package java.rtscope;

/** How the cases of one test class ended. Cases may run in parallel. */
public final class Tally {
    private static final int MAX_CAUSES = 10;

    private int total;
    private int failed;
    private int skipped;
    private String firstFailure = "";

    public synchronized void passed() {
        total++;
    }

    public synchronized void skipped() {
        total++;
        skipped++;
    }

    public synchronized void failed(String testCase, Throwable cause) {
        total++;
        if (failed++ == 0) {
            firstFailure = testCase + ": " + describe(cause);
        }
        if (isTimeout(cause)) {
            Recorder.record("out-of-time");
        }
    }

    /** JUnit, TestNG, the JDK and the libraries that wait for a condition all name their exceptions so. */
    private static boolean isTimeout(Throwable failure) {
        Throwable cause = failure;
        // Causes can form a circle.
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
            if (ClassHooks.nameOf(cause.getClass()).matches(".*(Timeout|TimedOut)Exception")) {
                return true;
            }
            cause = cause.getCause();
        }
        return false;
    }

    /** Says which method has failed. A name that is no method's stands for the whole class. */
    public void blame(String method) {
        Recorder.record("failed", method);
    }

    private static String describe(Throwable cause) {
        try {
            return String.valueOf(cause);
        } catch (RuntimeException brokenMessage) {
            return cause.getClass().getName();
        }
    }

    synchronized boolean hasFailure() {
        return failed > 0;
    }

    synchronized String[] ending(long millis) {
        return new String[] {"finished", "" + millis, "" + total, "" + failed, "" + skipped, firstFailure};
    }
}
