package dev.clinitlint.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The clinit-lint executable, which is an artifact with a platform classifier. */
public record Executable(Path file) {
    public static final String GROUP = "dev.clinitlint";
    public static final String ARTIFACT = "clinit-lint";
    public static final String EXTENSION = "exe";

    /** The classifier of this platform, in the notation of protoc's artifacts. */
    public static String getClassifier() {
        String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
        String architecture = System.getProperty("os.arch");
        return ("mac".equals(system) ? "osx" : system) + "-"
                + architecture.replace("amd64", "x86_64").replace("aarch64", "aarch_64");
    }

    /** Copies {@code artifact} to {@code directory}, because files in a repository lack the execute permission. */
    public static Executable install(Path artifact, Path directory) throws IOException {
        Path copy = Files.createDirectories(directory).resolve(ARTIFACT + "." + EXTENSION);
        if (!Files.exists(copy) || Files.mismatch(artifact, copy) != -1) {
            Files.copy(artifact, copy, StandardCopyOption.REPLACE_EXISTING);
        }
        if (!copy.toFile().setExecutable(true)) {
            throw new IOException("cannot set the execute permission of " + copy);
        }
        return new Executable(copy);
    }

    /** @param buildToolHome the running Maven or Gradle, which {@code --changed-since} runs on the base revision */
    public Result run(List<String> arguments, Path workingDirectory, Path buildToolHome) throws IOException {
        var command = new ArrayList<>(List.of(file.toString()));
        command.addAll(arguments);
        var builder =
                new ProcessBuilder(command).directory(workingDirectory.toFile()).redirectErrorStream(true);
        String toolDirectory = buildToolHome.resolve("bin").toString();
        builder.environment()
                .merge("PATH", toolDirectory, (inherited, added) -> added + File.pathSeparator + inherited);
        Process process = builder.start();
        try {
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            return new Result(process.onExit().join().exitValue(), output.stripTrailing());
        } finally {
            process.destroy();
        }
    }

    /** @param output standard output and standard error, interleaved */
    public record Result(int exitStatus, String output) {
        public boolean hasFindings() {
            return exitStatus == 1;
        }

        public boolean hasError() {
            return exitStatus != 0 && !hasFindings();
        }
    }
}
