package dev.clinitlint.gradle;

import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;

/** The {@code clinitLint} block of a build script. */
public interface ClinitLintExtension {
    /** The baseline file. The default is the one in clinit-lint.toml, or clinit-baseline.json in the project. */
    RegularFileProperty getBaseline();

    /** The least severity that fails the build: error, warning, note or never. */
    Property<String> getFailOn();

    /** More command-line options. */
    ListProperty<String> getArguments();

    /** An executable to run instead of the artifact for this platform. */
    RegularFileProperty getExecutable();
}
