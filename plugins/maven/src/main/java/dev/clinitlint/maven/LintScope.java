package dev.clinitlint.maven;

import dev.clinitlint.common.BuildModel;
import dev.clinitlint.common.JavaSources;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import org.apache.maven.project.MavenProject;

/** Translates the linted and the skipped modules into paths and exclusions. */
final class LintScope {
    private final Path rootDirectory;
    private final List<Path> lintedDirectories;
    private final List<Path> skippedDirectories;

    LintScope(MavenProject project, Collection<MavenProject> linted, Collection<MavenProject> skipped) {
        Path root = project.getBasedir().toPath();
        for (MavenProject parent = project.getParent(); parent != null; parent = parent.getParent()) {
            if (parent.getBasedir() != null
                    && root.startsWith(parent.getBasedir().toPath())) {
                root = parent.getBasedir().toPath();
            }
        }
        rootDirectory = root;
        lintedDirectories = listDirectories(linted);
        skippedDirectories = listDirectories(skipped).stream()
                .filter(directory -> lintedDirectories.stream().noneMatch(other -> other.startsWith(directory)))
                .toList();
    }

    /** The directory of the outermost parent POM on disk, so that every module shares one baseline. */
    Path getRootDirectory() {
        return rootDirectory;
    }

    /** The linted directories that are not below another. */
    List<Path> getDirectories() {
        return lintedDirectories.stream()
                .filter(directory -> lintedDirectories.stream()
                        .noneMatch(other -> !directory.equals(other) && directory.startsWith(other)))
                .toList();
    }

    List<String> getExcludeArguments() {
        return skippedDirectories.stream()
                .map(directory -> rootDirectory.relativize(directory).toString().replace('\\', '/'))
                .map(path -> "--exclude=/" + path.replaceAll("[\\[\\]{}*?]", "\\\\$0") + "/")
                .toList();
    }

    boolean hasLintedSources(BuildModel.Module module) {
        return lintedDirectories.stream().anyMatch(module.directory()::startsWith)
                && skippedDirectories.stream().noneMatch(module.directory()::startsWith)
                && module.sourceDirectories().stream().anyMatch(JavaSources::existBelow);
    }

    private static List<Path> listDirectories(Collection<MavenProject> projects) {
        return projects.stream()
                .map(project -> project.getBasedir().toPath())
                .distinct()
                .sorted()
                .toList();
    }
}
