//! The classes that a JVM application might initialize at start-up, in a safe order.

use crate::names::format_class_name;
use clinit_analysis::{InitializationFailure, compute_initialization_order, select_cycle_entries};
use clinit_database::ClassOrigin;
use clinit_interpreter::SummaryKey;
use clinit_ir::ClassId;
use clinit_native_image::Analysis;
use rustc_hash::FxHashSet;

pub struct WarmupOrder {
    /// Binary names.
    pub classes: Vec<&'static str>,
    /// The classes that fail in every order, each with the reason as a clause.
    pub omitted_classes: Vec<(&'static str, String)>,
}

/// Orders the classes of the project's cycles and the other classes whose initializers have effects. With `only_cycles`,
/// lists only those that the hazards of the cycles require.
pub fn compute_warmup_order(analysis: &Analysis, only_cycles: bool) -> WarmupOrder {
    let program = analysis.program;
    let is_in_scope =
        |class| program.classes().origin(class) == ClassOrigin::Main && analysis.workspace.is_reported_class(class);
    let cycles = analysis.cycles.iter().map(|cycle| &cycle.classes);
    let cycles = cycles.filter(|classes| classes.len() > 1 && classes.iter().any(|&class| is_in_scope(class)));
    let in_cycles: FxHashSet<ClassId> = cycles.flatten().copied().collect();
    let has_effects = |class| {
        let summary = analysis
            .graph
            .find_node(SummaryKey::ClassInitializer(class))
            .map(|node| &analysis.graph.node(node).summary);
        summary.is_some_and(|summary| !summary.events.is_empty() || summary.incompleteness.is_some())
    };
    let order = compute_initialization_order(&analysis.graph, &analysis.cycles);
    let entries = only_cycles.then(|| select_cycle_entries(&analysis.graph, &analysis.cycles, &order.classes));
    let is_included = |class| match &entries {
        Some(entries) => entries.contains(&class) && in_cycles.contains(&class),
        None => in_cycles.contains(&class) || (is_in_scope(class) && has_effects(class)),
    };
    let failures = order.failures.into_iter().filter(|&(class, _)| is_in_scope(class));
    let omitted_classes = failures.map(|(class, failure)| {
        let reason = match failure {
            InitializationFailure::Deadlock => {
                "its initializer waits for a thread that blocks on its initialization".to_owned()
            }
            InitializationFailure::Exception => "its initializer throws in every order".to_owned(),
            InitializationFailure::FailedDependency(other) => {
                format!("it triggers {}, which deadlocks or throws", format_class_name(analysis.program, other))
            }
        };
        (program.classes().name(class).as_str(), reason)
    });
    let omitted_classes: Vec<_> = omitted_classes.collect();
    // Two modules may each have a class of one name.
    let mut seen: FxHashSet<&str> = omitted_classes.iter().map(|(name, _)| *name).collect();
    let names = order
        .classes
        .into_iter()
        .filter(|&class| is_included(class))
        .map(|class| program.classes().name(class).as_str());
    WarmupOrder { classes: names.filter(|name| seen.insert(name)).collect(), omitted_classes }
}
