package dev.clinitlint.gradle;

import dev.clinitlint.common.Executable;
import dev.clinitlint.common.LintOptions;
import dev.clinitlint.common.LintOptions.Goal;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFile;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.OutputFile;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.VerificationException;
import org.gradle.api.tasks.options.Option;
import org.gradle.work.DisableCachingByDefault;

/** Runs the executable on the build model. {@link ClinitLintExtension} documents the settings. */
@DisableCachingByDefault(because = "The inputs contain absolute paths and modification times")
public abstract class LintTask extends DefaultTask {
    @SuppressWarnings("this-escape") // Gradle's idiom for up-to-date conditions.
    public LintTask() {
        // A git revision can move while every input stays the same.
        getOutputs().upToDateWhen(task -> ((LintTask) task).isRepeatable());
    }

    @Input
    public abstract Property<Goal> getGoal();

    @Internal("Part of the input digest")
    public abstract RegularFileProperty getBaseline();

    @Input
    @Optional
    @Option(option = "fail-on", description = "The least severity that fails the build: error, warning, note or never.")
    public abstract Property<String> getFailOn();

    @Input
    @Optional
    @Option(option = "changed-since", description = "Reports only the findings that this git revision does not have.")
    public abstract Property<String> getChangedSince();

    @Input
    @Option(
            option = "unsafe-fixes",
            description = "Also applies fixes that may change an API or the behavior on a JVM.")
    public abstract Property<Boolean> getUnsafeFixes();

    @Input
    public abstract ListProperty<String> getArguments();

    @InputFile
    @Optional
    @PathSensitive(PathSensitivity.NONE)
    public abstract RegularFileProperty getExecutable();

    @InputFiles
    @PathSensitive(PathSensitivity.NONE)
    public abstract ConfigurableFileCollection getExecutableArtifact();

    @InputFiles
    @PathSensitive(PathSensitivity.NONE)
    public abstract ConfigurableFileCollection getModelFiles();

    @Internal
    public abstract DirectoryProperty getProjectDirectory();

    @Internal
    public abstract ConfigurableFileCollection getBuildDirectories();

    @Internal
    public abstract DirectoryProperty getGradleHome();

    @OutputFile
    public abstract RegularFileProperty getReportFile();

    @Input
    public String getInputDigest() throws IOException {
        var digest = new InputDigest(getBuildDirectories().getFiles());
        for (Path path : new MergedModel(getModelFiles()).listInputPaths()) {
            digest.addTree(path);
        }
        if (getBaseline().isPresent()) {
            digest.addTree(getBaseline().get().getAsFile().toPath());
        }
        return digest.toString();
    }

    @TaskAction
    public void lint() throws IOException {
        var model = new MergedModel(getModelFiles());
        Executable.Result result =
                model.hasSources() ? runExecutable(model) : new Executable.Result(0, "No Java sources to lint");
        Files.writeString(getReportFile().get().getAsFile().toPath(), result.output() + "\n");
        if (result.hasError()) {
            throw new GradleException("clinit-lint exited with status " + result.exitStatus() + ": " + result.output());
        }
        if (result.hasFindings() && getGoal().get() == Goal.CHECK) {
            getLogger().error(result.output());
            throw new VerificationException("clinit-lint reported the findings above. Run the task clinitLintFix to"
                    + " apply the available fixes, or clinitLintBaseline to accept the findings.");
        }
        getLogger().lifecycle(result.output());
    }

    private boolean isRepeatable() {
        return getGoal().get() == Goal.CHECK
                && !getChangedSince().isPresent()
                && getArguments().get().stream().noneMatch(argument -> argument.startsWith("--changed-since"));
    }

    private Executable.Result runExecutable(MergedModel model) throws IOException {
        Path root = getProjectDirectory().get().getAsFile().toPath();
        Path temporaryDirectory = getTemporaryDir().toPath();
        Path modelFile = Files.writeString(temporaryDirectory.resolve("model.json"), model.toJson());
        var options = new LintOptions(
                getBaseline().getAsFile().map(File::toPath).getOrNull(),
                getFailOn().getOrNull(),
                getChangedSince().getOrNull(),
                getUnsafeFixes().get(),
                getArguments().get());
        Executable executable = getExecutable().isPresent()
                ? new Executable(getExecutable().get().getAsFile().toPath())
                : Executable.install(getExecutableArtifact().getSingleFile().toPath(), temporaryDirectory);
        List<String> arguments = options.toArguments(getGoal().get(), root, modelFile, List.of(root));
        return executable.run(arguments, root, getGradleHome().get().getAsFile().toPath());
    }
}
