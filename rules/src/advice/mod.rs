//! The results of the `classes`, `why`, `flags` and `warmup` commands, independent of any output format.

mod classes;
mod flags;
mod policy_checker;
mod safety_text;
mod warmup;
mod why;

pub use classes::{ClassRow, list_classes};
pub use flags::{Addition, OptionPlans, Plan, PlanOptions, Removal, plan_options};
pub use safety_text::format_verdict;
pub use warmup::{WarmupOrder, compute_warmup_order};
pub use why::{ClassExplanation, RetainedState, TriggerRelation, explain_classes, find_build_time_trigger};
