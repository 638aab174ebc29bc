use crate::finding_builder::{build_steps, downgrade_if_low_confidence};
use crate::names::{format_callee_name, format_class_name};
use crate::trace::TraceLabel;
use crate::{Consequence, Finding, Group, Rule, Severity};
use clinit_analysis::{CallSite, find_call_sites};
use clinit_interpreter::AbstractArgument;
use clinit_ir::Constant;
use clinit_native_image::{Analysis, Policy};
use clinit_project::GraalVmVersion;

pub static RULE: Rule = Rule {
    name: "unsupported-api",
    group: Group::Image,
    severity: Severity::Warning,
    consequence: Consequence::RunTimeFailure,
    page: include_str!("unsupported_api.md"),
};

const API_CATEGORIES: [&str; 7] =
    ["thread-control", "security-manager", "define-class", "instrument", "transformer", "signal", "shutdown-hook"];

const EXIT_HANDLERS_OPTION: &str = "--install-exit-handlers";

/// What a call does in an image, and the fix.
struct Outcome {
    consequence: Consequence,
    /// A verb phrase.
    description: &'static str,
    fix: Fix,
}

enum Fix {
    /// A sentence that says how to change the code.
    Code(&'static str),
    /// An option of `native-image`.
    Option(&'static str),
}

pub fn check(analysis: &Analysis) -> Vec<Finding> {
    let check_in_each_image = |site: &CallSite| {
        let policies = analysis.policies.find_indices(site.method.class);
        policies.into_iter().find_map(|index| build_finding(analysis, &analysis.policies[index], site))
    };
    find_call_sites(analysis.summaries, &API_CATEGORIES)
        .iter()
        .filter(|site| analysis.image_contents().may_run_in_image(site))
        .filter_map(check_in_each_image)
        .collect()
}

/// `None` if the call works in the image.
fn find_outcome(analysis: &Analysis, policy: &Policy, site: &CallSite) -> Option<Outcome> {
    use Consequence::{MissingSideEffect, RunTimeFailure};
    let has_handlers = policy.image.map_or(policy.version >= GraalVmVersion::V25, |image| image.installs_exit_handlers);
    let loads_classes = || {
        policy.image.is_some_and(|image| image.allows_runtime_class_loading)
            || analysis.image_contents().has_predefined_classes()
    };
    let (transform, add_handlers) =
        (Fix::Code("Transform the classes during the build."), Fix::Option(EXIT_HANDLERS_OPTION));
    let (consequence, description, fix) = match site.call.category.as_str() {
        "thread-control" => {
            (RunTimeFailure, "throws in a native image", Fix::Code("Interrupt the thread, or have it poll a flag."))
        }
        "security-manager" if site.call.arguments.first()?[..] == [AbstractArgument::Constant(Constant::Null)] => {
            return None;
        }
        "security-manager" => (
            RunTimeFailure,
            if policy.version >= GraalVmVersion::V25 { "throws in a native image" } else { "aborts a native image" },
            Fix::Code("Sandbox the process externally, or skip the call when `ImageInfo.inImageCode()` is true."),
        ),
        "define-class" if loads_classes() => return None,
        "define-class" => (
            RunTimeFailure,
            "throws in a native image, which cannot define classes",
            Fix::Code("Generate the class during the build, or define it in the initializer of a build-time class."),
        ),
        "instrument" => (RunTimeFailure, "throws in a native image, whose classes are immutable", transform),
        "transformer" => (MissingSideEffect, "has no effect in a native image", transform),
        _ if has_handlers => return None,
        "signal" => (RunTimeFailure, "requires signal handling, which this image lacks", add_handlers),
        _ => (MissingSideEffect, "adds a hook that this image does not run on SIGTERM or SIGINT", add_handlers),
    };
    Some(Outcome { consequence, description, fix })
}

fn build_finding(analysis: &Analysis, policy: &Policy, site: &CallSite) -> Option<Finding> {
    let Outcome { consequence, description, fix } = find_outcome(analysis, policy, site)?;
    let (api, class) = (format_callee_name(analysis.program, site.call.callee), site.method.class);
    let message =
        format!("Unsupported API: {} calls `{api}`, which {description}.", format_class_name(analysis.program, class));
    let is_likely = analysis.project.uses_native_image && !analysis.policies.is_outside_images(policy);
    let (help, required_option) = match fix {
        Fix::Code(help) => (help.to_owned(), None),
        Fix::Option(option) => (format!("Build the image with `{option}`."), Some(option)),
    };
    Some(Finding {
        severity: downgrade_if_low_confidence(
            if is_likely { RULE.severity } else { Severity::Note },
            site.point.path_flags,
        ),
        consequence,
        trace: build_steps(
            analysis,
            vec![TraceLabel { location: site.point.location, text: description.into() }],
            None,
        ),
        help,
        required_option,
        subject: format!("{} {api}", site.method.name),
        ..Finding::new(&RULE, analysis, &[class], site.point.location, message)
    })
}
