//! Access to the interpreter's summaries for one workspace.

use clinit_database::{Program, Workspace};
use clinit_interpreter::{ApiTable, Summary, SummaryCache, SummaryKey};
use std::sync::Arc;

#[derive(Clone, Copy)]
pub struct SummaryProvider<'w> {
    workspace: &'w Workspace,
    cache: &'w SummaryCache,
}

impl<'w> SummaryProvider<'w> {
    /// `cache` must have no summary that an edit of `workspace` has invalidated.
    pub fn new(workspace: &'w Workspace, cache: &'w SummaryCache) -> Self {
        Self { workspace, cache }
    }

    /// Computes the summary unless it is cached. Unwinds if the workspace is interrupted.
    pub fn get(self, key: SummaryKey) -> Arc<Summary> {
        self.workspace.unwind_if_interrupted();
        self.cache.get(self.program(), key)
    }

    pub fn workspace(self) -> &'w Workspace {
        self.workspace
    }

    pub fn program(self) -> &'w Program {
        self.workspace.program()
    }

    pub fn api_table(self) -> &'w ApiTable {
        self.cache.api_table()
    }
}
