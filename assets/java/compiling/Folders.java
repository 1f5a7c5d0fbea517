package rtscope.compiling;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads folders of sources and classes, and keeps what a compilation found for the next one. */
public final class Folders {
    private Folders() {}

    /** The files with that ending, by their paths below the folder. A folder that does not exist has none. */
    public static Map<String, Path> files(Path folder, String ending) throws IOException {
        Map<String, Path> found = new TreeMap<>();
        if (Files.isDirectory(folder)) {
            try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
                all.filter(file -> file.toString().endsWith(ending) && Files.isRegularFile(file))
                        .forEach(file -> found.put(folder.relativize(file).toString().replace('\\', '/'), file));
            }
        }
        return found;
    }

    /** The classes in the folders of a class path, by their names. Of two with one name, the first counts. */
    public static HashMap<String, ClassApi> classes(List<Path> classPath) throws IOException {
        HashMap<String, ClassApi> all = new HashMap<>();
        for (Path entry : classPath) {
            for (Path file : files(entry, ".class").values()) {
                ClassApi found = new ClassApi(Files.readAllBytes(file));
                all.putIfAbsent(found.name, found);
            }
        }
        return all;
    }

    /** The file appears whole or not at all. */
    public static void save(Serializable value, Path file) throws IOException {
        Path draft = Files.createTempFile(Files.createDirectories(file.getParent()), "draft", "");
        try (ObjectOutputStream out = new ObjectOutputStream(new BufferedOutputStream(Files.newOutputStream(draft)))) {
            out.writeObject(value);
        }
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Null if nothing usable was saved. */
    public static <T> T load(Class<T> type, Path file) {
        try (ObjectInputStream in = new ObjectInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            return type.cast(in.readObject());
        } catch (IOException | ClassNotFoundException unusable) {
            return null;
        }
    }
}
