//! How far the path to a hazard supports a finding about it.

use crate::{Finding, Severity};
use clinit_analysis::{RetainedKind, RetainedValue};
use clinit_database::{ClassOrigin, Program};
use clinit_interpreter::{HazardEffect, HazardKind, PathFlags, ProgramPoint, Summary};

/// The highest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    High,
    /// A dependency opens the resource or draws the value under an undecided condition, which is usually a setting.
    Optional,
    /// Only the fallback summary of a call, which may retain any argument, has the path.
    Approximated,
    Low,
}

impl Confidence {
    pub fn from_path_flags(flags: PathFlags) -> Self {
        if flags.is_low_confidence() || flags.contains(PathFlags::APPROXIMATED | PathFlags::MULTIPLY_CONDITIONAL) {
            Self::Low
        } else if flags.contains(PathFlags::APPROXIMATED) {
            Self::Approximated
        } else {
            Self::High
        }
    }

    pub fn from_value(program: &Program, value: &RetainedValue) -> Self {
        let may_be_optional = matches!(value.kind, RetainedKind::Hazard(hazard)
            if matches!(hazard.kind, HazardKind::Handle | HazardKind::Thread) || hazard.effect == HazardEffect::RandomOutput);
        match Self::from_path_flags(value.get_path_flags()) {
            confidence if !is_conditional_in_dependency(program, value.summary, value.kind.point()) => confidence,
            Self::High if may_be_optional => Self::Optional,
            Self::High => Self::High,
            _ => Self::Low,
        }
    }

    pub fn limit_severity(self, mut finding: Finding) -> Finding {
        let (max_severity, caveat) = match self {
            Self::High => return finding,
            Self::Optional => (Severity::Warning, " That depends on a condition in the dependency, such as a setting."),
            Self::Approximated => (Severity::Warning, " A call on the path exceeds a limit, and is over-approximated."),
            Self::Low => (Severity::Note, ""),
        };
        if finding.severity > max_severity {
            finding.severity = max_severity;
            finding.message += caveat;
        }
        finding
    }
}

/// Whether the first undecided condition before `point` is in the code of a dependency.
fn is_conditional_in_dependency(program: &Program, summary: &Summary, point: ProgramPoint) -> bool {
    let condition = summary.find_first_conditional_point(point);
    condition.is_some_and(|point| program.classes().origin(point.location.class) == ClassOrigin::Dependency)
}
