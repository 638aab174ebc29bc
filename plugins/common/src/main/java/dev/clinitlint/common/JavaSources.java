package dev.clinitlint.common;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A build with no Java source passes the check, whereas the executable treats it as a usage error. */
public final class JavaSources {
    private JavaSources() {}

    public static boolean existBelow(Path directory) {
        if (!Files.isDirectory(directory)) {
            return false;
        }
        try (Stream<Path> files = Files.walk(directory, FileVisitOption.FOLLOW_LINKS)) {
            return files.anyMatch(file ->
                    file.toString().endsWith(".java") && !file.toString().endsWith("-info.java"));
        } catch (IOException | UncheckedIOException exception) {
            // The executable names the unreadable file.
            return true;
        }
    }
}
