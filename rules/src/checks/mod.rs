//! The rules, one file each with its manual page beside it.

mod build_time_environment;
mod build_time_handle;
mod build_time_native;
mod build_time_random;
mod build_time_thread;
mod confidence;
pub mod context;
mod dependency;
mod finalizer;
pub mod init_conflict;
pub mod init_deadlock;
mod init_lock_deadlock;
mod init_thread_deadlock;
mod invokedynamic;
mod missing_metadata;
pub mod run_time_object;
pub mod static_state;
mod template;
mod uninitialized_read;
pub mod unmatched_option;
mod unsafe_offset;
mod unsupported_api;
pub mod unused_suppression;

use crate::{Finding, Group, Rule, Severity};
use clinit_native_image::Analysis;
use clinit_project::PolicyCompleteness;
use rayon::prelude::*;

pub static RULES: &[&Rule] = &[
    &init_deadlock::RULE,
    &init_lock_deadlock::RULE,
    &init_thread_deadlock::RULE,
    &uninitialized_read::RULE,
    &build_time_random::RULE,
    &build_time_handle::RULE,
    &build_time_thread::RULE,
    &build_time_native::RULE,
    &build_time_environment::RULE,
    &init_conflict::RULE,
    &run_time_object::RULE,
    &unsafe_offset::RULE,
    &finalizer::RULE,
    &invokedynamic::RULE,
    &unsupported_api::RULE,
    &missing_metadata::RULE,
    &unmatched_option::RULE,
    &unused_suppression::RULE,
];

pub fn find_rule(name: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.name == name)
}

type Check = fn(&Analysis) -> Vec<Finding>;

/// Each check with the rules that it can report.
static CHECKS: &[(Check, &[&Rule])] = &[
    (init_deadlock::check, &[&init_deadlock::RULE]),
    (init_lock_deadlock::check, &[&init_lock_deadlock::RULE]),
    (init_thread_deadlock::check, &[&init_thread_deadlock::RULE]),
    (uninitialized_read::check, &[&uninitialized_read::RULE]),
    (static_state::check, static_state::RULES),
    (init_conflict::check, &[&init_conflict::RULE]),
    (finalizer::check, &[&finalizer::RULE]),
    (invokedynamic::check, &[&invokedynamic::RULE]),
    (unsupported_api::check, &[&unsupported_api::RULE]),
    (missing_metadata::check, &[&missing_metadata::RULE]),
    (unmatched_option::check, &[&unmatched_option::RULE]),
];

/// The findings of the enabled rules, ordered by location.
pub fn run_checks(analysis: &Analysis, is_enabled: &(dyn Fn(&Rule) -> bool + Sync)) -> Vec<Finding> {
    let checks = CHECKS.par_iter().filter(|(_, rules)| rules.iter().any(|rule| is_enabled(rule)));
    let mut findings: Vec<Finding> = checks
        .flat_map_iter(|(check, _)| check(analysis).into_iter().zip(0..).map(|(it, rank)| Finding { rank, ..it }))
        .filter(|finding| is_enabled(finding.rule))
        .map(|finding| downgrade_if_no_image(analysis, finding))
        .collect();
    fn get_identity(finding: &Finding) -> impl Ord + '_ {
        (finding.get_sort_key(), finding.rule.name, &finding.classes, &finding.subject)
    }
    // A class that is in several images is reported once, with the highest severity.
    findings.sort_by(|a, b| {
        get_identity(a).cmp(&get_identity(b)).then(b.severity.cmp(&a.severity)).then(a.rank.cmp(&b.rank))
    });
    findings.dedup_by(|a, b| get_identity(a) == get_identity(b));
    findings
}

/// An image rule gives notes in a module whose build shows that no image can contain it.
fn downgrade_if_no_image(analysis: &Analysis, finding: Finding) -> Finding {
    let (project, path) = (analysis.project, &finding.location.path);
    let is_built = |image: usize| project.images[image].policy_completeness != PolicyCompleteness::OptionsOnly;
    let has_no_image = finding.rule.group == Group::Image
        && project.find_module(path).is_some_and(|module| project.modules[module].rules_out_native_image)
        && !project.find_images(path).any(is_built);
    if has_no_image { Finding { severity: Severity::Note, ..finding } } else { finding }
}
