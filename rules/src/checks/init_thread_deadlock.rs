use crate::finding_builder::{build_steps, downgrade_if_low_confidence, find_reported_location};
use crate::names::format_class_name;
use crate::trace::{label_call_stack, label_path};
use crate::{Consequence, Finding, Group, Rule, Severity};
use clinit_analysis::{ThreadDeadlock, find_thread_deadlocks};
use clinit_native_image::Analysis;

pub static RULE: Rule = Rule {
    name: "init-thread-deadlock",
    group: Group::Jvm,
    severity: Severity::Error,
    consequence: Consequence::Deadlock,
    page: include_str!("init_thread_deadlock.md"),
};

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    find_thread_deadlocks(&analysis.graph).iter().filter_map(|deadlock| build_finding(analysis, deadlock)).collect()
}

fn build_finding(analysis: &Analysis, deadlock: &ThreadDeadlock) -> Option<Finding> {
    let (class, summary) = (
        format_class_name(analysis.program, deadlock.class),
        &analysis.graph.node(deadlock.path_to_class.first()?.from).summary,
    );
    let mut initializer_labels = label_path(analysis, &deadlock.path_to_wait);
    initializer_labels.extend(label_call_stack(analysis.program, summary, deadlock.wait, "waits for thread 2".into()));
    let mut task_labels = label_path(analysis, &deadlock.path_to_class);
    // The calls that lead to the spawn belong to the initializing thread.
    task_labels.drain(
        ..(label_call_stack(analysis.program, summary, deadlock.spawn, String::new()).len() - 1)
            .min(task_labels.len() - 1),
    );
    task_labels.last_mut()?.text += " and blocks";
    let location =
        find_reported_location(analysis, initializer_labels.iter().chain(&task_labels).map(|label| label.location))?;
    let (severity, outcome) =
        if deadlock.is_timed { (Severity::Warning, "stall until a timeout") } else { (RULE.severity, "deadlock") };
    let message = format!(
        "Class initialization {outcome} in {class}. Its initializer waits for a thread that blocks until {class} is initialized."
    );
    Some(Finding {
        severity: downgrade_if_low_confidence(severity, deadlock.path_flags),
        trace: [build_steps(analysis, initializer_labels, Some(1)), build_steps(analysis, task_labels, Some(2))]
            .concat(),
        help: format!(
            "Run the task on the initializing thread, or wait for it after initialization, or move the task into a class that does not use {class}."
        ),
        ..Finding::new(&RULE, analysis, &[deadlock.class], location, message)
    })
}
