//! Stores the finished summaries, and keeps them current across edits.

use crate::summary::{Dependencies, Import, Summary, SummaryKey};
use clinit_database::{Changes, SpanShift};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Default)]
pub struct SummaryStore(Mutex<StoreContents>);

#[derive(Default)]
pub struct StoreContents {
    pub summaries: FxHashMap<SummaryKey, Arc<Summary>>,
    /// The requester and the target of each cut edge, with the members of its cycle.
    pub cut_edges: FxHashMap<(SummaryKey, SummaryKey), Vec<SummaryKey>>,
    /// The evaluations that a cut ended. The cut depends on them.
    pub cancelled: FxHashSet<(SummaryKey, Dependencies)>,
}

/// For each key, the keys whose evaluation depends on it.
type Dependents = FxHashMap<SummaryKey, Vec<SummaryKey>>;

impl SummaryStore {
    pub fn lock(&self) -> MutexGuard<'_, StoreContents> {
        self.0.lock().expect("no thread panics while it holds the lock")
    }
}

impl StoreContents {
    /// Drops the summaries that depend on `changes`, directly or through other summaries, and moves the others' spans.
    pub fn apply_changes(&mut self, changes: &Changes) {
        let method_owners = changes.methods.iter().map(|&(class, _)| class).collect();
        let changed = self.list_dependencies().filter(|(_, it)| it.is_changed(changes, &method_owners));
        let changed: Vec<SummaryKey> = changed.map(|(key, _)| *key).collect();
        let has_shifted_spans =
            |it: &Dependencies| it.contains_any(changes.span_shifts.iter().flat_map(|shifted| &shifted.classes));
        let shifted: Vec<SummaryKey> =
            self.list_dependencies().filter(|(_, it)| has_shifted_spans(it)).map(|it| *it.0).collect();
        if changed.is_empty() && shifted.is_empty() {
            return;
        }
        let dependents = self.index_dependents();
        let stale = find_transitive_dependents(&dependents, changed);
        self.cut_edges.retain(|(requester, _), _| !stale.contains(requester));
        self.cancelled.retain(|(key, _)| !stale.contains(key));
        stale.iter().for_each(|key| _ = self.summaries.remove(key));
        self.update_locations(
            find_transitive_dependents(&dependents, shifted),
            &changes.span_shifts,
            has_shifted_spans,
        );
    }

    fn list_dependencies(&self) -> impl Iterator<Item = (&SummaryKey, &Dependencies)> {
        let finished = self.summaries.iter().map(|(key, summary)| (key, &summary.dependencies));
        finished.chain(self.cancelled.iter().map(|(key, dependencies)| (key, dependencies)))
    }

    fn index_dependents(&self) -> Dependents {
        let requests = self.list_dependencies().flat_map(|(key, it)| it.summaries.iter().map(move |used| (used, key)));
        let cycles =
            self.cut_edges.iter().flat_map(|((requester, _), members)| members.iter().map(move |it| (it, requester)));
        let mut dependents = Dependents::default();
        requests.chain(cycles).for_each(|(used, user)| dependents.entry(*used).or_default().push(*user));
        dependents
    }

    /// A summary is shared with its importers, which `keys` must include. So each is detached from its imports, the
    /// importers first, then changed in place, and attached again in the reverse order.
    fn update_locations(
        &mut self,
        keys: FxHashSet<SummaryKey>,
        edits: &[SpanShift],
        has_shifted_spans: impl Fn(&Dependencies) -> bool,
    ) {
        let mut pending_summaries: FxHashMap<_, _> =
            keys.iter().filter_map(|key| self.summaries.remove_entry(key)).collect();
        let (mut worklist, mut detached) = (Vec::from_iter(keys), Vec::new());
        while let Some(key) = worklist.pop() {
            match pending_summaries.remove(&key).map(Arc::try_unwrap) {
                Some(Ok(mut summary)) => {
                    let imports: Vec<_> = summary.imports.drain(..).map(|it| (it.summary.key, it.field)).collect();
                    worklist.extend(imports.iter().map(|&(key, _)| key));
                    detached.push((summary, imports));
                }
                Some(Err(imported)) => _ = pending_summaries.insert(key, imported),
                None => {}
            }
        }
        assert!(pending_summaries.is_empty(), "no analysis outlives an edit");
        for (mut summary, imports) in detached.into_iter().rev() {
            if has_shifted_spans(&summary.dependencies) {
                summary.update_locations(|location| edits.iter().for_each(|edit| edit.update_location(location)));
            }
            let attach = |(key, field)| Import { summary: self.summaries[&key].clone(), field };
            summary.imports.extend(imports.into_iter().map(attach));
            self.summaries.insert(summary.key, Arc::new(summary));
        }
    }
}

/// Includes the keys of `worklist`.
fn find_transitive_dependents(dependents: &Dependents, mut worklist: Vec<SummaryKey>) -> FxHashSet<SummaryKey> {
    let mut visited = FxHashSet::default();
    while let Some(key) = worklist.pop() {
        if visited.insert(key) {
            worklist.extend(dependents.get(&key).into_iter().flatten());
        }
    }
    visited
}
