//! Matches findings with the suppressions in the source.

use crate::{Finding, Rule};
use clinit_database::Workspace;
use clinit_source::suppressions::{self, Suppression, SuppressionTarget};
use clinit_text::Location;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use xxhash_rust::xxh3::xxh3_128;

/// The suppressions of the loaded files, each with whether it has matched a finding.
pub struct Suppressions<'w> {
    workspace: &'w Workspace,
    by_file: FxHashMap<PathBuf, Vec<(Suppression, bool)>>,
}

impl<'w> Suppressions<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, by_file: FxHashMap::default() }
    }

    /// Loads the files in which `findings` could be suppressed.
    pub fn load_for_findings(&mut self, findings: &[Finding]) {
        self.load_files(findings.iter().flat_map(list_suppressible_locations).map(|location| location.path.as_path()));
    }

    /// Loads `paths` in parallel. Any other file is loaded on its first use.
    pub fn load_files<'p>(&mut self, paths: impl Iterator<Item = &'p Path>) {
        let paths: FxHashSet<&Path> = paths.filter(|path| !self.by_file.contains_key(*path)).collect();
        self.by_file.par_extend(paths.into_par_iter().map(|path| (path.to_owned(), read_file(self.workspace, path))));
    }

    /// Whether `finding` is suppressed. Every suppression that covers it then counts as used.
    pub fn match_finding(&mut self, finding: &Finding) -> bool {
        list_suppressible_locations(finding).filter(|location| self.match_location(finding.rule, location)).count() > 0
    }

    /// Whether `rule` is suppressed at `location`. Every suppression that applies then counts as used.
    pub fn match_location(&mut self, rule: &Rule, location: &Location) -> bool {
        let Some(bytes) = &location.byte_range else { return false };
        let in_file = self.by_file.entry(location.path.clone()).or_insert_with_key(|it| read_file(self.workspace, it));
        let mut is_covered = false;
        for (suppression, is_used) in in_file {
            if suppression.scope.contains(&bytes.start) && targets_rule(&suppression.target, rule) {
                (*is_used, is_covered) = (true, true);
            }
        }
        is_covered
    }

    pub fn list_unused(&self, path: &Path) -> impl Iterator<Item = &Suppression> {
        self.by_file.get(path).into_iter().flatten().filter(|(_, is_used)| !is_used).map(|(parsed, _)| parsed)
    }
}

/// A cycle can be suppressed at any step, since each edge is equally its cause.
fn list_suppressible_locations(finding: &Finding) -> impl Iterator<Item = &Location> {
    let steps = finding.trace.iter().filter(|_| finding.rule.is_cycle()).map(|step| &step.location);
    std::iter::once(&finding.location).chain(&finding.declaration).chain(steps)
}

fn read_file(workspace: &Workspace, path: &Path) -> Vec<(Suppression, bool)> {
    let is_java = path.extension().is_some_and(|extension| extension == "java");
    let text = is_java
        .then(|| workspace.read_text(path))
        .flatten()
        .filter(|text| suppressions::may_contain_suppressions(text));
    text.map(|text| parse_with_cache(path, &text).iter().map(|parsed| (parsed.clone(), false)).collect())
        .unwrap_or_default()
}

fn targets_rule(target: &SuppressionTarget, rule: &Rule) -> bool {
    match target {
        SuppressionTarget::Named(name) => rule.list_selector_names().contains(&name.as_str()),
        SuppressionTarget::ThirdPartyCycle => rule.is_cycle(),
        SuppressionTarget::Malformed => false,
    }
}

/// The language server lints after each edit, and must not reparse unchanged files.
fn parse_with_cache(path: &Path, text: &str) -> Arc<[Suppression]> {
    type Cache = FxHashMap<PathBuf, (u128, Arc<[Suppression]>)>;
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let lock_cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let digest = xxh3_128(text.as_bytes());
    if let Some((_, parsed)) = lock_cache().get(path).filter(|(cached_digest, _)| *cached_digest == digest) {
        return Arc::clone(parsed);
    }
    let parsed: Arc<[Suppression]> = suppressions::find_suppressions(text).into();
    lock_cache().insert(path.to_owned(), (digest, Arc::clone(&parsed)));
    parsed
}
