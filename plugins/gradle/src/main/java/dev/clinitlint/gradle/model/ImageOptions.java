package dev.clinitlint.gradle.model;

import dev.clinitlint.common.BuildModel;
import dev.clinitlint.common.BuildModel.NativeImage;
import dev.clinitlint.common.BuildModel.Unresolved;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.codehaus.groovy.runtime.InvokerHelper;
import org.gradle.api.GradleException;
import org.gradle.api.Project;
import org.gradle.api.provider.Provider;

/** Reads the extensions of GraalVM's and Quarkus's plugins, whose classes are in other class loaders. */
final class ImageOptions {
    private static final String JUNIT_PACKAGE = "org.graalvm.junit.";

    private ImageOptions() {}

    /** Returns null if the project does not use GraalVM's plugin, or if its options cannot be evaluated. */
    static List<NativeImage> findNativeImages(Project project, List<Unresolved> unresolved) {
        Object extension = project.getExtensions().findByName("graalvmNative");
        var images = new ArrayList<NativeImage>();
        try {
            if (getProperty(extension, "binaries") instanceof Iterable<?> binaries) {
                for (Object binary : binaries) {
                    String name = (String) getProperty(binary, "name");
                    String mainClass = findMainClass(binary);
                    if (!"test".equals(name) && (mainClass == null || !mainClass.startsWith(JUNIT_PACKAGE))) {
                        images.add(new NativeImage(name, mainClass, listArguments(binary)));
                    }
                }
            }
        } catch (GradleException | IllegalStateException exception) {
            unresolved.add(Unresolved.of("the options of graalvmNative", exception));
            images.clear();
        }
        return images.isEmpty() ? null : images;
    }

    /** In Quarkus's order of precedence: system properties, then its extension, then project properties. */
    static Map<String, String> findQuarkusProperties(Project project) {
        Object extension = project.getExtensions().findByName("quarkus");
        var properties = new TreeMap<String, String>();
        if (getProperty(extension, "quarkusBuildProperties") instanceof Map<?, ?> configured) {
            for (String key : BuildModel.QUARKUS_KEYS) {
                Object value = configured.containsKey(key) ? configured.get(key) : project.findProperty(key);
                properties.put(key, System.getProperty(key, Objects.toString(value, null)));
            }
        }
        return properties;
    }

    /** Leaves out {@code excludeConfig} and the metadata directories, whose evaluation downloads the metadata repository. */
    private static List<String> listArguments(Object binary) {
        var arguments = new ArrayList<String>();
        if (getProperty(binary, "buildArgs") instanceof List<?> buildArguments) {
            buildArguments.forEach(argument -> arguments.add(argument.toString()));
        }
        if (Boolean.TRUE.equals(getProperty(binary, "sharedLibrary"))) {
            arguments.add("--shared");
        }
        return arguments;
    }

    private static String findMainClass(Object binary) {
        try {
            return (String) getProperty(binary, "mainClass");
        } catch (GradleException | IllegalStateException exception) {
            // Spring Boot derives the main class from the output of a task that has not run.
            return null;
        }
    }

    /** Evaluates a provider. Returns null if {@code owner} is null or its release lacks the property. */
    private static Object getProperty(Object owner, String name) {
        if (owner == null || InvokerHelper.getMetaClass(owner).hasProperty(owner, name) == null) {
            return null;
        }
        Object value = InvokerHelper.getProperty(owner, name);
        return value instanceof Provider<?> provider ? provider.getOrNull() : value;
    }
}
