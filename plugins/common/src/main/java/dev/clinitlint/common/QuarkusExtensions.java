package dev.clinitlint.common;

import dev.clinitlint.common.BuildModel.Unresolved;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Finds the Quarkus extensions on a class path. */
public final class QuarkusExtensions {
    private static final String DESCRIPTOR = "META-INF/quarkus-extension.properties";

    private QuarkusExtensions() {}

    /** Maps the jar of each extension to the {@code group:artifact:version} of its deployment artifact. */
    public static Map<Path, String> findDeploymentCoordinates(Collection<Path> classPath, List<Unresolved> unresolved) {
        var coordinates = new LinkedHashMap<Path, String>();
        // Every extension depends on quarkus-core, so other class paths need no jar opened.
        if (classPath.stream().noneMatch(jar -> jar.getFileName().toString().startsWith("quarkus-core-"))) {
            return coordinates;
        }
        for (Path jar : classPath) {
            try {
                String artifact =
                        Files.isRegularFile(jar) ? readDescriptor(jar).getProperty("deployment-artifact") : null;
                if (artifact != null) {
                    // The descriptor may have an empty classifier and a type between the artifact and the version.
                    coordinates.put(jar, artifact.replaceFirst("^([^:]*:[^:]*):.*:", "$1:"));
                }
            } catch (IOException exception) {
                unresolved.add(Unresolved.of(jar + "!/" + DESCRIPTOR, exception));
            }
        }
        return coordinates;
    }

    private static Properties readDescriptor(Path jar) throws IOException {
        var properties = new Properties();
        try (var archive = new ZipFile(jar.toFile())) {
            ZipEntry entry = archive.getEntry(DESCRIPTOR);
            if (entry != null) {
                try (InputStream stream = archive.getInputStream(entry)) {
                    properties.load(stream);
                }
            }
        }
        return properties;
    }
}
