//! Helpers with which the checks build findings.

use crate::names::format_class_name;
use crate::trace::TraceLabel;
use crate::{Finding, Rule, Severity, Step};
use clinit_database::ClassOrigin;
use clinit_interpreter::{PathFlags, ProgramPoint, Summary};
use clinit_ir::{ClassId, CodeLocation};
use clinit_native_image::Analysis;

/// A longer trace omits its middle steps.
const MAX_STEP_COUNT: usize = 16;
const MAX_ARTIFACT_COUNT: usize = 3;

impl Finding {
    /// A finding with the rule's default severity, and no trace or help.
    pub(crate) fn new(
        rule: &'static Rule,
        analysis: &Analysis,
        classes: &[ClassId],
        location: CodeLocation,
        message: String,
    ) -> Self {
        let message = message + &describe_artifacts(analysis, classes);
        let mut classes: Vec<String> =
            classes.iter().map(|&class| analysis.program.classes().name(class).to_string()).collect();
        classes.dedup();
        Self { classes, ..Self::from_location(rule, analysis.program.loader().locate(location), message) }
    }
}

/// A sentence for each of the first dependencies that contain `classes`.
fn describe_artifacts(analysis: &Analysis, classes: &[ClassId]) -> String {
    let (program, mut seen) = (analysis.program, Vec::new());
    let dependencies =
        classes.iter().filter(|&&class| program.classes().origin(class) == ClassOrigin::Dependency).filter(|&&class| {
            let library = program.classes().library_id(class);
            !seen.contains(&library) && {
                seen.push(library);
                true
            }
        });
    let describe_artifact = |&class| {
        Some(format!(
            " {} is in {}.",
            format_class_name(analysis.program, class),
            program.classes().find_artifact_name(class)?
        ))
    };
    dependencies.filter_map(describe_artifact).take(MAX_ARTIFACT_COUNT).collect()
}

pub fn downgrade_if_low_confidence(severity: Severity, path_flags: PathFlags) -> Severity {
    if path_flags.is_low_confidence() { Severity::Note } else { severity }
}

pub fn build_steps(analysis: &Analysis, mut labels: Vec<TraceLabel>, thread: Option<u8>) -> Vec<Step> {
    if labels.len() > MAX_STEP_COUNT {
        let omitted_count = labels.drain(MAX_STEP_COUNT / 2..labels.len() - MAX_STEP_COUNT / 2).count();
        let next = &mut labels[MAX_STEP_COUNT / 2];
        next.text =
            format!("({omitted_count} more {}) {}", if omitted_count == 1 { "step" } else { "steps" }, next.text);
    }
    labels
        .into_iter()
        .map(|label| Step { location: analysis.program.loader().locate(label.location), message: label.text, thread })
        .collect()
}

/// The location in the entry method of `summary` whose call leads to `point`.
pub fn get_entry_frame_location(summary: &Summary, point: ProgramPoint) -> CodeLocation {
    summary.get_call_stack(point).first().map_or(point.location, |call| call.point.location)
}

/// The first of `locations` that is in a reported file.
pub fn find_reported_location(
    analysis: &Analysis,
    locations: impl IntoIterator<Item = CodeLocation>,
) -> Option<CodeLocation> {
    locations.into_iter().find(|location| analysis.workspace.is_reported_class(location.class))
}

/// `verb` in the third person, or with "can" on a path that depends on an undecided condition.
pub fn format_conditional_verb(verb: &str, path_flags: PathFlags) -> String {
    if path_flags.contains(PathFlags::CONDITIONAL) { format!("can {verb}") } else { format!("{verb}s") }
}
