package dev.clinitlint.common;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The settings that both plugins have. {@code baseline}, {@code failOn} and {@code changedSince} may be null. */
public record LintOptions(
        Path baseline, String failOn, String changedSince, boolean unsafeFixes, List<String> extraArguments) {
    private static final String DEFAULT_BASELINE = "clinit-baseline.json";

    /** What a Maven goal or a Gradle task does. */
    public enum Goal {
        CHECK,
        FIX,
        BASELINE
    }

    /** The command line of {@code goal}, for a process whose working directory is {@code rootDirectory}. */
    public List<String> toArguments(Goal goal, Path rootDirectory, Path modelFile, List<Path> lintedDirectories) {
        var arguments = new ArrayList<>(List.of("--build-model=" + modelFile));
        if (goal == Goal.BASELINE) {
            arguments.add(baseline == null ? "--update-baseline" : "--write-baseline=" + baseline);
        } else {
            addFilters(arguments, rootDirectory);
        }
        if (goal == Goal.FIX) {
            arguments.addAll(unsafeFixes ? List.of("--fix", "--unsafe-fixes") : List.of("--fix"));
        }
        arguments.addAll(extraArguments);
        arguments.add("--");
        lintedDirectories.forEach(directory -> arguments.add(directory.toString()));
        return arguments;
    }

    private void addFilters(List<String> arguments, Path rootDirectory) {
        Path baselineFile = baseline == null ? rootDirectory.resolve(DEFAULT_BASELINE) : baseline;
        if (baseline != null || Files.exists(baselineFile)) {
            arguments.add("--baseline=" + baselineFile);
        }
        if (failOn != null) {
            arguments.add("--fail-on=" + failOn);
        }
        if (changedSince != null) {
            arguments.addAll(List.of("--changed-since=" + changedSince, "--resolve-dependencies"));
        }
    }
}
