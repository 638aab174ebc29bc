package dev.clinitlint.maven.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Profile;
import org.apache.maven.project.DefaultProjectBuildingRequest;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectBuilder;
import org.apache.maven.project.ProjectBuildingException;

/** Activates the profile that builds the image, so that a plain {@code mvn verify} checks the image's options. */
final class NativeProfile {
    private static final String CONVENTIONAL_ID = "native";

    private NativeProfile() {}

    /** Returns {@code project} itself if it has no such profile, or if the user has activated or deactivated one. */
    static MavenProject activate(MavenProject project, MavenSession session, ProjectBuilder builder)
            throws ProjectBuildingException {
        var request = new DefaultProjectBuildingRequest(session.getProjectBuildingRequest());
        var decidedIds = new ArrayList<>(request.getInactiveProfileIds());
        project.getInjectedProfileIds().values().forEach(decidedIds::addAll);
        List<String> candidateIds = findCandidateIds(project);
        if ("pom".equals(project.getPackaging())
                || candidateIds.isEmpty()
                || candidateIds.stream().anyMatch(decidedIds::contains)) {
            return project;
        }
        var activeIds = new ArrayList<>(request.getActiveProfileIds());
        activeIds.add(candidateIds.get(0));
        request.setActiveProfileIds(activeIds);
        request.setProject(null);
        request.setResolveDependencies(false);
        return builder.build(project.getFile(), request).getProject();
    }

    /** The conventional profile comes first, then the others from the nearest POM. */
    private static List<String> findCandidateIds(MavenProject project) {
        var ids = new ArrayList<String>();
        for (MavenProject pom = project; pom != null; pom = pom.getParent()) {
            pom.getOriginalModel().getProfiles().stream()
                    .filter(NativeProfile::buildsImage)
                    .forEach(profile -> ids.add(profile.getId()));
        }
        ids.sort(Comparator.comparing(id -> !CONVENTIONAL_ID.equals(id)));
        return ids;
    }

    private static boolean buildsImage(Profile profile) {
        boolean hasPlugin = profile.getBuild() != null
                && profile.getBuild().getPluginsAsMap().containsKey("org.graalvm.buildtools:native-maven-plugin");
        boolean enablesQuarkus = "true".equals(profile.getProperties().getProperty("quarkus.native.enabled"))
                || "native".equals(profile.getProperties().getProperty("quarkus.package.type"));
        boolean isForTests = profile.getId().toLowerCase(Locale.ROOT).contains("test");
        return CONVENTIONAL_ID.equals(profile.getId()) || !isForTests && (hasPlugin || enablesQuarkus);
    }
}
