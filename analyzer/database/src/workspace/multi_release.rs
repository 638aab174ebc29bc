//! Chooses among the variants of a class in a multi-release source layout, as a JVM does in a multi-release jar.

use super::discovery::Discovery;
use crate::files::FileKind;
use clinit_project::GraalVmVersion;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Maps each source file that the target JDK does not load to the variant that it loads.
pub fn find_shadowed_sources(discovery: &Discovery, graalvm: GraalVmVersion) -> BTreeMap<PathBuf, PathBuf> {
    let target_release = graalvm.get_java_version();
    let mut variants_by_base_path: BTreeMap<PathBuf, Vec<(u32, PathBuf)>> = BTreeMap::new();
    for root in &discovery.source_roots {
        let Some((release, base_root)) = parse_versioned_root(root) else { continue };
        for (path, _) in discovery.get_files_below(root).iter().filter(|(_, kind)| *kind == FileKind::Source) {
            let base_path = base_root.join(path.strip_prefix(root).unwrap_or(path));
            variants_by_base_path.entry(base_path).or_default().push((release, path.clone()));
        }
    }
    let mut shadowed_sources = BTreeMap::new();
    for (base_path, mut variants) in variants_by_base_path {
        variants.extend(discovery.contains_file(&base_path).then_some((0, base_path)));
        let Some((_, selected)) = variants.iter().filter(|(release, _)| *release <= target_release).max() else {
            continue;
        };
        let others = variants.iter().filter(|(_, path)| path != selected);
        shadowed_sources.extend(others.map(|(_, path)| (path.clone(), selected.clone())));
    }
    shadowed_sources
}

/// The release of `src/main/java21`, `src/java21/java` or `src/main21/java`, and the `src/main/java` beside it.
fn parse_versioned_root(root: &Path) -> Option<(u32, PathBuf)> {
    let mut names = root.iter().rev().map(|name| name.to_str());
    let suffix = match (names.next()??, names.next()??, names.next()??) {
        (name, "main", "src") => name.strip_prefix("java")?,
        ("java", source_set, "src") => source_set.strip_prefix("java").or(source_set.strip_prefix("main"))?,
        _ => return None,
    };
    Some((suffix.trim_start_matches('-').parse().ok()?, root.ancestors().nth(2)?.join("main/java")))
}
