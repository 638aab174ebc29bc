package dev.clinitlint.gradle.model;

import dev.clinitlint.common.BuildModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.gradle.api.DefaultTask;
import org.gradle.api.Project;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.work.DisableCachingByDefault;

/** Writes the build model of one project. Gradle lets a task resolve only the dependencies of its own project. */
@DisableCachingByDefault(because = "The model contains absolute paths")
public abstract class ModelTask extends DefaultTask {
    @Input
    public abstract Property<String> getModelJson();

    /** Carries the dependency on the source generators. The model does not, so that it survives their failure. */
    @Internal
    public abstract ConfigurableFileCollection getSourceDirectories();

    @OutputFile
    public abstract RegularFileProperty getOutputFile();

    public static TaskProvider<ModelTask> register(Project project, String name) {
        return project.getTasks().register(name, ModelTask.class, task -> {
            task.setDescription("Writes the class path, source directories and image options for clinit-lint.");
            task.getOutputFile()
                    .convention(project.getLayout().getBuildDirectory().file("clinit-lint/model.json"));
            task.getSourceDirectories()
                    .from(project.provider(() -> ModelExtractor.findMainSourceSet(project).stream()
                            .map(SourceSet::getJava)
                            .map(java -> java.getSourceDirectories())
                            .toList()));
            task.mustRunAfter(task.getSourceDirectories());
            task.getModelJson()
                    .value(project.provider(
                            () -> new BuildModel(List.of(ModelExtractor.extractModule(project))).toJson()))
                    .finalizeValueOnRead();
        });
    }

    @TaskAction
    public void writeModel() throws IOException {
        Path file = getOutputFile().get().getAsFile().toPath();
        Files.writeString(file, getModelJson().get());
    }
}
