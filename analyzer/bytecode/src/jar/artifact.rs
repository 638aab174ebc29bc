//! Determines the Maven coordinates, `group:artifact:version`, of a jar.

use std::path::Path;

/// `poms` are the contents of the jar's `pom.properties` files. A shaded jar also has those of its bundled libraries,
/// so one is used only if the file name matches it, or if it is the only one and `path` is not in a repository.
pub fn find_artifact_name(path: &Path, poms: &[String]) -> String {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let declared: Vec<[&str; 3]> = poms.iter().filter_map(|pom| parse_coordinates(pom)).collect();
    let matching_pom = declared.iter().filter(|pom| file.contains(pom[1])).max_by_key(|pom| pom[1].len());
    matching_pom
        .map(|pom| pom.join(":"))
        .or_else(|| parse_repository_path(path))
        .or_else(|| (declared.len() == 1).then(|| declared[0].join(":")))
        .unwrap_or_else(|| file.into_owned())
}

fn parse_coordinates(pom: &str) -> Option<[&str; 3]> {
    let pairs = pom.lines().filter_map(|line| line.split_once('='));
    let value = |key| pairs.clone().find(|pair| pair.0.trim() == key).map(|pair| pair.1.trim());
    Some([value("groupId")?, value("artifactId")?, value("version")?])
}

fn parse_repository_path(path: &Path) -> Option<String> {
    let parts: Vec<&str> = path.iter().filter_map(|part| part.to_str()).collect();
    match parts[..] {
        [.., "files-2.1", group, artifact, version, _checksum, _file] => Some([group, artifact, version].join(":")),
        [ref directories @ .., artifact, version, file] if file.starts_with(&format!("{artifact}-{version}")) => {
            let root = directories.iter().position(|directory| matches!(*directory, "repository" | "maven-repo"))?;
            Some([&directories[root + 1..].join("."), artifact, version].join(":"))
        }
        _ => None,
    }
}
