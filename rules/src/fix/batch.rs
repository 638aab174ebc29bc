//! Verifies source fixes. Independent fixes share one analysis, so that the cost does not grow with their number.

use super::Fix;
use super::budget::Budget;
use super::snapshot::Snapshot;
use crate::{Finding, Settings};
use clinit_native_image::AnalysisHost;
use clinit_text::{FileEdit, sort_edits};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::path::Path;

pub struct Candidate<'s> {
    pub fix: Fix,
    /// The index of the reported finding that it is for.
    pub target_index: usize,
    /// The findings that it must clear.
    pub goals: Vec<&'s Finding>,
    /// Set if it only replaces one field and its uses. Such fixes of one class are independent unless this is equal.
    pub field_key: Option<String>,
}

/// The candidates that are not yet decided, the preferred ones first.
pub struct CandidateQueue<'s> {
    candidates: Vec<Candidate<'s>>,
    /// Lowered to bisect a batch that fails while no candidate is evidently at fault.
    max_batch_size: usize,
    budget: Budget,
}

/// The candidates of one batch that cleared their goals and introduced no finding.
#[derive(Default)]
pub struct PassedCandidates {
    /// Ascending indices into the queue.
    indices: Vec<usize>,
    /// Whether the analyzed text had the edits of these candidates and of no others.
    pub is_whole_batch: bool,
}

impl Candidate<'_> {
    fn list_classes(&self) -> impl Iterator<Item = &str> {
        self.goals.iter().flat_map(|goal| &goal.classes).map(String::as_str)
    }
}

impl<'s> CandidateQueue<'s> {
    pub fn new(candidates: Vec<Candidate<'s>>, budget: Budget) -> Self {
        Self { candidates, max_batch_size: usize::MAX, budget }
    }

    pub fn can_verify(&self) -> bool {
        !self.candidates.is_empty() && !self.budget.is_exhausted()
    }

    pub fn list_undecided(&self) -> &[Candidate<'s>] {
        &self.candidates
    }

    /// Analyzes one batch of independent candidates, and drops those that fail.
    pub fn verify_batch(
        &mut self,
        host: &mut AnalysisHost,
        settings: &Settings,
        before: &Snapshot,
    ) -> Result<PassedCandidates, String> {
        let mut batch = select_independent(&self.candidates);
        batch.truncate(self.max_batch_size);
        let edits = merge_edits(batch.iter().map(|&index| &self.candidates[index].fix));
        let after = before.capture_edited(host, settings, &edits)?;
        after.iter().for_each(|after| self.budget.charge_analysis(after));
        let new_findings = after.as_ref().map(|after| before.list_new_findings(after));
        let affected_classes: FxHashSet<&str> =
            new_findings.iter().flatten().flat_map(|finding| list_affected_classes(finding)).collect();
        // A new finding cannot be attributed to one of several candidates for its class.
        let mut candidate_counts: FxHashMap<&str, usize> = FxHashMap::default();
        for class in batch.iter().flat_map(|&index| self.candidates[index].list_classes()) {
            *candidate_counts.entry(class).or_default() += 1;
        }
        let list_exclusive_classes = |index: usize| {
            let candidate = &self.candidates[index];
            candidate.list_classes().filter(|class| candidate.field_key.is_none() || candidate_counts[class] == 1)
        };
        let (mut failed, mut passed): (Vec<usize>, Vec<usize>) = batch.iter().partition(|&&index| {
            let candidate = &self.candidates[index];
            after.as_ref().is_some_and(|after| !candidate.goals.iter().all(|goal| before.is_cleared(goal, after)))
                || list_exclusive_classes(index).any(|class| affected_classes.contains(class))
        });
        let failed_classes: FxHashSet<&str> = failed.iter().flat_map(|&it| list_exclusive_classes(it)).collect();
        let is_explained = |finding: &&Finding| list_affected_classes(finding).any(|it| failed_classes.contains(it));
        self.max_batch_size = usize::MAX;
        if !new_findings.is_some_and(|findings| findings.iter().all(is_explained)) {
            passed.clear();
            match batch[..] {
                [only] => failed = vec![only],
                _ if failed.is_empty() => self.max_batch_size = batch.len() / 2,
                _ => {}
            }
        }
        self.remove_candidates(&failed);
        let indices = Vec::from_iter(passed.iter().map(|&index| index - failed.partition_point(|&it| it < index)));
        Ok(PassedCandidates { is_whole_batch: indices.len() == batch.len(), indices })
    }

