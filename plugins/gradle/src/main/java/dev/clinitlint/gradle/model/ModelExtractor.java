package dev.clinitlint.gradle.model;

import dev.clinitlint.common.BuildModel;
import dev.clinitlint.common.BuildModel.Unresolved;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.gradle.api.Project;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.compile.JavaCompile;

/** Extracts the build model of a Gradle project, for the plugin and for {@code --resolve-dependencies}. */
final class ModelExtractor {
    private ModelExtractor() {}

    static Optional<SourceSet> findMainSourceSet(Project project) {
        return findSourceSet(project, SourceSet.MAIN_SOURCE_SET_NAME);
    }

    static BuildModel.Module extractModule(Project project) {
        Path directory = project.getProjectDir().toPath();
        SourceSet main = findMainSourceSet(project).orElse(null);
        if (main == null) {
            return BuildModel.Module.ofUnknown(directory, List.of());
        }
        var unresolved = new ArrayList<Unresolved>();
        var classPath = new RuntimeClassPath(project, main.getRuntimeClasspathConfigurationName(), unresolved);
        var compileTask = (JavaCompile) project.getTasks().getByName(main.getCompileJavaTaskName());
        var sourceDirectories = new ArrayList<>(main.getJava().getSrcDirs());
        sourceDirectories.add(compileTask
                .getOptions()
                .getGeneratedSourceOutputDirectory()
                .get()
                .getAsFile());
        return new BuildModel.Module(
                directory,
                classPath.getJars(),
                classPath.findModuleDirectories(),
                toPaths(sourceDirectories),
                findSourceSet(project, SourceSet.TEST_SOURCE_SET_NAME)
                        .map(test -> toPaths(test.getJava().getSrcDirs()))
                        .orElse(null),
                toPaths(main.getResources().getSrcDirs()),
                compileTask.getOptions().getEncoding(),
                null,
                ImageOptions.findNativeImages(project, unresolved),
                ImageOptions.findQuarkusProperties(project),
                classPath.resolveDeploymentArtifacts(),
                unresolved);
    }

    private static Optional<SourceSet> findSourceSet(Project project, String name) {
        return Optional.ofNullable(project.getExtensions().findByType(SourceSetContainer.class))
                .map(sourceSets -> sourceSets.findByName(name));
    }

    private static List<Path> toPaths(Collection<File> files) {
        return files.stream().map(File::toPath).toList();
    }
}
