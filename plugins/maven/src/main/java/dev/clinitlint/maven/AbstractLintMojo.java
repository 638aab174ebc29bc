package dev.clinitlint.maven;

import dev.clinitlint.common.BuildModel;
import dev.clinitlint.common.Executable;
import dev.clinitlint.common.LintOptions;
import dev.clinitlint.common.LintOptions.Goal;
import dev.clinitlint.maven.model.ModelExtractor;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import javax.inject.Inject;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectBuilder;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/** The parameters of every goal, and the run of the executable on the reactor's build model. */
abstract class AbstractLintMojo extends AbstractMojo {
    /** Skips the goal. In the configuration of one module, it leaves that module out of the check. */
    @Parameter(property = "clinit.skip")
    boolean skip;

    /** The baseline file. The default is the one in clinit-lint.toml, or clinit-baseline.json beside the top POM. */
    @Parameter(property = "clinit.baseline")
    private String baseline;

    /** The least severity that fails the build: error, warning, note or never. */
    @Parameter(property = "clinit.failOn")
    private String failOn;

    /** A git revision. Only the findings that it does not have are reported. */
    @Parameter(property = "clinit.changedSince")
    private String changedSince;

    /** Whether the fix goal also applies the fixes that may change an API or the behavior on a JVM. */
    @Parameter(property = "clinit.unsafeFixes")
    private boolean unsafeFixes;

    /** More command-line options. */
    @Parameter(property = "clinit.arguments")
    private List<String> arguments = List.of();

    /** An executable to run instead of the artifact for this platform. */
    @Parameter(property = "clinit.executable")
    private File executable;

    @Parameter(defaultValue = "${session}", readonly = true)
    MavenSession session;

    @Parameter(defaultValue = "${project}", readonly = true)
    MavenProject project;

    @Parameter(defaultValue = "${mojoExecution}", readonly = true)
    MojoExecution execution;

    @Inject
    private ProjectBuilder projectBuilder;

    @Inject
    private ProjectDependenciesResolver dependenciesResolver;

    @Inject
    private RepositorySystem repositorySystem;

    /** Runs {@code goal} on every selected module, unless {@link #skip} is set. */
    final void lintReactor(Goal goal) throws MojoExecutionException, MojoFailureException {
        if (!skip) {
            lintModules(goal, session.getProjects(), List.of());
        }
    }

    final void lintModules(Goal goal, Collection<MavenProject> linted, Collection<MavenProject> skipped)
            throws MojoExecutionException, MojoFailureException {
        var scope = new LintScope(project, linted, skipped);
        var extractor = new ModelExtractor(
                session, session.getAllProjects(), projectBuilder, dependenciesResolver, repositorySystem);
        List<BuildModel.Module> modules = session.getProjects().stream()
                .map(module -> extractor.extractModule(module, List.of()))
                .toList();
        if (modules.stream().noneMatch(scope::hasLintedSources)) {
            getLog().info("No Java sources to lint");
            return;
        }
        Executable.Result result;
        try {
            result = runExecutable(goal, scope, new BuildModel(modules));
        } catch (IOException exception) {
            throw new MojoExecutionException("Cannot run clinit-lint: " + exception.getMessage(), exception);
        }
        if (result.hasError()) {
            throw new MojoExecutionException(
                    "clinit-lint exited with status " + result.exitStatus() + ": " + result.output());
        }
        if (result.hasFindings() && goal == Goal.CHECK) {
            result.output().lines().forEach(getLog()::error);
            throw new MojoFailureException("clinit-lint reported the findings above. Run `mvn clinit-lint:fix` to apply"
                    + " the available fixes, or `mvn clinit-lint:baseline` to accept the findings");
        }
        result.output().lines().forEach(getLog()::info);
    }

    private Executable.Result runExecutable(Goal goal, LintScope scope, BuildModel model)
            throws IOException, MojoExecutionException {
        Path root = scope.getRootDirectory();
        var extraArguments = new ArrayList<>(arguments);
        extraArguments.addAll(scope.getExcludeArguments());
        var options = new LintOptions(
                baseline == null ? null : root.resolve(baseline), failOn, changedSince, unsafeFixes, extraArguments);
        Path outputDirectory =
                Files.createDirectories(Path.of(project.getBuild().getDirectory(), "clinit-lint"));
        // A temporary file is private, and plugin configurations may contain credentials.
        Path modelFile = Files.createTempFile(outputDirectory, "model", ".json");
        try {
            model.write(modelFile);
            Executable installed = executable == null
                    ? Executable.install(resolveExecutable(), outputDirectory)
                    : new Executable(executable.toPath());
            Path mavenHome = Path.of(session.getSystemProperties().getProperty("maven.home", ""));
            return installed.run(options.toArguments(goal, root, modelFile, scope.getDirectories()), root, mavenHome);
        } finally {
            Files.delete(modelFile);
        }
    }

    @SuppressWarnings("deprecation") // Artifact.getPath() does not exist in Maven 3.9.
    private Path resolveExecutable() throws MojoExecutionException {
        var artifact = new DefaultArtifact(
                Executable.GROUP,
                Executable.ARTIFACT,
                Executable.getClassifier(),
                Executable.EXTENSION,
                execution.getVersion());
        var request = new ArtifactRequest(artifact, project.getRemotePluginRepositories(), null);
        try {
            return repositorySystem
                    .resolveArtifact(session.getRepositorySession(), request)
                    .getArtifact()
                    .getFile()
                    .toPath();
        } catch (ArtifactResolutionException exception) {
            throw new MojoExecutionException(
                    "Cannot resolve " + artifact + ". Set clinit.executable to a clinit-lint built for this platform",
                    exception);
        }
    }
}
