//! The initialization policy and build-time safety of each class.

use super::safety_text::describe_safety_reason;
use crate::policy_text::describe_policy_reason;
use clinit_database::ClassOrigin;
use clinit_interpreter::SummaryKey;
use clinit_ir::ClassId;
use clinit_native_image::{Analysis, InitKind, Policy, SafetyAnalysis, Verdict};
use clinit_text::Location;
use rayon::prelude::*;

/// One class in one image.
pub struct ClassRow<'a> {
    pub class: &'static str,
    pub image: Option<&'a str>,
    pub init_kind: InitKind,
    /// A clause.
    pub reason: String,
    /// The location of the deciding entry, if it is in a file.
    pub entry_location: Option<Location>,
    pub verdict: Verdict,
    /// Why it is not safe, as a clause.
    pub safety_reason: Option<String>,
}

/// The reported classes other than tests, and the dependency classes in the graph, ordered by name.
pub fn list_classes<'a>(analysis: &'a Analysis<'a>) -> Vec<ClassRow<'a>> {
    let safety = SafetyAnalysis::new(analysis);
    let is_listed = |&class: &ClassId| {
        analysis.workspace.is_reported_class(class)
            || analysis.program.classes().origin(class) == ClassOrigin::Dependency
    };
    let classes: Vec<ClassId> = analysis.graph.classes().map(|(_, class)| class).filter(is_listed).collect();
    classes.into_par_iter().flat_map_iter(|class| build_class_rows(analysis, &safety, class)).collect()
}

/// One row for each image that contains `class`.
pub(super) fn build_class_rows<'a>(
    analysis: &'a Analysis<'a>,
    safety: &SafetyAnalysis,
    class: ClassId,
) -> Vec<ClassRow<'a>> {
    let node = analysis.graph.find_node(SummaryKey::ClassInitializer(class));
    let build_row = |policy: &'a Policy| ClassRow {
        class: analysis.program.classes().name(class).as_str(),
        image: policy.image.map(|image| image.name.as_str()),
        init_kind: policy.init_kind(class),
        reason: describe_policy_reason(analysis, policy, class),
        entry_location: policy.find_deciding_entry(class).and_then(|entry| entry.location.clone()),
        verdict: node.map_or(Verdict::Unknown, |node| safety.verdict(node)),
        safety_reason: match node {
            Some(node) => safety.find_reason(node).map(|(reason, _)| describe_safety_reason(analysis.program, reason)),
            None => Some("the JDK's code is not analyzed".into()),
        },
    };
    analysis.policies.find_indices(class).into_iter().map(|index| build_row(&analysis.policies[index])).collect()
}
