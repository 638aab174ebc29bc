//! The baseline: existing findings that are not reported. Entries identify a finding by its subject, never by its
//! location.

use crate::baseline_scope::CheckedScope;
use crate::fingerprint::{Entry, erase_synthetic_numbers};
use crate::settings::read_text;
use crate::{Finding, Settings};
use clinit_database::{Workspace, resolve_symlinks};
use clinit_project::write_atomically;
use clinit_text::Problem;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::cell::LazyCell;
use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};

const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Baseline {
    entries: Vec<Entry>,
    /// The directory of the file that it was read from.
    directory: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Document<Entries> {
    version: u32,
    findings: Entries,
}

impl Baseline {
    pub fn from_findings(findings: &[Finding]) -> Self {
        let mut entries: Vec<Entry> = findings.iter().map(Entry::from_finding).collect();
        entries.sort();
        Self { entries, ..Self::default() }
    }

    pub fn get_entry_count(&self) -> usize {
        self.entries.len()
    }

    /// The entries for `findings`, and those of this baseline that the run did not check.
    pub(crate) fn update(&self, findings: &[Finding], workspace: &Workspace, settings: &Settings) -> Self {
        let scope = CheckedScope::new(workspace, settings, &self.directory);
        let unmatched = self.remove_exact_matches(&mut findings.to_vec()).into_iter();
        let mut updated = Self::from_findings(findings);
        updated.entries.extend(unmatched.filter(|entry| !scope.contains(&entry.rule, &entry.classes)).cloned());
        updated.entries.sort();
        updated
    }

    pub fn read(file: &Path) -> Result<Self, Problem> {
        let create_problem = |message| Problem { path: file.to_owned(), line: None, message };
        let convert_error = |error: serde_json::Error| create_problem(format!("invalid baseline: {error}"));
        let text = read_text(file)?;
        let Document { version, .. } =
            serde_json::from_str::<Document<Option<serde::de::IgnoredAny>>>(&text).map_err(convert_error)?;
        if version != FORMAT_VERSION {
            return Err(create_problem(format!(
                "unsupported baseline of version {version}; expected version {FORMAT_VERSION}"
            )));
        }
        let mut entries = serde_json::from_str::<Document<Vec<Entry>>>(&text).map_err(convert_error)?.findings;
        entries.iter_mut().for_each(|entry| entry.classes.sort());
        Ok(Self { entries, directory: resolve_symlinks(file).parent().map(Path::to_owned).unwrap_or_default() })
    }

    /// Replaces `file` atomically.
    pub fn write(&self, file: &Path) -> io::Result<()> {
        let text = serde_json::to_string_pretty(&Document { version: FORMAT_VERSION, findings: &self.entries })?;
        write_atomically(file, format!("{text}\n").as_bytes())
    }

    /// Removes the baselined findings, and returns the number of stale entries.
    pub(crate) fn filter_findings(
        &self,
        findings: &mut Vec<Finding>,
        workspace: &Workspace,
        settings: &Settings,
    ) -> usize {
        let mut unmatched = self.remove_exact_matches(findings);
        remove_field_matches(findings, &mut unmatched);
        let mut partial_entries = PartialEntries::new(&unmatched);
        findings.retain_mut(|finding| !(finding.rule.is_cycle() && partial_entries.match_cycle(finding)));
        let scope = LazyCell::new(|| CheckedScope::new(workspace, settings, &self.directory));
        let entries = unmatched.iter().zip(partial_entries.is_matched);
        entries.filter(|(entry, is_matched)| !is_matched && scope.contains(&entry.rule, &entry.classes)).count()
    }

    /// Removes one finding for each entry that equals it, and returns the other entries.
    fn remove_exact_matches(&self, findings: &mut Vec<Finding>) -> Vec<&Entry> {
        let mut unmatched_counts: FxHashMap<Entry, usize> = FxHashMap::default();
        for entry in &self.entries {
            *unmatched_counts.entry(entry.clone()).or_default() += 1;
        }
        let mut consume_entry = |entry: &Entry| {
            unmatched_counts.get_mut(entry).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        };
        findings.retain(|finding| !consume_entry(&Entry::from_finding(finding)));
        self.entries.iter().filter(|entry| consume_entry(entry)).collect()
    }
}

/// Removes each finding about a field that an entry names, and that entry. Which of several readers of the field a
/// finding lists can change with unrelated edits.
fn remove_field_matches(findings: &mut Vec<Finding>, entries: &mut Vec<&Entry>) {
    let mut indices_by_field: FxHashMap<[String; 3], Vec<usize>> = FxHashMap::default();
    for (index, entry) in entries.iter().enumerate().rev() {
        for class in &entry.classes {
            indices_by_field.entry([&entry.rule, class, &entry.subject].map(String::clone)).or_default().push(index);
        }
    }
    let mut is_consumed = vec![false; entries.len()];
    findings.retain(|finding| {
        let Some(owner) = finding.classes.first().filter(|_| finding.declaration.is_some()) else { return true };
        let key = [finding.rule.name, owner, &finding.subject].map(str::to_owned);
        let Some(indices) = indices_by_field.get_mut(&key) else { return true };
        !std::iter::from_fn(|| indices.pop()).any(|index| !std::mem::replace(&mut is_consumed[index], true))
    });
    let mut is_consumed = is_consumed.into_iter();
    entries.retain(|_| is_consumed.next() == Some(false));
}

/// The classes of the entries that equal no finding, which the cycles that shrank, split or grew consume.
struct PartialEntries<'b> {
    /// By rule and class, the index of each entry that has the class, once for each unconsumed occurrence.
    indices_by_class: FxHashMap<(&'b str, Cow<'b, str>), Vec<usize>>,
    is_matched: Vec<bool>,
}

