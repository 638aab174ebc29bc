//! Finds the calls of tracked APIs in all application code, whether or not an initializer reaches them.

use crate::method_search::{list_compiled_classes, list_keyword_occurrences};
use crate::summaries::SummaryProvider;
use crate::traversal::Worklist;
use clinit_database::{ClassOrigin, Program};
use clinit_interpreter::{ApiModel, Event, EventKind, ProgramPoint, SummaryKey, TrackedCall};
use clinit_ir::{AccessFlags, CallKind, Callee, ClassId, MethodId, Name, Op, name};
use rayon::prelude::*;

#[derive(Clone, Debug)]
pub struct CallSite {
    /// The method that contains the call.
    pub method: MethodId,
    pub point: ProgramPoint,
    pub call: TrackedCall,
}

/// The calls of the APIs in `categories`. The category `link` selects `invokedynamic` with a custom bootstrap method.
/// Excludes test classes, which are in no image.
#[tracing::instrument(skip(summaries))]
pub fn find_call_sites(summaries: SummaryProvider, categories: &[&str]) -> Vec<CallSite> {
    let program = summaries.program();
    let tracked = summaries.api_table().list_tracked_keywords().into_iter();
    let keywords: Vec<Name> =
        tracked.filter(|(category, _)| categories.contains(category)).map(|(_, keyword)| keyword.into()).collect();
    let mut methods = find_methods_mentioning(program, &keywords);
    if categories.contains(&"link") {
        let has_custom_bootstrap =
            |&class: &ClassId| program.loader().class_file(class).is_some_and(|file| file.has_custom_bootstrap());
        let has_invokedynamic = |&method: &MethodId| {
            program.bodies().ops(method).any(|op| matches!(op, Op::InvokeDynamic(_))) && !methods.contains(&method)
        };
        let classes = list_compiled_classes(program).into_par_iter().filter(has_custom_bootstrap);
        let linking: Vec<_> =
            classes.flat_map_iter(|class| program.declarations().methods(class).filter(has_invokedynamic)).collect();
        methods.extend(linking);
    }
    let needs_scan = |&method: &MethodId| {
        program.classes().origin(method.class) != ClassOrigin::Test
            && program.bodies().ops(method).any(|op| may_be_tracked_call(summaries, op, categories, &keywords))
    };
    methods
        .into_par_iter()
        .filter(needs_scan)
        .flat_map_iter(|method| find_call_sites_in(summaries, method, categories))
        .collect()
}

/// A call in a lambda that `method` also invokes occurs twice, with more precise arguments the second time.
pub fn find_call_sites_in(summaries: SummaryProvider, method: MethodId, categories: &[&str]) -> Vec<CallSite> {
    let to_call_site = |event: &Event| match &event.kind {
        EventKind::TrackedCall(call) if categories.contains(&call.category.as_str()) => {
            Some(CallSite { method, point: event.point, call: (**call).clone() })
        }
        _ => None,
    };
    summaries.get(SummaryKey::CallSiteScan(method)).events.iter().filter_map(to_call_site).collect()
}

/// The application methods that may declare or call a method with one of these `names`.
///
/// In source, a name is found only if it is a keyword of the workspace's scan.
pub fn find_methods_mentioning(program: &Program, names: &[Name]) -> Vec<MethodId> {
    let occurrences = list_keyword_occurrences(program, names).into_iter();
    let in_source: Worklist<MethodId> = occurrences.filter_map(|it| it.find_method(program)).collect();
    let mut methods = Vec::from_iter(in_source.visited());
    let class_mentions_name = |&class: &ClassId| {
        let file = program.loader().class_file(class);
        file.is_some_and(|file| file.list_method_names().any(|method| names.iter().any(|name| *name == *method)))
    };
    let method_mentions_name = |&method: &MethodId| {
        names.contains(&method.name)
            || program.bodies().list_callees(method).any(|callee| names.contains(&callee.name()))
    };
    let compiled = list_compiled_classes(program).into_par_iter().filter(class_mentions_name);
    methods
        .par_extend(compiled.flat_map_iter(|class| program.declarations().methods(class).filter(method_mentions_name)));
    methods
}

/// The `native` methods of the application.
pub fn find_native_methods(program: &Program) -> Vec<MethodId> {
    let declarations = program.declarations();
    let mut methods = find_methods_mentioning(program, &[name!("native")]);
    methods
        .par_extend(list_compiled_classes(program).into_par_iter().flat_map_iter(|class| declarations.methods(class)));
    methods.retain(|&method| declarations.signature(method).flags.contains(AccessFlags::NATIVE));
    methods
}

/// A prefilter by declared target: most calls of a `stop` or a `getMethod` are of application methods.
fn may_be_tracked_call(summaries: SummaryProvider, op: &Op, categories: &[&str], keywords: &[Name]) -> bool {
    match *op {
        Op::Call(_, callee) if callee.name() != name!("<init>") && !keywords.contains(&callee.name()) => false,
        Op::Call(kind, Callee::Method(method)) => {
            let program = summaries.program();
            let category = summaries.api_table().find_method(program, method).and_then(ApiModel::category);
            let may_be_overridden = kind == CallKind::Virtual && program.classes().is_platform(method.class);
            category.map_or(may_be_overridden, |category| categories.contains(&category))
        }
        Op::Call(_, Callee::Missing { .. }) | Op::InvokeDynamic(_) => true,
        _ => false,
    }
}
