//! Automatic fixes: edits of source and build files, each verified by analyzing the edited text.

mod batch;
mod budget;
mod diff;
mod engine;
mod options;
mod overlay;
mod snapshot;
mod source;

pub use budget::VerificationLimit;
pub use diff::FileChange;
pub use engine::{AppliedFix, FixOutcome, Fixer, OmittedFixes, RejectedFix};

use clinit_text::{FileEdit, sort_edits};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// An imperative phrase, with code in backticks.
    pub title: String,
    pub applicability: Applicability,
    /// Ordered by file and offset, without overlaps.
    pub edits: Vec<FileEdit>,
}

/// Whether a fix is safe and, if not, why. Ordered by preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Applicability {
    /// Keeps the API and the behavior on a JVM.
    Safe,
    ChangesTiming,
    ChangesApi,
    /// Adds Native Image options to a project that has none. They bind every image that includes it.
    AddsConfiguration,
}

impl Fix {
    /// `None` if there are no `edits`, or if they overlap.
    fn new(title: String, applicability: Applicability, mut edits: Vec<FileEdit>) -> Option<Self> {
        (!edits.is_empty() && sort_edits(&mut edits)).then_some(Self { title, applicability, edits })
    }

    pub fn is_safe(&self) -> bool {
        self.applicability == Applicability::Safe
    }

    /// The title and, for an unsafe fix, the reason.
    pub fn format_description(&self) -> String {
        let reason = match self.applicability {
            Applicability::Safe => return self.title.clone(),
            Applicability::ChangesTiming => "changes when code runs",
            Applicability::ChangesApi => "changes the API",
            Applicability::AddsConfiguration => "adds Native Image configuration",
        };
        format!("{} (unsafe: {reason})", self.title)
    }
}
