//! The result of a check, independent of any output format.

use crate::{Consequence, Rule, Severity};
use clinit_analysis::NodeId;
use clinit_ir::{Callee, ClassId, MethodId};
use clinit_project::MetadataKind;
use clinit_text::Location;
use std::mem::Discriminant;

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub consequence: Consequence,
    /// Describes the hazard. The first sentence is self-contained, and no sentence contains a path or line number.
    pub message: String,
    /// Binary names, in the order that the rule's page gives.
    pub classes: Vec<String>,
    /// The field, method, API or option that identifies the finding together with `rule` and `classes`. Fingerprints
    /// hash it.
    pub subject: String,
    /// A short span, in application code if the trace has any.
    pub location: Location,
    /// The declaration of `subject`, if a suppression there also covers the finding.
    pub declaration: Option<Location>,
    /// The steps from the initializer to the cause.
    pub trace: Vec<Step>,
    /// Locations outside the trace, such as the option that sets the class's policy.
    pub related: Vec<Step>,
    /// The fix for this project.
    pub help: String,
    /// The class that `--initialize-at-run-time` must name, if that resolves the finding.
    pub defer: Option<String>,
    /// Another option of `native-image` that resolves the finding.
    pub required_option: Option<&'static str>,
    /// Set if other findings of the rule may have the same cause.
    pub cause: Option<SharedCause>,
    /// The index in its check's output. The lowest represents a shared cause.
    pub rank: usize,
    /// The verified fixes, the preferred one first. Empty unless a [`Fixer`](crate::fix::Fixer) has attached them.
    pub fixes: Vec<crate::fix::Fix>,
}

impl Finding {
    /// With the rule's default severity and consequence, and no classes, trace or fix.
    pub fn from_location(rule: &'static Rule, location: Location, message: String) -> Self {
        Self {
            rule,
            severity: rule.severity,
            consequence: rule.consequence,
            message,
            classes: Vec::new(),
            subject: String::new(),
            location,
            declaration: None,
            trace: Vec::new(),
            related: Vec::new(),
            help: String::new(),
            defer: None,
            required_option: None,
            cause: None,
            rank: 0,
            fixes: Vec::new(),
        }
    }

    /// Orders findings by location.
    pub(crate) fn get_sort_key(&self) -> impl Ord {
        let location = &self.location;
        (location.path.as_os_str(), location.class_file.as_ref().map(|origin| &origin.jar_entry), location.start)
    }

    /// The first sentence of the message.
    pub fn get_headline(&self) -> &str {
        self.message.find(". ").map_or(&self.message, |end| &self.message[..=end])
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub location: Location,
    pub message: String,
    /// 1 or 2 in a trace of two threads, otherwise `None`.
    pub thread: Option<u8>,
}

impl Step {
    /// The message, prefixed with its thread in a trace of two threads.
    pub fn format_with_thread(&self) -> String {
        self.thread.map_or_else(|| self.message.clone(), |thread| format!("thread {thread}: {}", self.message))
    }
}

/// Findings of one rule with equal causes are reported as one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SharedCause {
    /// The initializer of this class assigns fields after it has read them, in every initialization order.
    AssignmentOrder(ClassId),
    /// The cycle that this node identifies lets fields be read before they are assigned.
    InitializationCycle(NodeId),
    /// Objects of the run-time class `retained` are in the fields of `holder`, or of any dependency if that is `None`.
    RunTimeObjects { holder: Option<ClassId>, retained: ClassId },
    /// One option resolves every finding about these classes of a dependency.
    DependencyClasses(Vec<String>),
    /// A class calls one API.
    ApiCalls { caller: ClassId, callee: Callee },
    /// A method needs one kind of metadata for one class, or for classes that are unknown.
    MetadataUses { method: MethodId, kind: Discriminant<MetadataKind>, target: Option<String> },
}
