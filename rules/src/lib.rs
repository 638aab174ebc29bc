//! The rules, their findings and messages, and the settings that filter them.

pub mod advice;
mod base_revision;
mod baseline;
mod baseline_scope;
mod checks;
mod choices;
mod filter;
mod finding;
mod finding_builder;
mod fingerprint;
pub mod fix;
mod hazard_text;
mod merge;
mod name_index;
mod names;
mod policy_text;
mod report;
mod rule;
mod settings;
mod severity;
mod suppression;
mod trace;

pub use base_revision::BaseRevision;
pub use baseline::Baseline;
pub use checks::{RULES, find_rule};
pub use choices::{describe_unknown_name, find_choice};
pub use finding::{Finding, SharedCause, Step};
pub use fingerprint::compute_fingerprints;
pub use names::format_class_name;
pub use policy_text::{build_policy_step, describe_policy_reason};
pub use report::{Report, collect_base_revision, collect_unfiltered_findings, create_baseline, lint, lint_analysis};
pub use rule::{Group, Rule};
pub use settings::{FAILING_SEVERITIES, GRAALVM_VERSIONS, Selector, Settings, read_text};
pub use severity::{Consequence, Severity};
pub use trace::{TraceLabel, describe_step};
