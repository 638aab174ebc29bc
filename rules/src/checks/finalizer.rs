use crate::names::format_class_name;
use crate::{Consequence, Finding, Group, Rule, Severity};
use clinit_analysis::find_methods_mentioning;
use clinit_ir::{AccessFlags, CallKind, CodeLocation, MethodId, Op, name};
use clinit_native_image::Analysis;

pub static RULE: Rule = Rule {
    name: "finalizer",
    group: Group::Jvm,
    severity: Severity::Warning,
    consequence: Consequence::MissingSideEffect,
    page: include_str!("finalizer.md"),
};

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    let methods = find_methods_mentioning(analysis.program, &[name!("finalize")]).into_iter();
    methods.filter(|&method| is_finalizer(analysis, method)).map(|method| build_finding(analysis, method)).collect()
}

fn is_finalizer(analysis: &Analysis, method: MethodId) -> bool {
    let program = analysis.program;
    let has_effect = |op: &Op| match op {
        Op::Call(CallKind::Special, callee) => callee.name() != "finalize",
        Op::Constant(_) | Op::Unknown | Op::Copy => false,
        _ => true,
    };
    method.name == "finalize"
        && analysis.workspace.is_reported_class(method.class)
        && program.declarations().signature(method).parameters.is_empty()
        && !program.declarations().signature(method).flags.contains(AccessFlags::STATIC)
        && program
            .bodies()
            .code(method)
            .is_some_and(|code| code.instructions().any(|instruction| has_effect(&instruction.op)))
}

fn build_finding(analysis: &Analysis, method: MethodId) -> Finding {
    let location = CodeLocation { class: method.class, span: analysis.program.declarations().signature(method).span };
    let class = format_class_name(analysis.program, method.class);
    let message = match analysis.project.uses_native_image {
        true => format!("Finalizer of {class} never runs in a native image."),
        false => {
            format!("Finalizer of {class} may never run. Finalization is deprecated for removal, and can be disabled.")
        }
    };
    Finding {
        help: "Release the resource in `close()`, with a `java.lang.ref.Cleaner` as a fallback.".into(),
        ..Finding::new(&RULE, analysis, &[method.class], location, message)
    }
}
