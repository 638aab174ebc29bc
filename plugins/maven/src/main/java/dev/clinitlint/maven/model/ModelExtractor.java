package dev.clinitlint.maven.model;

import dev.clinitlint.common.BuildModel;
import dev.clinitlint.common.BuildModel.Unresolved;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.Resource;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectBuilder;
import org.apache.maven.project.ProjectBuildingException;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystem;

/**
 * Extracts the build model of Maven modules, for the plugin and for {@code --resolve-dependencies}.
 *
 * @param reactor every module whose sources are on disk, whether or not {@code --projects} selects it
 */
public record ModelExtractor(
        MavenSession session,
        List<MavenProject> reactor,
        ProjectBuilder projectBuilder,
        ProjectDependenciesResolver dependenciesResolver,
        RepositorySystem repositorySystem) {

    /** @param failures what is already known to be missing from the module */
    public BuildModel.Module extractModule(MavenProject project, List<Unresolved> failures) {
        var unresolved = new ArrayList<>(failures);
        Path directory = project.getBasedir().toPath();
        MavenProject nativeProject = project;
        String effectivePom = null;
        try {
            nativeProject = NativeProfile.activate(project, session, projectBuilder);
            effectivePom = EffectivePom.serialize(nativeProject, session.getUserProperties());
        } catch (ProjectBuildingException exception) {
            unresolved.add(Unresolved.of("the profile of the native build", exception));
        }
        var classPath = new RuntimeClassPath(this, nativeProject, unresolved);
        List<String> resources =
                project.getResources().stream().map(Resource::getDirectory).toList();
        return new BuildModel.Module(
                directory,
                classPath.getJars(),
                classPath.getModuleDirectories(),
                findSourceDirectories(project),
                resolvePaths(directory, project.getTestCompileSourceRoots()),
                resolvePaths(directory, resources),
                findEncoding(project),
                effectivePom,
                null,
                findQuarkusProperties(),
                classPath.resolveDeploymentArtifacts(),
                unresolved);
    }

    /** A goal run alone precedes the generators that register their roots, so their earlier output is added. */
    private static Set<Path> findSourceDirectories(MavenProject project) {
        Set<Path> directories = resolvePaths(project.getBasedir().toPath(), project.getCompileSourceRoots());
        File[] generated =
                new File(project.getBuild().getDirectory(), "generated-sources").listFiles(File::isDirectory);
        if (generated != null) {
            Arrays.stream(generated)
                    .map(File::toPath)
                    .sorted()
                    .filter(output -> directories.stream().noneMatch(registered -> registered.startsWith(output)))
                    .forEach(directories::add);
        }
        return directories;
    }

    private static Set<Path> resolvePaths(Path directory, Collection<String> paths) {
        var resolved = new LinkedHashSet<Path>();
        paths.forEach(path -> resolved.add(directory.resolve(path).normalize()));
        return resolved;
    }

    private String findEncoding(MavenProject project) {
        Plugin compiler = project.getPlugin("org.apache.maven.plugins:maven-compiler-plugin");
        if (compiler != null) {
            var execution = compiler.getExecutionsAsMap().get("default-compile");
            Object configuration = execution == null ? compiler.getConfiguration() : execution.getConfiguration();
            if (configuration instanceof Xpp3Dom element && element.getChild("encoding") != null) {
                return element.getChild("encoding").getValue();
            }
        }
        String key = "project.build.sourceEncoding";
        return session.getUserProperties()
                .getProperty(key, project.getProperties().getProperty(key));
    }

    private Map<String, String> findQuarkusProperties() {
        var properties = new TreeMap<String, String>();
        BuildModel.QUARKUS_KEYS.forEach(
                key -> properties.put(key, session.getUserProperties().getProperty(key)));
        return properties;
    }
}
