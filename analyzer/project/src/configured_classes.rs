//! Finds the class names in the configuration files that frameworks and logging libraries load classes from.

use crate::file_reader::FileReader;
use crate::module_descriptor::ModuleDescriptor;
use clinit_text::Location;
use regex::Regex;
use std::sync::LazyLock;

const CONFIGURATION_FILES: [&str; 12] = [
    "application.properties",
    "application.yaml",
    "application.yml",
    "application-prod.properties",
    "logback.xml",
    "logback-spring.xml",
    "log4j2.xml",
    "logging.properties",
    "META-INF/microprofile-config.properties",
    "META-INF/persistence.xml",
    "META-INF/spring.factories",
    "META-INF/spring/org.springframework.boot.autoconfigure.AutoConfiguration.imports",
];

static CLASS_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\b(?:[a-z][a-z0-9_]*\.)+[A-Z][\w$]*").expect("the pattern is valid"));

/// Lines that load no class in an image: comments, the development and test profiles, logger names and builder options.
static IGNORED_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)^\s*(?:#|!|<!--|%dev|%test|<logger|logging\.level)|\.log\.category|--initialize|--features|-H:|build-args")
        .expect("the pattern is valid")
});

pub fn find_configured_classes(files: &FileReader, descriptor: &ModuleDescriptor) -> Vec<(String, Location)> {
    let directories = descriptor.list_resource_directories();
    let paths = directories.iter().flat_map(|directory| CONFIGURATION_FILES.map(|name| directory.join(name)));
    let mut classes = Vec::new();
    for source in paths.filter_map(|path| files.open(&path).ok().flatten()) {
        let (mut line_start, mut is_ignored) = (0, false);
        for line in source.text.split_inclusive('\n') {
            is_ignored = is_ignored || IGNORED_LINE.is_match(line);
            // A key names a category or a map entry, and is not loaded.
            let is_value = |end: usize| !line[end..].trim_start_matches('"').starts_with([':', '=', '.']);
            for name in CLASS_NAME.find_iter(line).filter(|name| !is_ignored && is_value(name.end())) {
                let span = source.span(line_start + name.start()..line_start + name.end());
                classes.push((name.as_str().to_owned(), span.to_location()));
            }
            is_ignored &= line.trim_end().ends_with('\\');
            line_start += line.len();
        }
    }
    classes
}
