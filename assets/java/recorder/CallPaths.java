package java.rtscope;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/**
 * Notes which test methods reach what the revision changed, and keeps one stack for each change.
 *
 * <p>Only the changed methods call this class. It runs in the midst of the subject, whose stack may
 * be nearly full, so it writes nothing until the test ends and never mutes the recorder.
 */
public final class CallPaths {
    /**
     * A stack from set-up code or another thread is kept until one from a test method comes. The
     * search for that takes at most so many stacks for a change, in one test method and in all.
     */
    private static final int MAX_STACKS_IN_CASE = 50;
    private static final int MAX_STACKS = 200;

    // How well a stack shows the way from a test. A higher rank replaces a lower one.
    private static final int OUTSIDE_CASES = 1;
    private static final int DURING_CASE = 2;
    private static final int FROM_TEST_METHOD = 3;

    private static final Object LOCK = new Object();
    /** The case that was started on this thread. */
    private static final ThreadLocal<Case> OWN_CASE = new ThreadLocal<>();
    /** By the event that names the change. */
    private static final Map<List<String>, Arrival> ARRIVALS = new LinkedHashMap<>();

    private static boolean isWatching;
    private static int methodCount;
    /** Parts of the names of the changed files, resources, libraries, properties and programs. */
    private static String[] names = {};

    private static Thread runnerThread;
    private static Case noCase = new Case(null, null, null);
    /** Any thread's work counts for this case, unless cases run in parallel. */
    private static Case runningCase = noCase;
    private static boolean isParallel;

    /** One run of a test method, with its own set-up and tear-down. */
    private static final class Case {
        final String className;
        /** Null outside all cases, and where the framework gives no method's name. */
        final String method;
        /** The case that holds this one, as a parameterised method holds its instances. */
        final Case outer;
        /** For each changed method, how many more of its calls are worth a look. */
        final int[] looksLeft = new int[methodCount];

        Case(String className, String method, Case outer) {
            this.className = className;
            this.method = method;
            this.outer = outer;
            Arrays.fill(looksLeft, MAX_STACKS_IN_CASE);
        }
    }

    /** All that is known of how the test reached one change. */
    private static final class Arrival {
        /** The class and the name of each test method. */
        final Set<List<String>> cases = new LinkedHashSet<>();
        int stacksTaken;
        int rank;
        /** The innermost frame comes first. */
        StackTraceElement[] stack = {};
        /** Null if the stack is on the test's own thread. */
        String thread;
    }

    private CallPaths() {}

    static void watch(Properties settings) {
        methodCount = Integer.parseInt(settings.getProperty("watched.methods", "0"));
        String list = settings.getProperty("watched.names");
        names = list == null ? new String[0] : list.split("\n", -1);
        runnerThread = Thread.currentThread();
        isWatching = methodCount > 0 || names.length > 0;
        if (isWatching) {
            // The classes that this needs must not be initialised on a full stack.
            boolean wasMuted = Recorder.mute();
            runnerThread.getStackTrace();
            arrive(new Case("", "", null), "method", "");
            end();
            Recorder.restore(wasMuted);
        }
    }

    /** Forgets the last test. */
    static void begin() {
        synchronized (LOCK) {
            ARRIVALS.clear();
            OWN_CASE.remove();
            noCase = new Case(null, null, null);
            runningCase = noCase;
            isParallel = false;
        }
    }

    /** The adapters call this as a test method starts. The name may go on with its parameters. */
    public static void startCase(String className, String name) {
        if (!isWatching) {
            return;
        }
        synchronized (LOCK) {
            Case outer = OWN_CASE.get();
            isParallel |= runningCase != noCase && runningCase != outer;
            runningCase = new Case(className, methodOf(name), outer);
            OWN_CASE.set(runningCase);
        }
    }

    public static void finishCase() {
        if (!isWatching) {
            return;
        }
        synchronized (LOCK) {
            Case finished = OWN_CASE.get();
            Case outer = finished == null ? null : finished.outer;
            OWN_CASE.set(outer);
            runningCase = outer == null ? noCase : outer;
        }
    }

    /** Parameters may be secret, and a name that a runner has made up may hold a path. */
    private static String methodOf(String name) {
        int end = 0;
        while (name != null && end < name.length() && "[(".indexOf(name.charAt(end)) < 0) {
            char letter = name.charAt(end++);
            if (!Character.isJavaIdentifierPart(letter) && letter != ' ' && letter != '-') {
                return null;
            }
        }
        return end == 0 ? null : name.substring(0, end).trim();
    }

