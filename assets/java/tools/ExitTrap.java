package rtscope;

/** Stands in for the calls by which the subject would end the JVM. */
public final class ExitTrap {
    private ExitTrap() {}

    public static void exit(int status) {
        throw new SecurityException("exit(" + status + ")");
    }

    public static void exit(Runtime runtime, int status) {
        exit(status);
    }
}