    /// `passed` is the result of the last call of [`verify_batch`](Self::verify_batch).
    pub fn take_candidates(&mut self, passed: &PassedCandidates) -> Vec<Candidate<'s>> {
        self.remove_candidates(&passed.indices)
    }

    fn remove_candidates(&mut self, sorted_indices: &[usize]) -> Vec<Candidate<'s>> {
        let mut indices = 0..;
        let is_removed = |_: &mut _| indices.next().is_some_and(|index| sorted_indices.binary_search(&index).is_ok());
        self.candidates.extract_if(.., is_removed).collect()
    }
}

/// The classes of `finding`, and the classes that enclose them.
fn list_affected_classes(finding: &Finding) -> impl Iterator<Item = &str> {
    finding.classes.iter().flat_map(|name| name.match_indices('$').map(|(end, _)| &name[..end]).chain([name.as_str()]))
}

/// The edits of independent `fixes`, sorted. One that several of them have, such as an import, occurs once.
pub fn merge_edits<'f>(fixes: impl Iterator<Item = &'f Fix>) -> Vec<FileEdit> {
    let mut edits: Vec<FileEdit> = fixes.flat_map(|fix| fix.edits.iter().cloned()).collect();
    sort_edits(&mut edits);
    edits.dedup();
    edits
}

/// Candidates that share no class or are for different fields, and whose edits are equal or do not touch.
fn select_independent(candidates: &[Candidate]) -> Vec<usize> {
    let (mut reserved_classes, mut reserved_fields) = (FxHashSet::default(), FxHashSet::default());
    let mut selected_edits: FxHashMap<&Path, BTreeMap<usize, &FileEdit>> = FxHashMap::default();
    // The last fix of a file may remove an import, which it finds unused only after the others are applied.
    let field_fixes = candidates.iter().enumerate().filter(|(_, candidate)| candidate.field_key.is_some());
    let last_indices: FxHashMap<&Path, usize> =
        field_fixes.map(|(index, it)| (&*it.fix.edits[0].path, index)).collect();
    let mut field_owners = FxHashSet::default();
    let mut selected = Vec::new();
    for (index, candidate) in candidates.iter().enumerate() {
        let touches_selected = |edit: &FileEdit| {
            let preceding =
                selected_edits.get(&*edit.path).and_then(|edits| edits.range(..=edit.byte_range.end).next_back());
            preceding.is_some_and(|(_, &other)| other != edit && other.byte_range.end >= edit.byte_range.start)
        };
        let path = &*candidate.fix.edits[0].path;
        let mut is_independent = !candidate.list_classes().any(|class| reserved_classes.contains(class))
            && !candidate.fix.edits.iter().any(touches_selected);
        // A skipped candidate still makes its reservation, so that a less preferred one does not overtake it.
        if let Some(field_key) = &candidate.field_key {
            is_independent &= reserved_fields.insert((path, field_key));
            is_independent &= last_indices[path] != index || !selected_edits.contains_key(path);
            field_owners.extend(candidate.list_classes());
        } else {
            is_independent &= !candidate.list_classes().any(|class| field_owners.contains(class));
            reserved_classes.extend(candidate.list_classes());
        }
        if is_independent {
            for edit in &candidate.fix.edits {
                selected_edits.entry(&edit.path).or_default().insert(edit.byte_range.start, edit);
            }
            selected.push(index);
        }
    }
    selected
}
