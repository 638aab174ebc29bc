//! Classifies files by their paths.

use std::path::{Component, Path, PathBuf};

pub const NATIVE_IMAGE_DIRECTORY: &str = "META-INF/native-image";

pub const BUILD_SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
pub const SETTINGS_SCRIPTS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildFileKind {
    Pom,
    /// A script, `gradle.properties` or a version catalog.
    Gradle,
    /// Below `META-INF/native-image/`.
    BundledConfiguration,
    /// Such as `application.properties`.
    ApplicationConfiguration,
    /// A Dockerfile, Makefile or shell script.
    ShellScript,
}

pub fn classify_build_file(path: &Path) -> Option<BuildFileKind> {
    let name = get_file_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_configuration = stem == "application" || stem.starts_with("application-") || stem == "microprofile-config";
    Some(match extension {
        "java" | "class" => return None,
        _ if (extension == "json" || name == "native-image.properties") && get_resource_name(path).is_some() => {
            BuildFileKind::BundledConfiguration
        }
        "xml" if stem == "pom" => BuildFileKind::Pom,
        _ if [".gradle", ".gradle.kts", ".versions.toml"].iter().any(|suffix| name.ends_with(suffix)) => {
            BuildFileKind::Gradle
        }
        "properties" if stem == "gradle" => BuildFileKind::Gradle,
        "properties" | "yaml" | "yml" if is_configuration => BuildFileKind::ApplicationConfiguration,
        "sh" | "Dockerfile" => BuildFileKind::ShellScript,
        _ if ["Dockerfile", "Containerfile"].iter().any(|start| name.starts_with(start)) => BuildFileKind::ShellScript,
        _ if matches!(name, "Makefile" | "maven.config") => BuildFileKind::ShellScript,
        _ => return None,
    })
}

/// Whether [`crate::Project::read`] reads the file at `path`.
pub fn is_build_file(path: &Path) -> bool {
    classify_build_file(path).is_some()
}

/// Whether a path relative to its project or module is test code by convention.
pub fn is_test_source(relative_path: &Path) -> bool {
    let components = get_components(relative_path);
    is_in_test_source_set(&components).unwrap_or_else(|| match components[..] {
        ["test" | "tests", _, ..] => true,
        _ => (0..components.len()).any(|index| match components[index..] {
            ["target", "test-classes" | "generated-test-sources", ..] => true,
            ["build", "generated", "sources", _, "java", source_set, _, ..] => is_test_source_set(source_set),
            ["build", "generated", "source" | "sources", _, source_set, _, ..] => is_test_source_set(source_set),
            ["build", "classes", _, source_set, _, ..] | ["build", "resources", source_set, _, ..] => {
                is_test_source_set(source_set)
            }
            _ => false,
        }),
    })
}

/// `None` if no `src/NAME` in `components` determines the source set.
fn is_in_test_source_set(components: &[&str]) -> Option<bool> {
    (0..components.len()).find_map(|index| match components[index..] {
        ["src", "main", ..] => Some(false),
        // `it` also begins Italian package names.
        ["src", "it", next, ref rest @ ..] => {
            let is_root = matches!(next, "java" | "kotlin" | "groovy" | "scala" | "resources");
            (is_root || rest.contains(&"src") || rest.contains(&"pom.xml")).then_some(true)
        }
        ["src", source_set, _, ..] if is_test_source_set(source_set) => Some(true),
        _ => None,
    })
}

pub fn is_test_source_set(name: &str) -> bool {
    let starts_lowercase = |rest: &str| rest.starts_with(|c: char| c.is_lowercase());
    matches!(name, "tests" | "jmh" | "itest")
        || name.strip_prefix("test").is_some_and(|rest| !starts_lowercase(rest))
        || ["Test", "Tests", "-test", "-tests"].iter().any(|suffix| name.ends_with(suffix))
}

/// Whether a file is build output or a test fixture, and so does not configure the project.
pub fn is_copy_or_fixture(relative_path: &Path, kind: BuildFileKind) -> bool {
    let components = get_components(relative_path);
    let is_build_file = matches!(kind, BuildFileKind::Pom | BuildFileKind::Gradle);
    let mut components_above_src = components.iter().take_while(|&&name| name != "src");
    // A module or script directory may itself be named `build`.
    let is_output = |name: &&str| match *name {
        "target" | "node_modules" => true,
        "build" | "out" | "bin" => {
            matches!(kind, BuildFileKind::BundledConfiguration | BuildFileKind::ApplicationConfiguration)
        }
        _ => false,
    };
    let is_resource = components.windows(3).any(|components| components == ["src", "main", "resources"]);
    components_above_src.any(is_output)
        || is_in_test_source_set(&components) == Some(true)
        || (is_resource && (is_build_file || kind == BuildFileKind::ShellScript))
}

/// The file's name on the class path, if it is below `META-INF/native-image/`.
pub fn get_resource_name(path: &Path) -> Option<String> {
    let components = get_components(path);
    let start = components.windows(2).rposition(|pair| pair == ["META-INF", "native-image"])?;
    Some(components[start..].join("/"))
}

/// The parent directory of the `src/main` that contains `path`.
pub fn find_conventional_module(path: &Path) -> Option<&Path> {
    path.ancestors().find(|directory| directory.ends_with("src/main"))?.parent()?.parent()
}

/// Joins and resolves `..` lexically, so that equivalent paths compare equal.
pub fn join_normalized(base: &Path, relative: &str) -> PathBuf {
    let mut joined = PathBuf::new();
    for component in base.join(relative.replace('\\', "/")).components() {
        match component {
            Component::ParentDir => drop(joined.pop()),
            Component::CurDir => {}
            other => joined.push(other),
        }
    }
    joined
}

pub fn get_file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn get_parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn get_components(path: &Path) -> Vec<&str> {
    path.iter().map(|name| name.to_str().unwrap_or_default()).collect()
}