    /** Each changed method starts with a call of this. */
    public static void enter(int method) {
        Case current = currentCase();
        if (method < current.looksLeft.length && current.looksLeft[method] > 0) {
            try {
                boolean wantsMore = arrive(current, "method", Integer.toString(method));
                current.looksLeft[method] = wantsMore ? current.looksLeft[method] - 1 : 0;
            } catch (VirtualMachineError noRoom) {
                // The subject must go on as it would have.
                current.looksLeft[method]--;
            }
        }
    }

    /** Is told each event of the recorder. The fields after the first name what was used. */
    static void observe(String... event) {
        if (names.length == 0) {
            return;
        }
        try {
            if (isWatched(event)) {
                arrive(currentCase(), event);
            }
        } catch (VirtualMachineError noRoom) {
            // The subject must go on as it would have.
        }
    }

    private static boolean isWatched(String[] event) {
        for (int index = 1; index < event.length && event[index] != null; index++) {
            String used = event[0].equals("missing") ? event[index].concat(".class") : event[index];
            for (String name : names) {
                if (used.contains(name)) {
                    return true;
                }
            }
        }
        return false;
    }

    private static Case currentCase() {
        Case current = isParallel ? OWN_CASE.get() : runningCase;
        return current == null ? noCase : current;
    }

    /** Returns whether a later arrival within the same case could give a better stack. */
    private static boolean arrive(Case current, String... event) {
        synchronized (LOCK) {
            Arrival arrival = ARRIVALS.get(Arrays.asList(event));
            if (arrival == null) {
                arrival = new Arrival();
                ARRIVALS.put(Arrays.asList(event), arrival);
            }
            if (current.method != null) {
                arrival.cases.add(Arrays.asList(current.className, current.method));
            }
            int bestRank = current.method == null ? OUTSIDE_CASES : FROM_TEST_METHOD;
            if (arrival.rank >= bestRank || arrival.stacksTaken >= MAX_STACKS) {
                return false;
            }
            arrival.stacksTaken++;
            takeStack(arrival, current);
            return arrival.rank < bestRank;
        }
    }

    private static void takeStack(Arrival arrival, Case current) {
        StackTraceElement[] stack = new Throwable().getStackTrace();
        int start = indexOfTestMethod(stack, current.method);
        int rank = start >= 0 ? FROM_TEST_METHOD : current.method != null ? DURING_CASE : OUTSIDE_CASES;
        if (rank > arrival.rank) {
            Thread thread = Thread.currentThread();
            boolean isOwnThread = start >= 0 || thread == runnerThread || OWN_CASE.get() != null;
            String threadName = isOwnThread ? null : thread.getName();
            arrival.stack = start >= 0 ? Arrays.copyOf(stack, start + 1) : stack;
            arrival.thread = threadName;
            arrival.rank = rank;
        }
    }

    /** A framework calls a test method by reflection, which tells it from a namesake in the subject. */
    private static int indexOfTestMethod(StackTraceElement[] stack, String method) {
        for (int index = stack.length - 2; index >= 0; index--) {
            String caller = stack[index + 1].getClassName();
            boolean isByReflection = caller.startsWith("sun.reflect.") || caller.startsWith("jdk.internal.reflect.");
            if (isByReflection && stack[index].getMethodName().equals(method)) {
                return index;
            }
        }
        return -1;
    }

    /** The lines for the test's record. Frames go from the outermost to the innermost. */
    static String end() {
        List<String> lines = new ArrayList<>();
        synchronized (LOCK) {
            for (Map.Entry<List<String>, Arrival> entry : ARRIVALS.entrySet()) {
                Arrival arrival = entry.getValue();
                lines.add("path-to\t".concat(Recorder.line(entry.getKey().toArray(new String[0]))));
                for (List<String> testMethod : arrival.cases) {
                    lines.add(Recorder.line("path-case", testMethod.get(0), testMethod.get(1)));
                }
                if (arrival.thread != null) {
                    lines.add(Recorder.line("path-thread", arrival.thread));
                }
                for (int index = arrival.stack.length - 1; index >= 0; index--) {
                    StackTraceElement frame = arrival.stack[index];
                    String file = frame.getFileName() == null ? "" : frame.getFileName();
                    String line = Integer.toString(frame.getLineNumber());
                    lines.add(Recorder.line("path-frame", frame.getClassName(), frame.getMethodName(), file, line));
                }
            }
        }
        return String.join("", lines);
    }
}
