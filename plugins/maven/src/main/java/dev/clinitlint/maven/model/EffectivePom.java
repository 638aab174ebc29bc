package dev.clinitlint.maven.model;

import dev.clinitlint.common.BuildModel;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.apache.maven.model.Build;
import org.apache.maven.model.Model;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginManagement;
import org.apache.maven.model.io.xpp3.MavenXpp3Writer;
import org.apache.maven.project.MavenProject;

/** The part of an effective POM that configures images. The executable interprets it as it does any POM. */
final class EffectivePom {
    private static final Set<String> PLUGINS = Set.of(
            "native-maven-plugin", "native-image-maven-plugin", "quarkus-maven-plugin", "micronaut-maven-plugin");
    /** The properties behind the parameters of native-maven-plugin. */
    private static final List<String> PARAMETER_KEYS = List.of(
            "buildArgs", "configFiles", "exec.mainClass", "imageName", "mainClass", "sharedLibrary", "start-class");

    private EffectivePom() {}

    static String serialize(MavenProject project, Properties userProperties) {
        var model = new Model();
        model.setArtifactId(project.getArtifactId());
        model.setPackaging(project.getPackaging());
        model.setBuild(new Build());
        model.getBuild().setPlugins(filterPlugins(project.getBuildPlugins()));
        if (project.getPluginManagement() != null) {
            model.getBuild().setPluginManagement(new PluginManagement());
            model.getBuild()
                    .getPluginManagement()
                    .setPlugins(filterPlugins(project.getPluginManagement().getPlugins()));
        }
        copyProperties(project.getProperties(), List.of("skipNativeBuild"), model);
        copyProperties(project.getProperties(), BuildModel.QUARKUS_KEYS, model);
        copyProperties(project.getProperties(), PARAMETER_KEYS, model);
        copyProperties(userProperties, PARAMETER_KEYS, model);
        var xml = new StringWriter();
        try {
            new MavenXpp3Writer().write(xml, model);
        } catch (IOException exception) {
            throw new UncheckedIOException(exception);
        }
        // The executable maps this expression to the resource directory, which exists before any build.
        return xml.toString().replace(project.getBuild().getOutputDirectory(), "${project.build.outputDirectory}");
    }

    private static List<Plugin> filterPlugins(List<Plugin> plugins) {
        return plugins.stream()
                .filter(plugin -> PLUGINS.contains(plugin.getArtifactId()))
                .toList();
    }

    private static void copyProperties(Properties source, List<String> keys, Model target) {
        keys.stream().filter(source::containsKey).forEach(key -> target.addProperty(key, source.getProperty(key)));
    }
}
