//! Classifies the entries of a jar by path.

/// Directories that Spring Boot and web archives put on the class path.
const APPLICATION_ROOTS: [&str; 2] = ["BOOT-INF/classes/", "WEB-INF/classes/"];

const RESOURCE_PREFIXES: [&str; 3] =
    ["META-INF/native-image/", "META-INF/services/", "META-INF/quarkus-extension.properties"];

/// `root_length` is the length of the prefix of the path that is the class path root.
pub enum JarEntryKind {
    /// `release` is 0 outside `META-INF/versions`.
    Class {
        root_length: usize,
        release: u32,
    },
    Resource {
        root_length: usize,
    },
    Manifest,
    Pom,
    Jar,
}

/// `None` for an entry that the analysis does not read.
pub fn classify_entry(path: &str) -> Option<JarEntryKind> {
    let relative_path = strip_application_root(path).unwrap_or(path);
    if let Some(name) = relative_path.strip_suffix(".class") {
        let (release, name) = match name.strip_prefix("META-INF/versions/") {
            Some(versioned) => {
                versioned.split_once('/').and_then(|(release, name)| Some((release.parse().ok()?, name)))?
            }
            None => (0, name),
        };
        let is_descriptor = matches!(name.rsplit('/').next(), Some("module-info" | "package-info" | ""));
        let is_loadable = !is_descriptor && !name.contains('.') && !name.starts_with("META-INF/");
        is_loadable.then_some(JarEntryKind::Class { root_length: path.len() - name.len() - ".class".len(), release })
    } else if path.ends_with(".jar") {
        Some(JarEntryKind::Jar)
    } else if RESOURCE_PREFIXES.iter().any(|prefix| relative_path.starts_with(prefix)) && !path.ends_with('/') {
        Some(JarEntryKind::Resource { root_length: path.len() - relative_path.len() })
    } else if path.starts_with("META-INF/maven/") && path.ends_with("/pom.properties") {
        Some(JarEntryKind::Pom)
    } else {
        path.eq_ignore_ascii_case("META-INF/MANIFEST.MF").then_some(JarEntryKind::Manifest)
    }
}

/// `path` relative to a directory that holds the application's classes.
pub fn strip_application_root(path: &str) -> Option<&str> {
    APPLICATION_ROOTS.iter().find_map(|root| path.strip_prefix(root))
}
