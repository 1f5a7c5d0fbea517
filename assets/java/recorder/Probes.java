package java.rtscope;

/**
 * One flag for each control-flow edge of the subject.
 *
 * <p>The package starts with {@code java} because every class loader, however unusual, hands such
 * names to the boot loader. Probes store into the array and call nothing, so they cannot overflow
 * a stack that the subject has filled.
 */
public final class Probes {
    public static final boolean[] HITS = new boolean[Agent.probeCount];

    private Probes() {}
}
