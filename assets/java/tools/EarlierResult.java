import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import rtscope.compiling.ClassApi;
import rtscope.compiling.Impact;

/** The result of compiling a generated suite against an earlier revision, most of which may still hold. */
final class EarlierResult implements Serializable {
    private static final long serialVersionUID = 1;

    /** The project's classes as they were then. */
    private final HashMap<String, ClassApi> project;
    /** The lines of the result, by the files that they are about. */
    private final HashMap<String, List<String>> lines = new HashMap<>();

    EarlierResult(HashMap<String, ClassApi> project, Iterable<String> result) {
        this.project = project;
        for (String line : result) {
            lines.computeIfAbsent(line.split("\t")[1], file -> new ArrayList<>()).add(line);
        }
    }

    /**
     * Returns the lines that hold for the project as it is now, and deletes the classes of all other files. The only
     * helper of a generated test is its scaffolding.
     */
    List<String> keepWhatHolds(Map<String, ClassApi> now, Path root, Path classes) throws IOException {
        Impact impact = new Impact(project, now);
        Set<String> affected = new HashSet<>();
        for (Map.Entry<String, List<String>> file : lines.entrySet()) {
            List<ClassApi> compiled = new ArrayList<>();
            for (Path each : classFiles(file.getValue(), classes)) {
                compiled.add(new ClassApi(Files.readAllBytes(each)));
            }
            Path source = root.resolve(file.getKey());
            if (compiled.isEmpty() ? impact.reachesBroken(source) : impact.reaches(source, compiled)) {
                affected.add(file.getKey());
            }
        }
        List<String> holding = new ArrayList<>();
        for (Map.Entry<String, List<String>> file : lines.entrySet()) {
            if (affected.contains(file.getKey()) || affected.contains(scaffoldingOf(file.getKey()))) {
                for (Path each : classFiles(file.getValue(), classes)) {
                    Files.delete(each);
                }
            } else {
                holding.addAll(file.getValue());
            }
        }
        return holding;
    }

    private static String scaffoldingOf(String test) {
        return test.replaceFirst("_ESTest[^/]*$", "_ESTest_scaffolding.java");
    }

    private static List<Path> classFiles(List<String> lines, Path classes) {
        List<Path> files = new ArrayList<>();
        for (String line : lines) {
            if (line.startsWith("class\t")) {
                files.add(classes.resolve(line.split("\t")[2] + ".class"));
            }
        }
        return files;
    }
}
