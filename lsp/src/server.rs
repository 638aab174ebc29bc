//! The state that requests and notifications operate on.

use crate::client::Client;
use crate::diagnostics::PublishedDiagnostics;
use crate::rule_pages::RulePages;
use crate::session::Session;
use crate::workspace_root::PendingChanges;
use clinit_text::Problem;
use gen_lsp_types::MessageType;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Uninitialized,
    Running,
    ShutDown,
}

pub struct Server {
    pub session: Session,
    pub phase: Phase,
    /// `None` while the roots are up to date.
    pub pending_changes: Option<PendingChanges>,
    pub diagnostics: PublishedDiagnostics,
    /// Code action requests that wait for the end of the lint.
    pub deferred_requests: Vec<lsp_server::Request>,
    pub rule_pages: RulePages,
    /// The errors that were shown to the user and still apply.
    shown_errors: FxHashSet<String>,
}

impl Server {
    pub fn new(client: Client) -> Self {
        Self {
            session: Session::new(client),
            phase: Phase::Uninitialized,
            pending_changes: None,
            diagnostics: PublishedDiagnostics::default(),
            deferred_requests: Vec::new(),
            rule_pages: RulePages::default(),
            shown_errors: FxHashSet::default(),
        }
    }

    /// Updates the roots from the open documents and the file system.
    pub fn apply_pending_changes(&mut self) {
        let Some(mut changes) = self.pending_changes.take() else { return };
        let Session { client, roots, documents, .. } = &mut self.session;
        for (path, document) in documents.iter_mut() {
            if document.update_existence(path) {
                changes.edited_paths.push(path.clone());
            }
        }
        changes.edited_paths.sort();
        changes.edited_paths.dedup();
        for path in &changes.edited_paths {
            documents.get_mut(path).into_iter().for_each(|document| document.commit_if_valid(path));
        }
        changes.has_file_watcher = client.capabilities.registers_file_watchers;
        let mut errors = FxHashSet::default();
        for root in roots {
            let error = root.apply_changes(&changes, documents).err();
            match (error, &root.settings_file) {
                // Only the settings can make a readable directory fail to load.
                (Some(message), Some((path, _))) if root.path.exists() => {
                    root.configuration_error.get_or_insert(Problem { path: path.clone(), line: None, message });
                }
                (error, _) => errors.extend(error),
            }
        }
        errors.difference(&self.shown_errors).for_each(|error| client.show_message(MessageType::Error, error));
        self.shown_errors = errors;
    }
}

pub fn format_problem(problem: &Problem) -> String {
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {}", problem.path.display(), problem.message)
}
