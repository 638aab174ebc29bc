//! Finds artifacts that Maven or Gradle has already downloaded.

use crate::formats::{properties, xml};
use crate::layout::get_parent;
use crate::project::Project;
use crate::spanned_string::Source;
use clinit_text::decode_text;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

static LOCAL_REPOSITORY: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let options = ["MAVEN_ARGS", "MAVEN_OPTS"].map(|name| std::env::var(name).unwrap_or_default()).join(" ");
    if let Some(path) = options.split_whitespace().find_map(|option| option.strip_prefix("-Dmaven.repo.local=")) {
        return Some(path.into());
    }
    let home = std::env::home_dir()?;
    let read_setting = |path: PathBuf| {
        let text = decode_text(&std::fs::read(&path).ok()?, encoding_rs::UTF_8);
        let settings = xml::parse(&Source::new(path, None, text)).ok()?;
        Some(settings.find_child("localRepository")?.decode_text().replace("${user.home}", home.to_str()?).into())
    };
    Some(read_setting(home.join(".m2/settings.xml")).unwrap_or_else(|| home.join(".m2/repository")))
});

/// The path of an artifact in the user's Maven repository, whether or not it exists.
pub fn get_repository_path(coordinates: [&str; 3], extension: &str) -> Option<PathBuf> {
    Some(LOCAL_REPOSITORY.as_ref()?.join(get_relative_path(coordinates, extension)?))
}

fn get_relative_path([group, artifact, version]: [&str; 3], extension: &str) -> Option<String> {
    let is_segment = |part: &str| !part.is_empty() && !part.contains(['/', '\\']) && !part.starts_with('.');
    let path = || format!("{}/{artifact}/{version}/{artifact}-{version}.{extension}", group.replace('.', "/"));
    [group, artifact, version].into_iter().all(is_segment).then(path)
}

impl Project {
    /// The coordinates of the deployment artifact that the `descriptor` of a Quarkus `extension` names, and its jar.
    pub fn find_deployment_artifact(&self, extension: &Path, descriptor: &[u8]) -> (String, Option<PathBuf>) {
        let source = Source::new(extension.to_owned(), None, decode_text(descriptor, encoding_rs::UTF_8));
        let setting =
            properties::parse(&source).unwrap_or_default().into_iter().find(|it| it.key == "deployment-artifact");
        let name = setting.map(|setting| setting.value.to_string()).unwrap_or_default();
        let mut resolved =
            self.modules.iter().flat_map(|module| &module.resolved).flat_map(|it| &it.quarkus_deployment_artifacts);
        if let Some(artifact) = resolved.find(|artifact| artifact.extension == extension) {
            return (name, Some(artifact.deployment.clone()));
        }
        let path = match name.split(':').collect::<Vec<_>>()[..] {
            [group, artifact, .., version] => find_sibling_jar(extension, [group, artifact, version]),
            _ => None,
        };
        (name, path)
    }
}

/// Searches the directory, Maven repository or Gradle cache that holds `jar`, and then the user's Maven repository.
fn find_sibling_jar(jar: &Path, coordinates: [&str; 3]) -> Option<PathBuf> {
    let relative_path = get_relative_path(coordinates, "jar")?;
    let file_name = Path::new(&relative_path).file_name()?;
    let in_repository = jar.ancestors().skip(1).map(|directory| directory.join(&relative_path));
    let gradle_directory =
        jar.ancestors().find(|it| it.ends_with("files-2.1")).map(|cache| cache.join(coordinates.join("/")));
    let checksum_directories = gradle_directory.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let in_gradle_cache = checksum_directories.map(|directory| directory.path().join(file_name));
    let candidates = [get_parent(jar).join(file_name)].into_iter().chain(in_repository).chain(in_gradle_cache);
    candidates.chain(get_repository_path(coordinates, "jar")).find(|path| path.is_file())
}
