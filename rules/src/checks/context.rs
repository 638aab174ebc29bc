//! The unit that the policy-dependent checks run on.

use super::confidence::Confidence;
use crate::finding_builder::get_entry_frame_location;
use crate::names::format_field_name;
use crate::trace::{TraceLabel, label_retained_value};
use crate::{Consequence, Finding, Severity};
use clinit_analysis::{NodeId, RetainedValue};
use clinit_ir::{ClassId, CodeLocation, FieldId};
use clinit_native_image::{Analysis, FieldUsage, InitKind, Policy};

/// One class initializer under the policy of one image.
#[derive(Clone, Copy)]
pub struct CheckContext<'a> {
    pub analysis: &'a Analysis<'a>,
    pub policy: &'a Policy<'a>,
    pub node: NodeId,
    pub class: ClassId,
}

impl CheckContext<'_> {
    pub fn is_in_scope(self) -> bool {
        self.analysis.workspace.is_reported_class(self.class)
            || self.analysis.usage.is_dependency_in_scope(self.policy, self.class)
    }

    /// Reachability bears only on the fields of classes that are known to be initialized at build time.
    pub fn get_field_usage(self, field: FieldId) -> FieldUsage {
        match self.policy.init_kind(field.class) {
            InitKind::BuildTime => self.analysis.usage.get_field_usage(self.policy, field),
            _ => FieldUsage::Read,
        }
    }

    pub fn get_value_usage(self, value: &RetainedValue) -> FieldUsage {
        match self.get_field_usage(value.store.field) {
            FieldUsage::Read if self.analysis.usage.find_unread_instance_field(self.policy, value).is_some() => {
                FieldUsage::UnreadInstanceField
            }
            usage => usage,
        }
    }

    /// Orders the values of one field, the one with the most certain harm first.
    pub fn rank_value(self, value: &RetainedValue) -> impl Ord + use<> {
        (self.get_value_usage(value) != FieldUsage::Read, Confidence::from_value(self.analysis.program, value))
    }

    /// The initializer's statement that stores `value`, and the trace from the value's creation to that store.
    pub fn trace_retained_value(self, value: &RetainedValue, description: &str) -> (CodeLocation, Vec<TraceLabel>) {
        let (program, store) = (self.analysis.program, &value.store);
        let mut labels = label_retained_value(program, value, format!("yields {description}"));
        let text = format!("stored in {}", format_field_name(program, store.field));
        labels.push(TraceLabel { location: store.point.location, text });
        (get_entry_frame_location(&self.analysis.graph.node(self.node).summary, store.point), labels)
    }
}

/// Ends the first sentence of a message with its `outcome`, a clause.
pub fn format_outcome(usage: FieldUsage, outcome: &str) -> String {
    match usage {
        FieldUsage::Read => format!(", so {outcome}."),
        FieldUsage::Unreachable => format!(", but the image does not use the class. If it does, {outcome}."),
        FieldUsage::Unread | FieldUsage::ReadByBuilder => {
            format!(", but the image does not read the field. If it does, {outcome}.")
        }
        FieldUsage::UnreadInstanceField => {
            format!(", but the image does not read an instance field that leads to it. If it does, {outcome}.")
        }
        FieldUsage::UnreadFromInferredMain => {
            format!(", but `main` does not lead to a read of the field. If the image reads it, {outcome}.")
        }
    }
}

/// Lowers the severity of a finding about something that is not in the image.
pub fn apply_usage(usage: FieldUsage, finding: Finding) -> Finding {
    let max_severity = match usage {
        FieldUsage::Read => return finding,
        FieldUsage::UnreadFromInferredMain => Severity::Warning,
        _ => Severity::Note,
    };
    Finding { severity: finding.severity.min(max_severity), consequence: Consequence::UnreachableHazard, ..finding }
}
