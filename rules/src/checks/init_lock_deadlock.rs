use super::init_deadlock::describe_potential_entry;
use crate::finding_builder::{build_steps, find_reported_location};
use crate::names::{format_class_name, format_field_name, format_member_name};
use crate::trace::{TraceLabel, label_call_stack, label_entry, label_path, label_steps};
use crate::{Consequence, Finding, Group, Rule, Severity};
use clinit_analysis::{EntryKind, LockDeadlock, LockDeadlocks, LockWait, SuppliedClassDeadlock, find_lock_deadlocks};
use clinit_database::Program;
use clinit_ir::{ClassId, FieldId, MethodId};
use clinit_native_image::Analysis;

pub static RULE: Rule = Rule {
    name: "init-lock-deadlock",
    group: Group::Jvm,
    severity: Severity::Warning,
    consequence: Consequence::Deadlock,
    page: include_str!("init_lock_deadlock.md"),
};

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    let LockDeadlocks { known_classes, supplied_classes } = find_lock_deadlocks(&analysis.graph);
    let known = known_classes.into_iter().filter_map(|deadlock| build_finding(analysis, deadlock));
    known.chain(supplied_classes.into_iter().filter_map(|it| build_supplied_class_finding(analysis, it))).collect()
}

fn build_finding(analysis: &Analysis, deadlock: LockDeadlock) -> Option<Finding> {
    let program = analysis.program;
    let (class, holder) = (format_class_name(program, deadlock.wait.class), describe_method(program, deadlock.holder));
    let lock = match (deadlock.lock_field, deadlock.lock.object) {
        (None, Some(_)) => format!("a lock of {}", format_class_name(program, deadlock.lock.owner)),
        (field, _) => describe_lock(program, deadlock.lock.owner, field),
    };
    let severity = if deadlock.is_hazard() { RULE.severity } else { Severity::Note };
    let wait_labels = label_wait(analysis, &deadlock.wait, &lock);
    let mut holder_labels = label_steps(program, deadlock.holder_trace);
    holder_labels.last_mut()?.text += " under the lock, and blocks";
    let location = find_reported_location(analysis, wait_labels.iter().chain(&holder_labels).map(|it| it.location))?;
    let mut message = format!(
        "Class initialization deadlock in {class}. Its initializer needs {lock}, which {holder} can hold on another thread while it waits for {class} to be initialized."
    );
    if deadlock.classes.len() > 1 {
        message += &format!(" {} classes can deadlock in this way.", deadlock.classes.len());
    }
    if deadlock.entry_kind == EntryKind::Potential {
        message += &describe_potential_entry(&class);
    } else if !deadlock.is_holder_reachable {
        message += &format!(" No code runs {holder} before {class} is initialized, so that takes a new use.");
    }
    let wait_labels = [label_entry(program, Some(deadlock.entry_kind)), wait_labels].concat();
    Some(Finding {
        severity,
        subject: program.classes().name(deadlock.lock.owner).to_string(),
        trace: [build_steps(analysis, wait_labels, Some(1)), build_steps(analysis, holder_labels, Some(2))].concat(),
        help: format!("Initialize {class} before {holder} takes the lock, or move that use out of the locked region."),
        ..Finding::new(&RULE, analysis, &deadlock.classes, location, message)
    })
}

fn build_supplied_class_finding(analysis: &Analysis, deadlock: SuppliedClassDeadlock) -> Option<Finding> {
    let program = analysis.program;
    let method = describe_method(program, deadlock.method);
    let lock = describe_lock(program, deadlock.lock_owner, deadlock.lock_field);
    let mut holder_labels = label_steps(program, deadlock.holder_trace);
    holder_labels.last_mut()?.text += " under the lock, which triggers the class and blocks";
    let waits: Vec<_> = deadlock.waits.iter().filter(|wait| analysis.workspace.is_reported_class(wait.class)).collect();
    let (wait_labels, waiter) = match waits.first() {
        Some(wait) => (
            label_wait(analysis, wait, &lock),
            format!("the initializer of {} does", format_class_name(program, wait.class)),
        ),
        None => (
            vec![TraceLabel {
                location: deadlock.acquisition,
                text: format!("the class's initializer waits for {lock}"),
            }],
            format!("one that calls {method} does"),
        ),
    };
    let locations = std::iter::once(deadlock.acquisition).chain(wait_labels.iter().map(|label| label.location));
    let location = find_reported_location(analysis, locations)?;
    let message = format!(
        "Class initialization deadlock in {method}. It holds {lock} while it initializes the class that its caller passes. Another thread can be in that class's initializer and need the lock, as {waiter}."
    );
    let classes = Vec::from_iter([deadlock.method.class].into_iter().chain(waits.iter().map(|wait| wait.class)));
    Some(Finding {
        subject: deadlock.method.name.to_string(),
        trace: [build_steps(analysis, wait_labels, Some(1)), build_steps(analysis, holder_labels, Some(2))].concat(),
        help: format!("Initialize the class before {method} takes the lock, or do the reflective access outside it."),
        ..Finding::new(&RULE, analysis, &classes, location, message)
    })
}

fn label_wait(analysis: &Analysis, wait: &LockWait, lock: &str) -> Vec<TraceLabel> {
    let (summary, point) = (&analysis.graph.node(wait.acquisition.0).summary, wait.acquisition.1);
    [label_path(analysis, &wait.path), label_call_stack(analysis.program, summary, point, format!("waits for {lock}"))]
        .concat()
}

fn describe_lock(program: &Program, owner: ClassId, field: Option<FieldId>) -> String {
    match field {
        Some(field) => format!("the lock of {}", format_field_name(program, field)),
        None => format!("the monitor of {}", format_class_name(program, owner)),
    }
}

fn describe_method(program: &Program, method: MethodId) -> String {
    match method.name.as_str() {
        "<clinit>" => format!("the initializer of {}", format_class_name(program, method.class)),
        "<init>" | "<fields>" => format!("a constructor of {}", format_class_name(program, method.class)),
        _ => format_member_name(program, method.class, method.name),
    }
}
