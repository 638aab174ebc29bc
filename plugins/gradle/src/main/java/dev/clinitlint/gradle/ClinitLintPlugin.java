package dev.clinitlint.gradle;

import dev.clinitlint.common.Executable;
import dev.clinitlint.common.LintOptions.Goal;
import dev.clinitlint.gradle.model.ModelTask;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.tasks.TaskProvider;
import org.gradle.api.tasks.compile.JavaCompile;
import org.gradle.language.base.plugins.LifecycleBasePlugin;

/** Analyzes the project that applies it together with all of its subprojects, in one run. */
public final class ClinitLintPlugin implements Plugin<Project> {
    private static final String MODEL_TASK_NAME = "clinitLintModel";

    @Override
    public void apply(Project project) {
        var extension = project.getExtensions().create("clinitLint", ClinitLintExtension.class);
        if (project.getTasks().getNames().contains(MODEL_TASK_NAME)) {
            // An ancestor has applied the plugin, and its tasks cover this project.
            return;
        }
        var modelTasks = new ArrayList<TaskProvider<ModelTask>>();
        project.allprojects(member -> modelTasks.add(ModelTask.register(member, MODEL_TASK_NAME)));
        project.getTasks().withType(LintTask.class).configureEach(task -> configureTask(task, extension, modelTasks));

        var check = registerTask(project, "clinitLint", Goal.CHECK, "Finds class initialization hazards.");
        registerTask(project, "clinitLintFix", Goal.FIX, "Applies the fixes for class initialization hazards.");
        registerTask(project, "clinitLintBaseline", Goal.BASELINE, "Writes the current findings to the baseline.");
        project.allprojects(member -> member.getPlugins()
                .withType(
                        LifecycleBasePlugin.class,
                        plugin -> member.getTasks()
                                .named(LifecycleBasePlugin.CHECK_TASK_NAME, task -> task.dependsOn(check))));
    }

    private static TaskProvider<LintTask> registerTask(Project project, String name, Goal goal, String description) {
        return project.getTasks().register(name, LintTask.class, task -> {
            task.setGroup(LifecycleBasePlugin.VERIFICATION_GROUP);
            task.setDescription(description);
            task.getGoal().set(goal);
        });
    }

    private static void configureTask(
            LintTask task, ClinitLintExtension extension, List<TaskProvider<ModelTask>> modelTasks) {
        Project project = task.getProject();
        task.getBaseline().convention(extension.getBaseline());
        task.getFailOn().convention(extension.getFailOn());
        task.getArguments().convention(extension.getArguments());
        task.getUnsafeFixes().convention(false);
        task.getExecutable().convention(extension.getExecutable());
        task.getExecutableArtifact()
                .from(project.provider(() -> task.getExecutable().isPresent() ? List.of() : declareArtifact(project)));
        task.getProjectDirectory().set(project.getProjectDir());
        task.getGradleHome().set(project.getGradle().getGradleHomeDir());
        task.getReportFile()
                .convention(project.getLayout().getBuildDirectory().file("reports/" + task.getName() + ".txt"));
        for (TaskProvider<ModelTask> modelTask : modelTasks) {
            task.getModelFiles().from(modelTask);
            task.dependsOn(modelTask.get().getSourceDirectories());
            task.getBuildDirectories()
                    .from(modelTask.get().getProject().getLayout().getBuildDirectory());
            // Annotation processors write sources during compilation.
            task.mustRunAfter(modelTask.get().getProject().getTasks().withType(JavaCompile.class));
        }
    }

    /** Prefers the repositories that supplied the plugin, since a root project often declares none of its own. */
    private static Configuration declareArtifact(Project project) {
        String coordinates = String.join(
                ":",
                Executable.GROUP,
                Executable.ARTIFACT,
                ClinitLintPlugin.class.getPackage().getImplementationVersion(),
                Executable.getClassifier() + "@" + Executable.EXTENSION);
        var configurations = project.getBuildscript().getRepositories().isEmpty()
                ? project.getConfigurations()
                : project.getBuildscript().getConfigurations();
        return configurations.detachedConfiguration(project.getDependencies().create(coordinates));
    }
}
