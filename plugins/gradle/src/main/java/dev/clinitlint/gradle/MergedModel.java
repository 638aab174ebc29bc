package dev.clinitlint.gradle;

import dev.clinitlint.common.JavaSources;
import groovy.json.JsonOutput;
import groovy.json.JsonSlurper;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The build models of several projects, as one. */
final class MergedModel {
    private final List<Map<?, ?>> modules = new ArrayList<>();
    private Object version;

    MergedModel(Iterable<File> modelFiles) {
        for (File file : modelFiles) {
            var model = (Map<?, ?>) new JsonSlurper().parse(file, "UTF-8");
            version = model.get("version");
            ((List<?>) model.get("modules")).forEach(module -> modules.add((Map<?, ?>) module));
        }
    }

    String toJson() {
        return JsonOutput.toJson(Map.of("version", version, "modules", modules));
    }

    boolean hasSources() {
        return streamPaths("source_directories").anyMatch(JavaSources::existBelow);
    }

    /** The files and directories whose contents the findings depend on. */
    Set<Path> listInputPaths() {
        var paths = new TreeSet<Path>();
        modules.forEach(module -> paths.add(Path.of((String) module.get("directory"))));
        Stream.of(
                        "class_path",
                        "module_dependencies",
                        "source_directories",
                        "test_source_directories",
                        "resource_directories")
                .flatMap(this::streamPaths)
                .forEach(paths::add);
        return paths;
    }

    private Stream<Path> streamPaths(String key) {
        return modules.stream()
                .flatMap(module -> module.get(key) instanceof List<?> paths ? paths.stream() : Stream.empty())
                .map(path -> Path.of((String) path));
    }
}
