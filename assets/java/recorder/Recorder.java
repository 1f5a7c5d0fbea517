package java.rtscope;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Writes what the current test observes, one tab-separated line an event.
 *
 * <p>Each line goes straight to the file, so that a JVM that dies leaves all but its edges behind.
 */
final class Recorder {
    static ClassLoader systemLoader;

    /** Set while the recorder's own work would otherwise trigger hooks. */
    private static final ThreadLocal<Boolean> MUTED = new ThreadLocal<>();
    private static final Object LOCK = new Object();
    private static final Set<String> SEEN = new LinkedHashSet<>();

    /** What the JVM observed as it started. Every test depends on that, not only the first. */
    private static Set<String> startupEvents;
    private static boolean[] startupHits;

    private static FileOutputStream log;
    private static volatile boolean isShared;
    private static volatile String spoiled;

    private Recorder() {}

    /** Loads what hooks need before any hook can run in the middle of loading it. */
    static void prepare() throws ReflectiveOperationException {
        systemLoader = ClassLoader.getSystemClassLoader();
        Class.forName(Hooks.class.getName());
        Class.forName(FileHooks.class.getName());
        Class.forName(ClassHooks.class.getName());
        Class.forName(OptionHooks.class.getName());
        Class.forName(Callers.class.getName());
        Class.forName(FreshLoader.class.getName());
        Class.forName(Probes.class.getName());
        Class.forName(CallPaths.class.getName());
        Class.forName(Harness.class.getName());
        Class.forName(SingleMethod.class.getName());
        restore(mute());
        Callers.direct();
    }

    /** Returns what to pass to {@link #restore}. */
    static boolean mute() {
        boolean wasMuted = isMuted();
        MUTED.set(Boolean.TRUE);
        return wasMuted;
    }

    static void restore(boolean wasMuted) {
        MUTED.set(wasMuted);
    }

    static boolean isMuted() {
        return Boolean.TRUE.equals(MUTED.get());
    }

    /** Whether a test is running that others are to follow in this JVM. */
    static boolean isShared() {
        return isShared;
    }

    /** Notes that the test has changed the JVM in a way that cannot be undone. */
    static void spoil(String why) {
        if (isShared && spoiled == null) {
            spoiled = why;
        }
    }

    static String spoiled() {
        return spoiled;
    }

    static void begin(String file, boolean shared) throws IOException {
        boolean wasMuted = mute();
        FileOutputStream opened = new FileOutputStream(file);
        restore(wasMuted);
        CallPaths.begin();
        synchronized (LOCK) {
            if (startupEvents == null) {
                startupEvents = new LinkedHashSet<>(SEEN);
                startupHits = Probes.HITS.clone();
            }
            System.arraycopy(startupHits, 0, Probes.HITS, 0, startupHits.length);
            SEEN.clear();
            SEEN.addAll(startupEvents);
            log = opened;
            write(String.join("", startupEvents));
            isShared = shared;
        }
    }

    /** Writes the call paths, the edges crossed and how the test ended. Only the first call counts. */
    static void end(String... ending) {
        synchronized (LOCK) {
            if (log == null) {
                return;
            }
            boolean wasMuted = mute();
            StringBuilder hits = new StringBuilder(CallPaths.end()).append("hits");
            restore(wasMuted);
            for (int probe = 0; probe < Probes.HITS.length; probe++) {
                if (Probes.HITS[probe]) {
                    hits.append('\t').append(probe);
                }
            }
            write(hits.append('\n').append(line(ending)).toString());
            try {
                log.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            log = null;
        }
    }

    static boolean isNews(String... fields) {
        String line = line(fields);
        synchronized (LOCK) {
            return !SEEN.contains(line);
        }
    }

    /** Returns whether this is news for the current test. */
    static boolean record(String... fields) {
        CallPaths.observe(fields);
        String line = line(fields);
        synchronized (LOCK) {
            if (SEEN.contains(line)) {
                return false;
            }
            write(line);
            return SEEN.add(line);
        }
    }

    static String pathOf(URL location) {
        try {
            return new File(location.toURI()).getPath();
        } catch (URISyntaxException | IllegalArgumentException unescaped) {
            return location.getPath();
        }
    }

    static String line(String... fields) {
        String[] escaped = Arrays.copyOf(fields, fields.length);
        for (int i = 0; i < escaped.length; i++) {
            escaped[i] = escape(escaped[i]);
        }
        return String.join("\t", escaped).concat("\n");
    }

    /** Swaps the separators for the Unicode pictures of them. */
    private static String escape(String field) {
        return field.replace('\t', '\u2409').replace('\n', '\u240A');
    }

    private static void write(String text) {
        if (log == null) {
            return;
        }
        try {
            log.write(text.getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            // A record with a gap would miss tests. Without its ending it is known to be cut short.
            log = null;
            Runtime.getRuntime().halt(Runner.CANNOT_RECORD);
        }
    }
}