impl<'b> PartialEntries<'b> {
    fn new(entries: &[&'b Entry]) -> Self {
        let mut indices_by_class: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, entry) in entries.iter().enumerate() {
            for class in &entry.classes {
                indices_by_class.entry((entry.rule.as_str(), class.into())).or_default().push(index);
            }
        }
        Self { indices_by_class, is_matched: vec![false; entries.len()] }
    }

    /// Whether the classes of `cycle` are a subset of an entry's, from which they are then removed. If the cycle has
    /// grown, its message names the added classes.
    fn match_cycle(&mut self, cycle: &mut Finding) -> bool {
        let keys = Vec::from_iter(cycle.classes.iter().map(|it| (cycle.rule.name, erase_synthetic_numbers(it).into())));
        let Some(closest) = self.find_closest_entry(&keys) else { return false };
        self.is_matched[closest] = true;
        let mut consume_class = |key| {
            let indices = self.indices_by_class.get_mut(key)?;
            Some(indices.remove(indices.binary_search(&closest).ok()?))
        };
        let mut added_classes = cycle.classes.iter().zip(&keys).filter(|(_, key)| consume_class(*key).is_none());
        let Some((first, _)) = added_classes.next() else { return true };
        let others = match added_classes.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        cycle.message += &format!(" The baseline contains this cycle without `{first}`{others}.");
        false
    }

    /// The index of the first entry that has the most of `keys`. `None` if no entry has any.
    fn find_closest_entry(&self, keys: &[(&'b str, Cow<'b, str>)]) -> Option<usize> {
        let mut key_counts: FxHashMap<_, usize> = FxHashMap::default();
        keys.iter().for_each(|key| *key_counts.entry(key).or_default() += 1);
        let mut shared_counts: FxHashMap<usize, usize> = FxHashMap::default();
        for (key, key_count) in key_counts {
            for occurrences in self.indices_by_class.get(key).into_iter().flat_map(|it| it.chunk_by(usize::eq)) {
                *shared_counts.entry(occurrences[0]).or_default() += occurrences.len().min(key_count);
            }
        }
        shared_counts.into_iter().min_by_key(|&(index, count)| (Reverse(count), index)).map(|(index, _)| index)
    }
}
