import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import rtscope.compiling.ClassApi;
import rtscope.compiling.Folders;

/**
 * Compiles a batch of files, again and again without those that have errors, until the rest is clean.
 *
 * <p>Arguments: the root of the sources, a list of files, the folder for classes, a file for the
 * result, the class path, the number of threads, and perhaps a file for an {@link EarlierResult}. With that, the
 * folder has the earlier classes, and only the files are compiled whose result can differ.
 */
public final class CompileTests extends ForwardingJavaFileManager<StandardJavaFileManager> {
    /** Large enough to repay the compiler's start, small enough for its memory. */
    private static final int BATCH = 500;

    private static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();

    private final Path root;
    private final List<String> options;
    /** Lines of the result, by file and by class. */
    private final Map<String, String> errors = new HashMap<>();
    private final Map<String, String> classes = new HashMap<>();

    private CompileTests(String[] arguments) {
        super(COMPILER.getStandardFileManager(null, Locale.ENGLISH, StandardCharsets.UTF_8));
        root = Paths.get(arguments[0]).normalize();
        // Without debug data a class's bytes change only with its meaning. The last two options, for
        // Java 8 and for later ones, have the compiler look at every file although one has an error.
        options = Arrays.asList("-d", arguments[2], "-cp", arguments[4], "-sourcepath", arguments[0],
                "-Xprefer:source", "-g:none", "-proc:none", "-nowarn", "-Xmaxerrs", "1000000",
                "-XDshouldStopPolicyIfError=FLOW", "-XDshould-stop.ifError=FLOW");
    }

    public static void main(String[] arguments) throws Exception {
        List<String> files = Files.readAllLines(Paths.get(arguments[1]));
        Set<String> result = new LinkedHashSet<>();
        if (arguments.length == 6) {
            compileAll(files, arguments, result);
        } else {
            Path kept = Paths.get(arguments[6]);
            HashMap<String, ClassApi> project = Folders.classes(
                    Arrays.stream(arguments[4].split(File.pathSeparator)).map(Paths::get).collect(Collectors.toList()));
            EarlierResult earlier = Folders.load(EarlierResult.class, kept);
            if (earlier != null) {
                result.addAll(earlier.keepWhatHolds(project, Paths.get(arguments[0]), Paths.get(arguments[2])));
            }
            files.removeAll(result.stream().map(line -> line.split("\t")[1]).collect(Collectors.toSet()));
            compileAll(files, arguments, result);
            Folders.save(new EarlierResult(project, result), kept);
        }
        Files.write(Paths.get(arguments[3]), result);
    }

    /** Adds a line to the result for each error and each class. */
    private static void compileAll(List<String> files, String[] arguments, Set<String> result) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(Integer.parseInt(arguments[5]));
        try {
            List<Future<List<String>>> batches = new ArrayList<>();
            for (int start = 0; start < files.size(); start += BATCH) {
                List<String> batch = files.subList(start, Math.min(start + BATCH, files.size()));
                batches.add(threads.submit(() -> compileBatch(batch, arguments)));
            }
            for (Future<List<String>> batch : batches) {
                result.addAll(batch.get());
            }
        } finally {
            threads.shutdownNow();
        }
    }

    private static List<String> compileBatch(List<String> files, String[] arguments) throws IOException {
        try (CompileTests batch = new CompileTests(arguments)) {
            batch.compile(files);
            List<String> result = new ArrayList<>(batch.errors.values());
            result.addAll(batch.classes.values());
            return result;
        }
    }

    private void compile(List<String> batch) {
        List<String> files = new ArrayList<>(batch);
        files.removeAll(errors.keySet());
        int known = errors.size();
        if (files.isEmpty() || attempt(files)) {
            return;
        }
        if (errors.size() > known) {
            compile(files);
        } else if (files.size() == 1) {
            note(files.get(0), "compiler.crashed", 0, "the compiler failed without naming an error");
        } else {
            compile(files.subList(0, files.size() / 2));
            compile(files.subList(files.size() / 2, files.size()));
        }
    }

    private boolean attempt(List<String> files) {
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        String[] paths = files.stream().map(file -> root.resolve(file).toString()).toArray(String[]::new);
        Map<String, String> before = new HashMap<>(classes);
        try {
            if (COMPILER.getTask(new StringWriter(), this, diagnostics, options, null,
                    fileManager.getJavaFileObjects(paths)).call()) {
                return true;
            }
        } catch (UncheckedIOException disk) {
            throw disk;
        } catch (RuntimeException crash) {
            // Halving the batch finds the file that is to blame.
        }
        classes.keySet().retainAll(before.keySet());
        for (Diagnostic<? extends JavaFileObject> problem : diagnostics.getDiagnostics()) {
            if (problem.getCode().equals("compiler.err.class.cant.write")) {
                throw new IllegalStateException(problem.getMessage(Locale.ENGLISH));
            }
            if (problem.getKind() == Diagnostic.Kind.ERROR && problem.getSource() != null) {
                note(nameOf(problem.getSource()), problem.getCode(), problem.getLineNumber(),
                        problem.getMessage(Locale.ENGLISH));
            }
        }
        return false;
    }

    private void note(String file, String code, long line, String message) {
        errors.putIfAbsent(file, String.join("\t", "error", file, code, "" + line, message.replaceAll("\\s+", " ")));
    }

    private String nameOf(FileObject file) {
        return file.toUri().getScheme().equals("file")
                ? root.relativize(Paths.get(file.toUri())).toString().replace('\\', '/')
                : file.getName();
    }

    /** With a broken helper out of sight, the files that need it get an error of their own. */
    @Override
    public Iterable<JavaFileObject> list(Location location, String name, Set<JavaFileObject.Kind> kinds, boolean deep)
            throws IOException {
        List<JavaFileObject> files = new ArrayList<>();
        super.list(location, name, kinds, deep).forEach(files::add);
        if (location == StandardLocation.SOURCE_PATH && !errors.isEmpty()) {
            files.removeIf(file -> errors.containsKey(nameOf(file)));
        }
        return files;
    }

    @Override
    public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind, FileObject source)
            throws IOException {
        classes.put(name, String.join("\t", "class", nameOf(source), name.replace('.', '/')));
        return super.getJavaFileForOutput(location, name, kind, source);
    }
}
