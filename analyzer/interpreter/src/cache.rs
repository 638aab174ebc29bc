//! Computes each summary once, for one API table and target environment.

use crate::api::ApiTable;
use crate::environment::TargetEnvironment;
use crate::evaluation;
use crate::requests::RequestStack;
use crate::store::SummaryStore;
use crate::summary::{Summary, SummaryKey};
use clinit_database::{Invalidation, Program};
use std::sync::Arc;

pub struct SummaryCache {
    api_table: ApiTable,
    environment: TargetEnvironment,
    store: SummaryStore,
}

impl SummaryCache {
    pub fn new(api_table: ApiTable) -> Self {
        Self { api_table, environment: TargetEnvironment::default(), store: SummaryStore::default() }
    }

    pub fn api_table(&self) -> &ApiTable {
        &self.api_table
    }

    /// Returns whether that dropped the summaries.
    pub fn set_environment(&mut self, environment: TargetEnvironment) -> bool {
        let is_changed = environment != self.environment;
        if is_changed {
            (self.environment, self.store) = (environment, SummaryStore::default());
        }
        is_changed
    }

    pub fn invalidate(&mut self, invalidation: &Invalidation) {
        self.api_table.clear_method_cache();
        match invalidation {
            Invalidation::All => self.store = SummaryStore::default(),
            Invalidation::Partial(changes) => self.store.lock().apply_changes(changes),
        }
    }

    pub fn get(&self, program: &Program, key: SummaryKey) -> Arc<Summary> {
        let evaluate = |requests: &RequestStack, key: &SummaryKey| {
            evaluation::evaluate(program, &self.api_table, &self.environment, requests, key)
        };
        let summary = RequestStack::new(&self.store, program, &evaluate).request(&key);
        summary.ok().flatten().expect("a request from an empty stack is in no cycle")
    }
}
