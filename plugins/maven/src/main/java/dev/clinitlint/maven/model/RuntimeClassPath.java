package dev.clinitlint.maven.model;

import dev.clinitlint.common.BuildModel.DeploymentArtifact;
import dev.clinitlint.common.BuildModel.Unresolved;
import dev.clinitlint.common.QuarkusExtensions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionResult;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.resolution.ArtifactDescriptorException;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.util.artifact.ArtifactIdUtils;

/** The run-time dependencies of one module, as far as they resolve. Test dependencies are not downloaded. */
final class RuntimeClassPath {
    private static final Set<String> RUNTIME_SCOPES = Set.of("compile", "runtime", "system");

    private final ModelExtractor extractor;
    private final MavenProject project;
    private final List<Unresolved> unresolved;
    /** By coordinates without the version, in class path order. */
    private final Map<String, ArtifactRequest> requests = new LinkedHashMap<>();

    private final Set<Path> moduleDirectories = new LinkedHashSet<>();
    private final List<Path> jars;

    /** Appends whatever does not resolve to {@code unresolved}. */
    RuntimeClassPath(ModelExtractor extractor, MavenProject project, List<Unresolved> unresolved) {
        this.extractor = extractor;
        this.project = project;
        this.unresolved = unresolved;
        collectDependencies(project);
        jars = resolveArtifacts(requests.values()).stream()
                .filter(Objects::nonNull)
                .toList();
    }

    List<Path> getJars() {
        return jars;
    }

    Set<Path> getModuleDirectories() {
        return moduleDirectories;
    }

    List<DeploymentArtifact> resolveDeploymentArtifacts() {
        Map<Path, String> coordinates = QuarkusExtensions.findDeploymentCoordinates(jars, unresolved);
        var deploymentRequests = coordinates.values().stream()
                .map(DefaultArtifact::new)
                .map(artifact -> new ArtifactRequest(artifact, project.getRemoteProjectRepositories(), null));
        var deploymentJars = resolveArtifacts(deploymentRequests.toList()).iterator();
        return coordinates.keySet().stream()
                .map(extension -> new DeploymentArtifact(extension, deploymentJars.next()))
                .filter(artifact -> artifact.deployment() != null)
                .toList();
    }

    private void collectDependencies(MavenProject module) {
        var request = new DefaultDependencyResolutionRequest(
                module, extractor.session().getRepositorySession());
        // Only the graph is needed here: Maven downloads no jar at all once a single POM fails.
        request.setResolutionFilter((node, parents) -> false);
        DependencyResolutionResult result;
        try {
            result = extractor.dependenciesResolver().resolve(request);
        } catch (DependencyResolutionException exception) {
            result = exception.getResult();
        }
        result.getCollectionErrors().forEach(failure -> recordCollectionFailure(module, failure));
        if (result.getDependencyGraph() != null) {
            addDescendants(result.getDependencyGraph());
        }
    }

    private void recordCollectionFailure(MavenProject module, Exception failure) {
        if (failure instanceof ArtifactDescriptorException descriptorFailure) {
            Artifact artifact = descriptorFailure.getResult().getRequest().getArtifact();
            boolean isOutsideRuntime = module.getDependencies().stream()
                    .anyMatch(dependency -> dependency.getGroupId().equals(artifact.getGroupId())
                            && dependency.getArtifactId().equals(artifact.getArtifactId())
                            && !RUNTIME_SCOPES.contains(dependency.getScope()));
            if (!isOutsideRuntime) {
                unresolved.add(Unresolved.of(formatCoordinates(artifact), failure));
            }
        } else {
            unresolved.add(Unresolved.of("a dependency of " + module.getArtifactId(), failure));
        }
    }

    private void addDescendants(DependencyNode parent) {
        for (DependencyNode node : parent.getChildren()) {
            if (!RUNTIME_SCOPES.contains(node.getDependency().getScope())) {
                continue;
            }
            Artifact artifact = node.getArtifact();
            Optional<MavenProject> module = findModule(artifact);
            if (module.isPresent()) {
                addModule(module.get());
            } else if ("jar".equals(artifact.getExtension())) {
                requests.putIfAbsent(ArtifactIdUtils.toVersionlessId(artifact), new ArtifactRequest(node));
            }
            addDescendants(node);
        }
    }

    private void addModule(MavenProject module) {
        List<MavenProject> selected = extractor.session().getProjects();
        boolean isSelected = selected != null && selected.contains(module);
        // Maven reads the POM of an unselected module from a repository, where it may be missing.
        if (moduleDirectories.add(module.getBasedir().toPath()) && !isSelected) {
            collectDependencies(module);
        }
    }

    private Optional<MavenProject> findModule(Artifact artifact) {
        return extractor.reactor().stream()
                .filter(module -> module.getArtifactId().equals(artifact.getArtifactId())
                        && module.getGroupId().equals(artifact.getGroupId())
                        && module.getVersion().equals(artifact.getBaseVersion()))
                .findFirst();
    }

    /** Returns one path for each request, which is null if the artifact does not resolve. */
    @SuppressWarnings("deprecation") // Artifact.getPath() does not exist in Maven 3.9.
    private List<Path> resolveArtifacts(Collection<ArtifactRequest> artifactRequests) {
        List<ArtifactResult> results;
        try {
            results = extractor
                    .repositorySystem()
                    .resolveArtifacts(extractor.session().getRepositorySession(), artifactRequests);
        } catch (ArtifactResolutionException exception) {
            results = exception.getResults();
        }
        var paths = new ArrayList<Path>();
        for (ArtifactResult result : results) {
            paths.add(result.isResolved() ? result.getArtifact().getFile().toPath() : null);
            if (!result.isResolved()) {
                String name = formatCoordinates(result.getRequest().getArtifact());
                unresolved.add(Unresolved.of(name, result.getExceptions().get(0)));
            }
        }
        return paths;
    }

    private static String formatCoordinates(Artifact artifact) {
        return artifact.getGroupId() + ":" + artifact.getArtifactId() + ":" + artifact.getVersion();
    }
}
