package dev.clinitlint.common;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The file that {@code --build-model} reads. Each record component is the JSON key of that name in snake case. */
public record BuildModel(int version, List<Module> modules) {
    private static final int VERSION = 1;

    /** The only Quarkus properties in a model, since others may hold credentials. */
    public static final List<String> QUARKUS_KEYS = List.of(
            "quarkus.native.enabled",
            "quarkus.native.additional-build-args",
            "quarkus.native.additional-build-args-append",
            "quarkus.package.type",
            "quarkus.profile");

    public BuildModel(List<Module> modules) {
        this(VERSION, modules);
    }

    public String toJson() {
        return Json.serialize(this);
    }

    public void write(Path file) throws IOException {
        Files.writeString(file, toJson());
    }

    /** A Maven module or a Gradle project. A null component is unknown. */
    public record Module(
            Path directory,
            Collection<Path> classPath,
            Collection<Path> moduleDependencies,
            Collection<Path> sourceDirectories,
            Collection<Path> testSourceDirectories,
            Collection<Path> resourceDirectories,
            String encoding,
            String effectivePom,
            List<NativeImage> nativeImages,
            Map<String, String> quarkusProperties,
            List<DeploymentArtifact> quarkusDeploymentArtifacts,
            List<Unresolved> unresolved) {

        /** A module that compiles no Java, or whose build file the build tool could not evaluate. */
        public static Module ofUnknown(Path directory, List<Unresolved> failures) {
            // With no class path at all, a failed module would resolve against the jars of its siblings.
            List<Path> classPath = failures.isEmpty() ? null : List.of();
            return new Module(directory, classPath, null, null, null, null, null, null, null, null, null, failures);
        }
    }

    /** A binary of GraalVM's Gradle plugin. */
    public record NativeImage(String name, String mainClass, List<String> arguments) {}

    /** The run-time jar of a Quarkus extension, and the jar that contains its build steps. */
    public record DeploymentArtifact(Path extension, Path deployment) {}

    /** An artifact or a setting that is missing from the model. */
    public record Unresolved(String name, String cause) {
        /** Uses the first line of the innermost message, since build tools wrap the cause in generic exceptions. */
        public static Unresolved of(String name, Throwable failure) {
            String message = failure.toString();
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause.getMessage() != null) {
                    message = cause.getMessage();
                }
            }
            return new Unresolved(name, message.lines().findFirst().orElse(""));
        }
    }
}
