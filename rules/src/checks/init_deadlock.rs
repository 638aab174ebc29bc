use crate::finding_builder::{build_steps, find_reported_location};
use crate::names::format_class_name;
use crate::rule::CYCLE_RULE_NAME;
use crate::suppression::Suppressions;
use crate::trace::{label_entry, label_path};
use crate::{Consequence, Finding, Group, Rule, Severity};
use clinit_analysis::{Deadlock, Edge, EntryKind, find_deadlocks, find_remaining_deadlocks};
use clinit_ir::AccessFlags;
use clinit_native_image::Analysis;
use rustc_hash::FxHashSet;

pub static RULE: Rule = Rule {
    name: CYCLE_RULE_NAME,
    group: Group::Jvm,
    severity: Severity::Warning,
    consequence: Consequence::Deadlock,
    page: include_str!("init_deadlock.md"),
};

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    find_deadlocks(&analysis.graph, &analysis.cycles)
        .iter()
        .filter_map(|deadlock| build_finding(analysis, deadlock))
        .collect()
}

/// The deadlocks that remain in suppressed cycles without the edges that the suppressions cover.
pub fn check_suppressed_cycles(analysis: &Analysis, suppressions: &mut Suppressions) -> Vec<Finding> {
    let mut findings = Vec::new();
    for deadlock in find_deadlocks(&analysis.graph, &analysis.cycles) {
        if !build_finding(analysis, &deadlock).is_some_and(|finding| suppressions.match_finding(&finding)) {
            continue;
        }
        let get_key = |edge: &Edge| (edge.from, edge.to, edge.event_index);
        let is_suppressed = |edge: &&Edge| {
            let steps = label_path(analysis, &[**edge]);
            steps
                .iter()
                .filter(|step| suppressions.match_location(&RULE, &analysis.program.loader().locate(step.location)))
                .count()
                > 0
        };
        let edges = deadlock.cycle.nodes.iter().flat_map(|&node| &analysis.graph.node(node).edges);
        let suppressed: FxHashSet<_> =
            edges.filter(|edge| deadlock.cycle.contains(edge.to)).filter(is_suppressed).map(get_key).collect();
        let remaining =
            find_remaining_deadlocks(&analysis.graph, &deadlock, &|edge| !suppressed.contains(&get_key(edge)));
        findings.extend(remaining.iter().filter_map(|deadlock| build_finding(analysis, deadlock)));
    }
    findings
}

fn build_finding(analysis: &Analysis, deadlock: &Deadlock) -> Option<Finding> {
    let [first, second] = [0, 1].map(|index| format_class_name(analysis.program, deadlock.classes[index]));
    let [mut first_labels, mut second_labels] = [0, 1].map(|index| label_path(analysis, &deadlock.paths[index]));
    let class_locations = deadlock.classes.iter().map(|&class| analysis.program.declarations().class_location(class));
    let location = find_reported_location(
        analysis,
        first_labels.iter().chain(&second_labels).map(|label| label.location).chain(class_locations),
    )?;
    first_labels.last_mut()?.text += " and blocks";
    second_labels.last_mut()?.text += " and blocks";
    let size_sentence = match deadlock.classes.len() {
        2 => String::new(),
        count => format!(" The cycle has {count} classes."),
    };
    let entry_kinds = [0, 1].map(|index| deadlock.cycle.find_entry_kind(deadlock.paths[index][0].from));
    let unused = [&first, &second].into_iter().zip(entry_kinds).find(|(_, kind)| *kind == Some(EntryKind::Potential));
    let entry_sentence = unused.map(|(class, _)| describe_potential_entry(class)).unwrap_or_default();
    let message = format!(
        "Class initialization deadlock between {first} and {second}. Thread 1 initializes {first} and waits for {second}, while thread 2 initializes {second} and waits for {first}.{size_sentence}{entry_sentence}"
    );
    let build_thread_steps = |index: usize, labels| {
        let labels = [label_entry(analysis.program, entry_kinds[index]), labels].concat();
        build_steps(analysis, labels, Some(index as u8 + 1))
    };
    Some(Finding {
        severity: if deadlock.is_hazard() { RULE.severity } else { Severity::Note },
        trace: [build_thread_steps(0, first_labels), build_thread_steps(1, second_labels)].concat(),
        help: build_help(analysis, deadlock, entry_kinds[1]),
        ..Finding::new(&RULE, analysis, &deadlock.classes, location, message)
    })
}

/// A sentence on why a finding that depends on the potential entry point `class` is a note.
pub(super) fn describe_potential_entry(class: &str) -> String {
    format!(" No code in its package triggers {class} first, so that takes reflection or a new use.")
}

fn build_help(analysis: &Analysis, deadlock: &Deadlock, second_entry: Option<EntryKind>) -> String {
    let program = analysis.program;
    let [first, second] = [0, 1].map(|index| format_class_name(program, deadlock.classes[index]));
    let is_hierarchy = deadlock.paths[1].iter().all(|edge| edge.event_index.is_none());
    let mut help = match is_hierarchy {
        true => format!("Move the static state of {first} that depends on {second} into a nested holder class"),
        false => {
            format!("Move the state that {first} and {second} share into a third class, or compute it on first use")
        }
    };
    if matches!(second_entry, Some(EntryKind::Used(_))) {
        help += &format!(", or initialize {first} before the first step of thread 2");
    } else if is_hierarchy && can_become_private(analysis, deadlock) {
        help += &format!(", or make {second} private if no other file uses it");
    }
    help.push('.');
    if let Some(entry) = deadlock.safe_entry {
        let entry = format_class_name(program, entry);
        help += &format!(" If the API cannot change, initialize {entry} before any other thread starts.");
    }
    help
}

/// Whether the second class is a member class of the first that may have the modifier `private`, and lacks it.
fn can_become_private(analysis: &Analysis, deadlock: &Deadlock) -> bool {
    let header = analysis.program.declarations().header(deadlock.classes[1]);
    header.outer == Some(deadlock.classes[0])
        && !header.flags.intersects(AccessFlags::PRIVATE | AccessFlags::LOCAL)
        && !analysis.program.hierarchy().is_interface(deadlock.classes[0])
}
