package dev.clinitlint.maven.model;

import dev.clinitlint.common.BuildModel;
import dev.clinitlint.common.BuildModel.Unresolved;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.inject.Inject;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.execution.BuildFailure;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.building.ModelProblem;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectBuilder;
import org.apache.maven.project.ProjectBuildingException;
import org.apache.maven.project.ProjectBuildingResult;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.RepositorySystem;

/** The core extension through which {@code --resolve-dependencies} runs the extractor. */
public final class ModelExtension extends AbstractMavenLifecycleParticipant {
    private static final String OUTPUT_DIRECTORY_KEY = "clinit.modelDirectory";
    private static final String LENIENT_KEY = "clinit.lenient";

    private final ProjectBuilder projectBuilder;
    private final ProjectDependenciesResolver dependenciesResolver;
    private final RepositorySystem repositorySystem;

    @Inject
    public ModelExtension(
            ProjectBuilder projectBuilder,
            ProjectDependenciesResolver dependenciesResolver,
            RepositorySystem repositorySystem) {
        this.projectBuilder = projectBuilder;
        this.dependenciesResolver = dependenciesResolver;
        this.repositorySystem = repositorySystem;
    }

    /** Maven builds nothing if one POM is invalid. A second, lenient run extracts the valid ones before it stops. */
    @Override
    public void afterSessionStart(MavenSession session) throws MavenExecutionException {
        if (!session.getUserProperties().containsKey(LENIENT_KEY)) {
            return;
        }
        List<ProjectBuildingResult> results;
        try {
            results = projectBuilder.build(
                    List.of(session.getRequest().getPom()), true, session.getProjectBuildingRequest());
        } catch (ProjectBuildingException exception) {
            results = exception.getResults() == null ? List.of() : exception.getResults();
        }
        var modules = new ArrayList<BuildModel.Module>();
        var projects = new ArrayList<MavenProject>();
        for (ProjectBuildingResult result : results) {
            result.getProblems().stream()
                    .filter(problem -> problem.getSeverity() != ModelProblem.Severity.WARNING)
                    .findFirst()
                    .ifPresentOrElse(
                            problem -> modules.add(BuildModel.Module.ofUnknown(
                                    result.getPomFile().toPath().getParent(),
                                    List.of(new Unresolved(result.getPomFile().getName(), problem.getMessage())))),
                            () -> projects.add(result.getProject()));
        }
        if (!projects.isEmpty()) {
            ModelExtractor extractor = createExtractor(session, projects);
            projects.forEach(project -> modules.add(extractor.extractModule(project, List.of())));
            writeModel(session, modules);
        }
    }

    /** Generators may need the sibling modules, which Maven resolves only after their {@code compile} phase. */
    @Override
    public void afterProjectsRead(MavenSession session) {
        session.getProjects().forEach(project -> project.addLifecyclePhase("compile"));
    }

    @Override
    public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
        if (session.getProjects() == null || session.getProjects().isEmpty()) {
            return;
        }
        ModelExtractor extractor = createExtractor(session, session.getAllProjects());
        var modules = new ArrayList<BuildModel.Module>();
        for (MavenProject project : session.getProjects()) {
            List<Unresolved> failures = session.getResult().getBuildSummary(project) instanceof BuildFailure failure
                    ? List.of(Unresolved.of("generated sources", failure.getCause()))
                    : List.of();
            modules.add(extractor.extractModule(project, failures));
        }
        writeModel(session, modules);
    }

    private ModelExtractor createExtractor(MavenSession session, List<MavenProject> reactor) {
        return new ModelExtractor(session, reactor, projectBuilder, dependenciesResolver, repositorySystem);
    }

    private static void writeModel(MavenSession session, List<BuildModel.Module> modules)
            throws MavenExecutionException {
        Path file = Path.of(session.getUserProperties().getProperty(OUTPUT_DIRECTORY_KEY), "model.json");
        try {
            new BuildModel(modules).write(file);
        } catch (IOException exception) {
            throw new MavenExecutionException("cannot write " + file, exception);
        }
    }
}
