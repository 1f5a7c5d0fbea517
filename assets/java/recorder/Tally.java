package java.rtscope;

/** How the cases of one test class ended. Cases may run in parallel. */
public final class Tally {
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
