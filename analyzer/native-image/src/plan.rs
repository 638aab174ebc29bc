//! The planner's result. `F` is the caller's type of finding.

use clinit_ir::ClassId;
use clinit_project::InitEntry;

/// The changes to the entries of one policy.
pub struct PolicyPlan<F> {
    /// Run-time entries first, each group sorted by name.
    pub additions: Vec<Change<F>>,
    pub removals: Vec<Change<F>>,
    pub obstacles: Vec<Obstacle>,
    /// All entries of the policy after the changes.
    pub resulting_entries: Vec<InitEntry>,
}

pub struct Change<F> {
    pub entry: InitEntry,
    pub reason: ChangeReason<F>,
}

#[derive(Clone)]
pub enum ChangeReason<F> {
    ResolvesFinding(F),
    /// The finding reports that the entry matches no class.
    UnmatchedEntry(F),
    /// The build-time entry contradicts the run-time entry for this class.
    ContradictsRunTimeEntry(ClassId),
    /// The run-time entry contradicts a build-time entry that the user cannot remove.
    ContradictsDependencyEntry,
    /// The build-time entry applies to this class, which must be deferred.
    PreventsDeferral(ClassId),
    /// The initializer of `class` triggers `deferred`, which moves to run time.
    TriggersDeferredClass {
        class: ClassId,
        deferred: ClassId,
    },
    /// The finding is about a logger that a class of a dependency retains.
    RetainedLogger(F),
    /// The run-time entry repeats the default.
    RunTimeByDefault,
    ProvedSafe,
}

/// `class` cannot be deferred, because `entry` of a dependency or framework initializes it at build time.
pub struct Obstacle {
    pub class: ClassId,
    pub entry: InitEntry,
}
