package java.rtscope;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.spi.FileSystemProvider;
import java.text.DateFormat;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.logging.Logger;

/**
 * Runs the test classes named on standard input, and says on standard output when each is done.
 *
 * <p>A request is a class, then perhaps a space and a mode, and then perhaps a tab and one of its
 * methods. In the mode {@code list} it has classes with commas between them, and runs none. In the
 * mode {@code mutant}, a file beside the record holds the mutant.
 *
 * <p>Arguments: a file of settings, a file for the record, and {@code shared} or {@code alone}.
 */
public final class Runner {
    static final int CANNOT_RECORD = 117;

    /** Old loaders are not always collected, so a JVM is retired before they fill its memory. */
    private static final int MAX_DEFINED_CLASSES = 60_000;

    private static final OutputStream REPLIES = new FileOutputStream(FileDescriptor.out);
    private static final BlockingQueue<String> REQUESTS = new LinkedBlockingQueue<>();

    private Runner() {}

    public static void main(String[] arguments) throws Exception {
        Properties settings = settings(arguments[0]);
        Harness.share(settings.getProperty("shared"));
        OptionHooks.prepare(settings);
        FileHooks.tree = settings.getProperty("tree");
        boolean shared = arguments[2].equals("shared");
        listen();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(discarding());
        System.setErr(discarding());
        URL[] classPath = classPath();
        if (shared) {
            initialisePlatform();
        }
        Globals globals = shared ? new Globals() : null;
        CallPaths.watch(settings);
        reply("ready");
        while (true) {
            String[] line = REQUESTS.take().split("\t");
            String[] request = line[0].split(" ");
            String test = request[0];
            String mode = request.length > 1 ? request[1] : "";
            String method = line.length > 1 && !mode.equals("class") ? line[1] : null;
            EvoSuite.isBare = mode.equals("bare");
            boolean isMutated = mode.equals("mutant");
            Mutant.use(isMutated ? arguments[1] + ".mutant" : null);
            int reruns = isMutated || mode.equals("once") ? 0 : Integer.parseInt(settings.getProperty("reruns", "0"));
            Recorder.begin(arguments[1], shared);
            if (mode.equals("list")) {
                ClassLoader loader = ClassLoader.getSystemClassLoader();
                SingleMethod.list(test.split(","), frameworks(loader, settings), loader);
                Recorder.end("listed");
                break;
            }
            if (!shared) {
                run(test, method, ClassLoader.getSystemClassLoader(), settings, reruns);
                break;
            }
            try (FreshLoader loader = new FreshLoader(classPath)) {
                EvoSuite.testLoader = loader;
                run(test, method, loader, settings, reruns);
                if (Recorder.spoiled() == null) {
                    globals.restore();
                }
            } catch (SecurityException forbidden) {
                Recorder.spoil("a security manager is in the way");
            }
            if (Recorder.spoiled() != null || Agent.definedClasses > MAX_DEFINED_CLASSES) {
                break;
            }
            reply("done");
        }
        reply("retired " + Recorder.spoiled());
        System.exit(0);
    }

    private static void run(String test, String method, ClassLoader loader, Properties settings, int reruns) {
        Tally tally = new Tally();
        long start = System.nanoTime();
        try {
            Thread.currentThread().setContextClassLoader(loader);
            List<Framework> frameworks = frameworks(loader, settings);
            Class<?> testClass = Class.forName(test, false, loader);
            SingleMethod.begin(testClass, method);
            do {
                tally = new Tally();
                for (Framework framework : frameworks) {
                    framework.run(testClass, method, settings, tally);
                }
            } while (tally.hasFailure() && reruns-- > 0);
        } catch (Throwable problem) {
            tally.blame(test);
            tally.failed(test, problem);
        }
        Recorder.end(tally.ending((System.nanoTime() - start) / 1_000_000));
    }

    /** Each of them runs what it takes for a test, as each of a build's providers does. */
    private static List<Framework> frameworks(ClassLoader loader, Properties settings)
            throws ReflectiveOperationException {
        List<Framework> frameworks = new ArrayList<>();
        for (String adapter : settings.getProperty("adapters").split(",")) {
            frameworks.add((Framework) loader.loadClass(adapter).getConstructor().newInstance());
        }
        return frameworks;
    }

    private static Properties settings(String file) throws IOException {
        Properties settings = new Properties();
        try (FileInputStream in = new FileInputStream(file)) {
            settings.load(in);
        }
        for (String key : settings.stringPropertyNames()) {
            if (key.startsWith("system.")) {
                System.setProperty(key.substring("system.".length()), settings.getProperty(key));
            }
        }
        return settings;
    }

    private static URL[] classPath() throws IOException {
        List<URL> urls = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!Harness.holds(entry)) {
                urls.add(new File(entry).toURI().toURL());
            }
        }
        return urls.toArray(new URL[0]);
    }

    /**
     * The JDK looks for providers of these once. Done now, every test is known to depend on that,
     * and none spoils the JVM by being the first to ask.
     */
    private static void initialisePlatform() {
        Logger.getGlobal().getLevel();
        Charset.isSupported("rtscope");
        FileSystemProvider.installedProviders();
        ZoneId.systemDefault().getRules();
        DateFormat.getDateTimeInstance().format(new Date(0));
        String.format("%,.1f", 0.0);
        if (System.getProperty("java.specification.version").equals("1.8")) {
            // These two ask for the other providers of locale data, which the default locale may not have needed.
            Locale.getAvailableLocales();
            Calendar.getInstance().getDisplayName(Calendar.MONTH, Calendar.LONG_STANDALONE, Locale.US);
            Globals.canEmptyRegistries = System.getProperty("jdbc.drivers") == null && Registries.prepare();
        }
    }

    /** The end of the input means that time is up, or that rtscope is gone. */
    private static void listen() {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Thread listener = new Thread("rtscope") {
            @Override
            public void run() {
                try {
                    for (String line = input.readLine(); line != null; line = input.readLine()) {
                        REQUESTS.add(line);
                    }
                } catch (IOException closed) {
                    // The same as the end of the input.
                }
                Recorder.end("stopped");
                System.exit(0);
            }
        };
        listener.setDaemon(true);
        listener.start();
    }

    private static PrintStream discarding() {
        return new PrintStream(new OutputStream() {
            @Override
            public void write(int b) {}

            @Override
            public void write(byte[] bytes, int offset, int length) {}
        });
    }

    private static void reply(String word) throws IOException {
        REPLIES.write(("\n#rtscope " + word + "\n").getBytes(StandardCharsets.UTF_8));
    }
}
