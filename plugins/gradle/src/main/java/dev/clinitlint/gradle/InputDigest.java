package dev.clinitlint.gradle;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * A digest of the size and modification time of every file that the analysis may read. Declared as an input file tree,
 * a project directory would overlap the outputs of unrelated tasks, which Gradle rejects.
 */
final class InputDigest {
    private static final Pattern IGNORED_DIRECTORY = Pattern.compile("\\.(?!mvn$).*|node_modules");
    private static final Pattern IGNORED_FILE = Pattern.compile(".*\\.(log|out|md|hprof|sarif)");

    private final Set<File> buildDirectories;
    private final Set<Path> visitedDirectories = new HashSet<>();
    private final Map<Path, String> fileStates = new TreeMap<>();

    InputDigest(Set<File> buildDirectories) {
        this.buildDirectories = buildDirectories;
    }

    void addTree(Path root) throws IOException {
        Files.walkFileTree(root, Set.of(FileVisitOption.FOLLOW_LINKS), Integer.MAX_VALUE, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                boolean isVisited =
                        (directory.equals(root) || !isIgnored(directory)) && visitedDirectories.add(directory);
                return isVisited ? FileVisitResult.CONTINUE : FileVisitResult.SKIP_SUBTREE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (!IGNORED_FILE.matcher(file.getFileName().toString()).matches()) {
                    fileStates.put(file, attributes.size() + " " + attributes.lastModifiedTime());
                }
                return FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException exception) {
                // Declared directories need not exist, and the executable reports unreadable files.
                return FileVisitResult.CONTINUE;
            }
        });
    }

    /** The build directories of buildSrc and of included builds are recognized by the .gradle directory beside them. */
    private boolean isIgnored(Path directory) {
        return buildDirectories.contains(directory.toFile())
                || IGNORED_DIRECTORY.matcher(directory.getFileName().toString()).matches()
                || directory.endsWith("build") && Files.isDirectory(directory.resolveSibling(".gradle"));
    }

    @Override
    public String toString() {
        return UUID.nameUUIDFromBytes(fileStates.toString().getBytes(UTF_8)).toString();
    }
}
