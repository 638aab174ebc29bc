package dev.clinitlint.gradle.model;

import dev.clinitlint.common.BuildModel.DeploymentArtifact;
import dev.clinitlint.common.BuildModel.Unresolved;
import dev.clinitlint.common.QuarkusExtensions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.gradle.api.Project;
import org.gradle.api.artifacts.ArtifactCollection;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.component.ProjectComponentIdentifier;
import org.gradle.api.artifacts.result.ResolutionResult;
import org.gradle.api.artifacts.result.ResolvedComponentResult;

/** The run-time dependencies of one project, as far as they resolve. Other projects are not built for this. */
final class RuntimeClassPath {
    /** A resolution failure names its artifact only in its message. */
    private static final Pattern COORDINATES = Pattern.compile("[\\w.-]+:[\\w.-]+:[\\w.+-]*[\\w+]");

    private final Project project;
    private final Configuration configuration;
    private final List<Unresolved> unresolved;
    private final List<Path> jars;

    /** Appends whatever does not resolve to {@code unresolved}. */
    RuntimeClassPath(Project project, String configurationName, List<Unresolved> unresolved) {
        this.project = project;
        this.configuration = project.getConfigurations().getByName(configurationName);
        this.unresolved = unresolved;
        jars = resolveExternalFiles(configuration);
    }

    List<Path> getJars() {
        return jars;
    }

    List<Path> findModuleDirectories() {
        ResolutionResult graph = configuration.getIncoming().getResolutionResult();
        var directories = new ArrayList<Path>();
        for (ResolvedComponentResult component : graph.getAllComponents()) {
            if (component.getId() instanceof ProjectComponentIdentifier dependency
                    && graph.getRoot().getId() instanceof ProjectComponentIdentifier root
                    && !dependency.equals(root)) {
                if (dependency.getBuild().equals(root.getBuild())) {
                    directories.add(project.project(dependency.getProjectPath())
                            .getProjectDir()
                            .toPath());
                } else {
                    unresolved.add(new Unresolved(dependency.getDisplayName(), "it belongs to an included build"));
                }
            }
        }
        return directories;
    }

    List<DeploymentArtifact> resolveDeploymentArtifacts() {
        var artifacts = new ArrayList<DeploymentArtifact>();
        QuarkusExtensions.findDeploymentCoordinates(jars, unresolved).forEach((extension, coordinates) -> {
            // The notation with an extension leaves out the transitive dependencies.
            var dependency = project.getDependencies().create(coordinates + "@jar");
            resolveExternalFiles(project.getConfigurations().detachedConfiguration(dependency))
                    .forEach(deployment -> artifacts.add(new DeploymentArtifact(extension, deployment)));
        });
        return artifacts;
    }

    private List<Path> resolveExternalFiles(Configuration dependencies) {
        ArtifactCollection artifacts = dependencies
                .getIncoming()
                .artifactView(view -> view.lenient(true)
                        .componentFilter(component -> !(component instanceof ProjectComponentIdentifier)))
                .getArtifacts();
        for (Throwable failure : artifacts.getFailures()) {
            Matcher coordinates = COORDINATES.matcher(String.valueOf(failure.getMessage()));
            unresolved.add(Unresolved.of(coordinates.find() ? coordinates.group() : "a run-time dependency", failure));
        }
        return artifacts.getArtifacts().stream()
                .map(artifact -> artifact.getFile().toPath())
                .toList();
    }
}
