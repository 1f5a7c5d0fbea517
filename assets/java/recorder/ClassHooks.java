package java.rtscope;

/** Called on entry to the JDK's methods for reflection and stack traces, with two of their arguments. */
public final class ClassHooks {
    /** The parts of the JDK that put the name of a class into text for their caller. */
    private static final String[] NAMING = {
        "java.lang.Object", "java.lang.Throwable", "java.io.ObjectStreamClass", "java.lang.StackFrameInfo",
        "java.lang.ClassFrameInfo",
    };

    private ClassHooks() {}

    public static void declaredMembers(Object type, Object unused) {
        reflect((Class<?>) type, null, false);
    }

    public static void members(Object type, Object unused) {
        reflect((Class<?>) type, null, true);
    }

    public static void declaredMember(Object type, Object name) {
        reflect((Class<?>) type, (String) name, false);
    }

    public static void member(Object type, Object name) {
        reflect((Class<?>) type, (String) name, true);
    }

    public static void memberOfObject(Object receiver, Object name) {
        reflect(receiver == null ? null : receiver.getClass(), (String) name, true);
    }

    public static void constructor(Object type, Object unused) {
        reflect((Class<?>) type, "<init>", false);
    }

    /** The method that holds a class is found among those of the class around it. */
    public static void enclosingMember(Object type, Object unused) {
        if (Agent.isSubject((Class<?>) type)) {
            reflect(((Class<?>) type).getEnclosingClass(), null, false);
        }
    }

    private static void reflect(Class<?> type, String member, boolean inherited) {
        if (type == null || type.getClassLoader() == null) {
            return;
        }
        if (Agent.isSubject(type)) {
            if (member == null && SingleMethod.isJUnitScanning()) {
                SingleMethod.recordScan(type);
            } else if (member == null) {
                Recorder.record("members", nameOf(type));
            } else {
                Recorder.record("member", nameOf(type), member);
            }
        }
        if (inherited) {
            reflect(type.getSuperclass(), member, true);
            for (Class<?> implemented : type.getInterfaces()) {
                reflect(implemented, member, true);
            }
        }
    }

    /** The class is initialised or looked at, and so is more than loaded. */
    public static void use(Object type, Object unused) {
        if (type != null && Agent.isSubject((Class<?>) type)) {
            Recorder.record("used", nameOf((Class<?>) type));
        }
    }

    public static void useByName(Object name, Object unused) {
        if (name != null && Agent.isSubject((String) name)) {
            Recorder.record("used", (String) name);
        }
    }

    /** Asks for the name without being taken for the test. */
    static String nameOf(Class<?> type) {
        boolean wasMuted = Recorder.mute();
        try {
            return type.getName();
        } finally {
            Recorder.restore(wasMuted);
        }
    }

    /** The name of an anonymous class holds a number that other edits change. */
    public static void name(Object type, Object unused) {
        if (((Class<?>) type).getClassLoader() == null || Recorder.isMuted()) {
            return;
        }
        String name = nameOf((Class<?>) type);
        if (Agent.isNumbered(name) && Recorder.isNews("debug", name, "")) {
            String caller = Callers.direct();
            if ((!Callers.isJdk(caller) || Callers.isIn(caller, NAMING)) && !Callers.isReporter()) {
                Recorder.record("debug", name, "");
            }
        }
    }

    public static void shownName(Object type, Object unused) {
        if (((Class<?>) type).getClassLoader() != null) {
            numberedName(nameOf((Class<?>) type));
        }
    }

    private static void numberedName(String name) {
        if (Agent.isNumbered(name)) {
            debugData(name, "");
        }
    }

    private static void debugData(String type, String method) {
        if (Agent.isSubject(type) && !Recorder.isMuted() && Recorder.isNews("debug", type, method)
                && !Callers.isReporter()) {
            Recorder.record("debug", type, method);
        }
    }

    /** The names of a frame's class and method. They are asked for without being taken for the test. */
    private static String[] namesIn(Object element) {
        boolean wasMuted = Recorder.mute();
        try {
            StackTraceElement frame = (StackTraceElement) element;
            return new String[] {frame.getClassName(), frame.getMethodName()};
        } finally {
            Recorder.restore(wasMuted);
        }
    }

    /** The line of a frame is asked for. */
    public static void frame(Object element, Object unused) {
        if (element instanceof StackTraceElement && !Recorder.isMuted()) {
            String[] names = namesIn(element);
            debugData(names[0], names[1]);
        }
    }

    public static void frames(Object element, Object other) {
        frame(element, null);
        frame(other, null);
    }

    public static void wholeStack(Object exception, Object unused) {
        for (StackTraceElement element : ((Throwable) exception).getStackTrace()) {
            frame(element, null);
        }
    }

    public static void classOfFrame(Object element, Object unused) {
        if (!Recorder.isMuted()) {
            numberedName(namesIn(element)[0]);
        }
    }

    /** The name of a lambda's method holds a number too. */
    public static void methodOfFrame(Object element, Object unused) {
        if (!Recorder.isMuted() && namesIn(element)[1].contains("lambda")) {
            frame(element, null);
        }
    }

    /** The same for a frame of a {@code StackWalker}, which Java 8 does not have. */
    public static void walkedFrame(Object walked, Object unused) throws ReflectiveOperationException {
        if (Recorder.isMuted()) {
            return;
        }
        Object element;
        Recorder.mute();
        try {
            element = Class.forName("java.lang.StackWalker$StackFrame").getMethod("toStackTraceElement").invoke(walked);
        } finally {
            Recorder.restore(false);
        }
        methodOfFrame(element, null);
    }

    /** The JVM puts the names of classes into the messages of some exceptions. */
    public static void message(Object exception, Object unused) {
        boolean namesClasses = exception instanceof ClassCastException || exception instanceof ArrayStoreException;
        if (!namesClasses || Recorder.isMuted()) {
            return;
        }
        String message;
        Recorder.mute();
        try {
            message = String.valueOf(((Throwable) exception).getMessage());
        } finally {
            Recorder.restore(false);
        }
        for (String word : message.split(" ")) {
            numberedName(word);
        }
    }

    /** The JVM puts the name of a local variable into this exception's message. */
    public static void nullPointerMessage(Object exception, Object unused) {
        if (exception.getClass() == NullPointerException.class) {
            StackTraceElement[] stack = ((Throwable) exception).getStackTrace();
            if (stack.length > 0) {
                frame(stack[0], null);
            }
        }
    }

    /** A package takes its title and its version from the manifest of its jar. */
    public static void manifest(Object unused, Object alsoUnused) {
        if (Recorder.isNews("manifest") && !Callers.isReporter()) {
            Recorder.record("manifest");
        }
    }
}
