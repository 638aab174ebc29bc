//! The errors in input files that are found while classes are loaded.

use clinit_text::Problem;
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

/// How many of the latest problems are searched for a duplicate.
const DEDUPLICATION_WINDOW: usize = 1000;

#[derive(Default)]
pub struct ProblemLog(Mutex<Vec<Problem>>);

impl ProblemLog {
    pub fn report(&self, path: &Path, message: String) {
        self.report_at(path, None, message);
    }

    pub fn report_at(&self, path: &Path, line: Option<u32>, message: String) {
        let (problem, mut problems) = (Problem { path: path.to_owned(), line, message }, self.lock());
        // Each analysis of an edited workspace reports the same problems again.
        if problems.iter().rev().take(DEDUPLICATION_WINDOW).all(|reported| *reported != problem) {
            problems.push(problem);
        }
    }

    /// Returns whether there were any.
    pub fn remove_for_path(&self, path: &Path) -> bool {
        self.lock().extract_if(.., |problem| problem.path == path).count() > 0
    }

    pub(crate) fn to_vec(&self) -> Vec<Problem> {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Problem>> {
        self.0.lock().expect("the lock is not poisoned")
    }
}
