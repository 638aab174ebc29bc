//! Bounds the work of verifying fixes. It counts interpreter steps and not time, so that the output is reproducible.

use super::snapshot::Snapshot;

use rustc_hash::FxHashSet;

/// The lower bound on the step limit, so that all fixes of a small project are verified.
const MIN_STEP_LIMIT: u64 = 500_000;
/// The cost of linking a cached summary into the graph and of running the rules on it.
const STEPS_PER_NODE: u64 = 100;

/// How much work the verification of source fixes may take.
#[derive(Clone, Copy)]
pub enum VerificationLimit {
    /// No analysis starts once those before it have cost this percentage of a lint.
    PercentOfLint(u64),
    Unlimited,
}

pub struct Budget {
    remaining_steps: u64,
    /// The evaluation ids of the last analysis, whose summaries the next one may reuse.
    cached_ids: FxHashSet<u64>,
}

impl Budget {
    pub fn new(limit: VerificationLimit, before: &Snapshot) -> Self {
        let remaining_steps = match limit {
            VerificationLimit::PercentOfLint(percent) => {
                (count_steps(before, &FxHashSet::default()) * percent / 100).max(MIN_STEP_LIMIT)
            }
            VerificationLimit::Unlimited => u64::MAX,
        };
        Self { remaining_steps, cached_ids: before.step_counts.keys().copied().collect() }
    }

    pub fn is_exhausted(&self) -> bool {
        self.remaining_steps == 0
    }

    /// Deducts the cost of the analysis behind `snapshot`.
    pub fn charge_analysis(&mut self, snapshot: &Snapshot) {
        self.remaining_steps = self.remaining_steps.saturating_sub(count_steps(snapshot, &self.cached_ids));
        self.cached_ids = snapshot.step_counts.keys().copied().collect();
    }
}

fn count_steps(snapshot: &Snapshot, cached_ids: &FxHashSet<u64>) -> u64 {
    let evaluated = snapshot.step_counts.iter().filter(|(id, _)| !cached_ids.contains(id));
    evaluated.map(|(_, step_count)| step_count).sum::<u64>() + STEPS_PER_NODE * snapshot.step_counts.len() as u64
}
