use crate::finding_builder::{build_steps, downgrade_if_low_confidence};
use crate::names::{format_callee_name, format_class_name};
use crate::trace::TraceLabel;
use crate::{Consequence, Finding, Group, Rule, Severity, SharedCause};
use clinit_analysis::{CallSite, find_call_sites};
use clinit_ir::{Callee, CodeLocation, MethodId, Op};
use clinit_native_image::Analysis;
use clinit_project::GraalVmVersion;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

pub static RULE: Rule = Rule {
    name: "invokedynamic",
    group: Group::Image,
    severity: Severity::Warning,
    consequence: Consequence::RunTimeFailure,
    page: include_str!("invokedynamic.md"),
};

/// The number of methods that are searched below a bootstrap method.
const MAX_METHOD_COUNT: usize = 200;

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    let mut call_sites = find_call_sites(analysis.summaries, &["retarget", "spin-class", "handle-proxy", "link"]);
    // Scala's bootstrap here runs only when a lambda is deserialized.
    call_sites.retain(|call_site| {
        analysis.image_contents().may_run_in_image(call_site) && call_site.method.name != "$deserializeLambda$"
    });
    call_sites.sort_by_key(|call_site| (call_site.point.path_flags.is_abnormal(), call_site.point.location.span));
    let mut bootstraps = FxHashMap::default();
    let check_call_site = |call_site: &CallSite| {
        let callee = call_site.call.callee;
        let (category, labels) = match call_site.call.category.as_str() {
            "link" => {
                bootstraps.entry(callee).or_insert_with(|| find_unsupported_bootstrap_call(analysis, callee)).clone()?
            }
            category => (category, Vec::new()),
        };
        build_finding(analysis, call_site, category, labels)
    };
    call_sites.iter().filter_map(check_call_site).collect()
}

/// The category of the first unsupported API that `bootstrap` reaches, and the calls that lead to it.
fn find_unsupported_bootstrap_call<'a>(
    analysis: &Analysis<'a>,
    bootstrap: Callee,
) -> Option<(&'a str, Vec<TraceLabel>)> {
    let program = analysis.program;
    let get_category = |callee| match callee {
        Callee::Method(method) => analysis.summaries.api_table().find_method(program, method)?.category(),
        Callee::Missing { owner, name } => analysis.summaries.api_table().find_missing(&owner?, &name, 0)?.category(),
    };
    let (mut queue, mut seen) = (VecDeque::from([(bootstrap, Vec::new())]), FxHashSet::<MethodId>::default());
    while let Some((callee, labels)) = queue.pop_front() {
        if let Some(category) =
            get_category(callee).filter(|category| ["retarget", "spin-class", "define-class"].contains(category))
        {
            return Some((category, labels));
        }
        let Callee::Method(method) = callee else { continue };
        let code =
            (seen.len() < MAX_METHOD_COUNT && seen.insert(method)).then(|| program.bodies().code(method)).flatten();
        for instruction in code.into_iter().flat_map(|code| code.instructions()) {
            if let Op::Call(_, next) = instruction.op {
                let label = TraceLabel {
                    location: CodeLocation { class: method.class, span: instruction.span },
                    text: format!("calls `{}`", format_callee_name(analysis.program, next)),
                };
                queue.push_back((next, labels.iter().cloned().chain([label]).collect()));
            }
        }
    }
    None
}

fn build_finding(
    analysis: &Analysis,
    call_site: &CallSite,
    category: &str,
    mut labels: Vec<TraceLabel>,
) -> Option<Finding> {
    let (effect, help) = match category {
        "retarget" if allows_retargeting(analysis, call_site) => return None,
        "retarget" => ("retargets a call site", "Store the target in a field instead."),
        "handle-proxy" if analysis.workspace.inputs().overrides.graalvm < GraalVmVersion::V25 => return None,
        _ => ("defines a class at run time", "Use a plain lambda, or call the method handle directly."),
    };
    let (api, class) = (
        format_callee_name(analysis.program, call_site.call.callee),
        format_class_name(analysis.program, call_site.method.class),
    );
    let is_bootstrap = call_site.call.category == "link";
    let message = match is_bootstrap {
        true => format!(
            "Unsupported dynamic linkage: bootstrap method `{api}` of {class} {effect}, which fails in a native image."
        ),
        false => format!("Unsupported dynamic linkage: {class} {effect} with `{api}`, which fails in a native image."),
    };
    labels.insert(
        0,
        TraceLabel {
            location: call_site.point.location,
            text: if is_bootstrap { format!("`invokedynamic` calls `{api}`") } else { effect.into() },
        },
    );
    Some(Finding {
        severity: downgrade_if_low_confidence(RULE.severity, call_site.point.path_flags),
        trace: build_steps(analysis, labels, None),
        help: if is_bootstrap { "Compile it without `invokedynamic`; for Groovy, use `@CompileStatic`." } else { help }
            .into(),
        subject: api,
        cause: Some(SharedCause::ApiCalls { caller: call_site.method.class, callee: call_site.call.callee }),
        ..Finding::new(&RULE, analysis, &[call_site.method.class], call_site.point.location, message)
    })
}

fn allows_retargeting(analysis: &Analysis, call_site: &CallSite) -> bool {
    analysis.policies.find_indices(call_site.method.class).into_iter().map(|index| &analysis.policies[index]).all(
        |policy| {
            policy.version >= GraalVmVersion::V25_6
                && policy.image.is_some_and(|image| image.allows_runtime_class_loading)
        },
    )
}
