package rtscope.maven;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Lets Surefire run its tests after all, for an audit, with the user's settings for tests applied. */
final class OwnRun {
    /** The file of those settings. It is null in an ordinary build. */
    private static final String SETTINGS = System.getenv("RTSCOPE_OWN_RUN");

    private OwnRun() {}

    static boolean isWanted() {
        return SETTINGS != null;
    }

    /** Returns the folder that gets the reports. */
    static File prepare(Parameters surefire) throws IOException, IllegalAccessException {
        Properties settings = new Properties();
        try (InputStream in = new FileInputStream(SETTINGS)) {
            settings.load(in);
        }
        File reports = Files.createTempDirectory(new File(SETTINGS).getParentFile().toPath(), "reports").toFile();
        surefire.set("reportsDirectory", reports);
        surefire.set("disableXmlReport", false);
        surefire.turnOn("testFailureIgnore");
        if (!lines(settings, "include").isEmpty()) {
            surefire.set("includes", lines(settings, "include"));
        }
        if (!lines(settings, "exclude").isEmpty()) {
            List<String> excludes = surefire.list("excludes");
            if (excludes.isEmpty()) {
                excludes.add("**/*$*");
            }
            excludes.addAll(lines(settings, "exclude"));
            surefire.set("excludes", excludes);
        }
        for (String argument : lines(settings, "arguments")) {
            surefire.set("argLine", surefire.text("argLine") + " '" + argument + "'");
        }
        addAll(settings, "property.", surefire, "systemPropertyVariables");
        addAll(settings, "variable.", surefire, "environmentVariables");
        return reports;
    }

    private static List<String> lines(Properties settings, String key) {
        List<String> lines = new ArrayList<>(Arrays.asList(settings.getProperty(key, "").split("\n")));
        lines.removeIf(String::isEmpty);
        return lines;
    }

    private static void addAll(Properties settings, String prefix, Parameters surefire, String parameter)
            throws IllegalAccessException {
        Map<String, String> all = surefire.map(parameter);
        for (String key : settings.stringPropertyNames()) {
            if (key.startsWith(prefix)) {
                all.put(key.substring(prefix.length()), settings.getProperty(key));
                surefire.set(parameter, all);
            }
        }
    }
}
