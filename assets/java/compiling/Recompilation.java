package rtscope.compiling;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Gives the classes that compiling all sources would, but compiles only those that can differ from the last time.
 * The compiler reads the other sources for their declarations, so it never sees an old class file.
 */
public final class Recompilation {
    /** Compiles some sources into the output folder, and no others. */
    public interface Compiler {
        boolean compile(Collection<Path> sources);
    }

    /** One source file, and what it compiled to. */
    private static final class Compiled implements Serializable {
        private static final long serialVersionUID = 1;

        final String digest;
        final Map<ClassApi, byte[]> classes = new LinkedHashMap<>();

        Compiled(String digest) {
            this.digest = digest;
        }
    }

    /** What is kept of a compilation that succeeded. */
    private static final class State implements Serializable {
        private static final long serialVersionUID = 1;

        String options;
        Map<String, ClassApi> classPath;
        final Map<String, Compiled> sources = new HashMap<>();

        Map<String, ClassApi> visibleClasses() {
            Map<String, ClassApi> all = new HashMap<>(classPath);
            for (Compiled source : sources.values()) {
                source.classes.keySet().forEach(each -> all.put(each.name, each));
            }
            return all;
        }
    }

    private final Map<String, Path> sources;
    private final Map<String, String> digests = new HashMap<>();
    private final Path output;
    private final Path stateFile;
    private final State state = new State();

    /**
     * Prepares a compilation into an output folder that has no classes yet.
     *
     * @param sources all sources, by their paths below their roots
     * @param options all else that decides what the compiler does, such as its version and the jars
     */
    public Recompilation(Map<String, Path> sources, List<Path> classPath, String options, Path output, Path stateFile)
            throws IOException {
        this.sources = sources;
        this.output = output;
        this.stateFile = stateFile;
        state.options = options;
        state.classPath = Folders.classes(classPath);
        for (Map.Entry<String, Path> source : sources.entrySet()) {
            digests.put(source.getKey(), Digests.of(Files.readAllBytes(source.getValue())));
        }
    }

    /** Returns false, and leaves no class in the output folder, if all sources must be compiled after all. */
    public boolean compileWhatCanDiffer(Compiler compiler) throws IOException {
        State old = Folders.load(State.class, stateFile);
        if (old == null || !old.options.equals(state.options)) {
            return false;
        }
        Set<String> due = new TreeSet<>();
        for (String source : sources.keySet()) {
            Compiled before = old.sources.get(source);
            state.sources.put(source, before == null ? new Compiled("") : before);
            if (before == null || !before.digest.equals(digests.get(source))) {
                due.add(source);
            }
        }
        Set<String> done = new HashSet<>();
        do {
            if (!due.isEmpty() && !compileWithSupertypes(due, compiler)) {
                return false;
            }
            done.addAll(due);
            due = affected(new Impact(old.visibleClasses(), state.visibleClasses()), done);
        } while (!due.isEmpty());
        if (!writeClasses()) {
            return false;
        }
        // Without a compilation, the old state is as good as the new one.
        if (!done.isEmpty()) {
            Folders.save(state, stateFile);
        }
        return true;
    }

    /** Takes note of the classes that a compilation of all sources has written. */
    public void keepAll() throws IOException {
        if (readClasses(sources.keySet())) {
            Folders.save(state, stateFile);
        }
    }

    private Set<String> affected(Impact impact, Set<String> done) throws IOException {
        Set<String> affected = new TreeSet<>();
        for (String source : sources.keySet()) {
            if (!done.contains(source) && impact.reaches(sources.get(source), classesOf(source))) {
                affected.add(source);
            }
        }
        return affected;
    }

    /** Adds to the batch what must be compiled with it. Only compiling shows which supertypes it has now. */
    private boolean compileWithSupertypes(Set<String> batch, Compiler compiler) throws IOException {
        addCompanions(batch);
        do {
            Set<Path> files = new TreeSet<>();
            batch.forEach(source -> files.add(sources.get(source)));
            boolean isCompiled = compiler.compile(files) && readClasses(batch);
            for (Path file : Folders.files(output, ".class").values()) {
                Files.delete(file);
            }
            if (!isCompiled) {
                return false;
            }
        } while (addCompanions(batch));
        return true;
    }

    /**
     * Returns whether the batch has grown. A class gets other bridge methods unless its supertypes are compiled with
     * it, and the compiler cannot find an auxiliary class by itself.
     */
    private boolean addCompanions(Set<String> batch) {
        int size = batch.size();
        Map<String, String> sourceOf = new HashMap<>();
        for (String source : sources.keySet()) {
            for (ClassApi each : classesOf(source)) {
                sourceOf.put(each.name, source);
                if (each.isAuxiliary()) {
                    batch.add(source);
                }
            }
        }
        for (Deque<String> waiting = new ArrayDeque<>(batch); !waiting.isEmpty(); ) {
            for (ClassApi each : classesOf(waiting.pop())) {
                for (String supertype : each.supertypes) {
                    if (sourceOf.containsKey(supertype) && batch.add(sourceOf.get(supertype))) {
                        waiting.push(sourceOf.get(supertype));
                    }
                }
            }
        }
        return batch.size() > size;
    }

    private Set<ClassApi> classesOf(String source) {
        return state.sources.get(source).classes.keySet();
    }

    /** Returns false if a class in the output folder cannot be traced to one of these sources. */
    private boolean readClasses(Set<String> batch) throws IOException {
        batch.forEach(source -> state.sources.put(source, new Compiled(digests.get(source))));
        for (Path file : Folders.files(output, ".class").values()) {
            byte[] bytes = Files.readAllBytes(file);
            ClassApi found = new ClassApi(bytes);
            if (found.sourcePath() == null || !batch.contains(found.sourcePath())) {
                return false;
            }
            state.sources.get(found.sourcePath()).classes.put(found, bytes);
        }
        return true;
    }

    /** Returns false if two sources declare the same class, which the compiler should report. */
    private boolean writeClasses() throws IOException {
        Map<Path, byte[]> files = new HashMap<>();
        for (Compiled source : state.sources.values()) {
            for (Map.Entry<ClassApi, byte[]> each : source.classes.entrySet()) {
                if (files.put(output.resolve(each.getKey().name + ".class"), each.getValue()) != null) {
                    return false;
                }
            }
        }
        for (Map.Entry<Path, byte[]> file : files.entrySet()) {
            Files.createDirectories(file.getKey().getParent());
            Files.write(file.getKey(), file.getValue());
        }
        return true;
    }
}
