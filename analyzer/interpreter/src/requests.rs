//! Resolves the requests between summaries, and cyclic ones deterministically.
//!
//! An evaluation that needs another summary evaluates it at once. Each evaluation waits for at most one other, so
//! which cycles of waits arise does not depend on the order or the thread in which summaries are requested. A cycle is
//! cut at an edge that depends only on its members, and the evaluation at that edge goes on without the summary.

use crate::store::{StoreContents, SummaryStore};
use crate::summary::{Dependencies, Summary, SummaryKey};
use clinit_database::Program;
use clinit_ir::ensure_stack;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::cell::RefCell;
use std::sync::Arc;

/// The evaluations above this depth of the request stack are abandoned, because an edge below them was cut.
#[derive(Clone, Copy, Debug)]
pub struct Cancelled {
    requester_depth: usize,
}

type Evaluate<'a> = &'a dyn Fn(&RequestStack, &SummaryKey) -> Result<Summary, Cancelled>;

/// The evaluations that are in progress on one thread, each waiting for the next.
pub struct RequestStack<'a> {
    store: &'a SummaryStore,
    program: &'a Program,
    evaluate: Evaluate<'a>,
    keys: RefCell<IndexSet<SummaryKey, FxBuildHasher>>,
}

impl<'a> RequestStack<'a> {
    pub fn new(store: &'a SummaryStore, program: &'a Program, evaluate: Evaluate<'a>) -> Self {
        Self { store, program, evaluate, keys: RefCell::default() }
    }

    /// The summary of `key`, or `None` if the edge to it from the evaluation on top of the stack is cut.
    pub fn request(&self, key: &SummaryKey) -> Result<Option<Arc<Summary>>, Cancelled> {
        let depth = self.keys.borrow().len();
        let edge = self.keys.borrow().last().map(|requester| (*requester, *key));
        loop {
            let mut store = self.store.lock();
            if edge.as_ref().is_some_and(|edge| store.cut_edges.contains_key(edge)) {
                return Ok(None);
            }
            if let Some(summary) = store.summaries.get(key) {
                return Ok(Some(summary.clone()));
            }
            if let Some(start) = self.keys.borrow().get_index_of(key) {
                let requester_depth = self.cut_cycle(&mut store, start) + 1;
                return if requester_depth == depth { Ok(None) } else { Err(Cancelled { requester_depth }) };
            }
            drop(store);
            self.keys.borrow_mut().insert(*key);
            let result = ensure_stack(|| (self.evaluate)(self, key));
            self.keys.borrow_mut().pop();
            match result {
                Ok(summary) => _ = self.store.lock().summaries.entry(*key).or_insert_with(|| Arc::new(summary)),
                Err(cancelled) if cancelled.requester_depth == depth => {}
                Err(cancelled) => return Err(cancelled),
            }
        }
    }

    pub fn record_cancelled(&self, key: SummaryKey, dependencies: Dependencies) {
        self.store.lock().cancelled.insert((key, dependencies));
    }

    /// Cuts the cycle that begins at the index `start` of the stack, and returns the index of the edge's requester.
    fn cut_cycle(&self, store: &mut StoreContents, start: usize) -> usize {
        let keys = self.keys.borrow();
        let get_target = |index: usize| keys.get_index(index + 1).unwrap_or(&keys[start]);
        let get_edge = |index: usize| (keys[index], *get_target(index));
        // Another thread may have cut an edge since this one followed it.
        if let Some(index) = (start..keys.len()).find(|&index| store.cut_edges.contains_key(&get_edge(index))) {
            return index;
        }
        // The requester inlines the target, which loses no precision for a shared call and little for a short initializer.
        let get_cost = |&index: &usize| {
            let target = get_target(index);
            let code = target.method(self.program).and_then(|method| self.program.bodies().code(method));
            let size = code.map_or(0, |code| code.bodies[0].instructions.len());
            (target.initialized_class().is_some(), size, target.get_sort_key(self.program))
        };
        let index = (start..keys.len()).min_by_key(get_cost).expect("a cycle has an edge");
        store.cut_edges.insert(get_edge(index), keys.iter().skip(start).copied().collect());
        index
    }
}
