//! The model of GraalVM Native Image: when each class is initialized, what is in an image, and which options are safe.

mod analysis;
mod candidate_policy;
mod conflicts;
mod dependencies;
mod extensions;
mod features;
mod host;
mod image_contents;
mod jdk_defaults;
mod plan;
mod planner;
mod policies;
mod policy;
mod safety;
mod safety_classifier;
mod substitutions;

pub use analysis::{Analysis, Coverage};
pub use conflicts::{compute_conflict_edges, list_run_time_triggers, may_conflict};
pub use dependencies::{DependencyUsage, ReachabilityReason};
pub use features::Features;
pub use host::AnalysisHost;
pub use image_contents::{ImageContents, get_effective_hazard, is_guarded_by_image_check, is_read_only_by_initializer};
pub use jdk_defaults::JDK_ORIGIN;
pub use plan::{Change, ChangeReason, Obstacle, PolicyPlan};
pub use planner::{PolicyChecker, plan_policies};
pub use policies::PolicySet;
pub use policy::{Decision, DecisionReason, InitKind, Policy};
pub use safety::SafetyAnalysis;
pub use safety_classifier::{DependencyKind, SafetyReason, Verdict};
