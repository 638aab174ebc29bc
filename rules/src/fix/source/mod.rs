//! Proposes edits of Java source. Each kind checks that its result compiles; the analysis then verifies its effect.

mod accessor;
mod class;
mod holder;
mod index;
mod move_field;
mod private_subclass;
mod purity;
mod thread_local_random;

use super::Fix;
use super::batch::Candidate;
use super::snapshot::Snapshot;
use crate::Finding;
use class::EditableClass;
use clinit_database::Workspace;
use index::SourceIndex;

/// Takes a reported finding, and all the findings that it stands for.
type Proposer = fn(&SourceIndex, &Finding, &[&Finding]) -> Vec<Fix>;

fn find_proposer(finding: &Finding) -> Option<Proposer> {
    match finding.rule.name {
        "init-deadlock" => Some(propose_for_cycle),
        "uninitialized-read" => Some(propose_for_uninitialized_read),
        "build-time-random" => Some(|index, finding, _| {
            let class = find_field_owner(index, finding);
            Vec::from_iter(
                class.and_then(|it| thread_local_random::propose_fix(index, &it, finding.subject.as_str().into())),
            )
        }),
        "build-time-environment" => Some(|index, finding, _| {
            Vec::from_iter(
                find_field_owner(index, finding).and_then(|class| accessor::propose_fix(index, &class, finding)),
            )
        }),
        _ => None,
    }
}

pub fn is_applicable(finding: &Finding) -> bool {
    find_proposer(finding).is_some()
}

/// The unverified fixes of the reported `targets`, the preferred ones first.
pub fn propose_fixes<'s>(workspace: &Workspace, snapshot: &'s Snapshot, targets: &'s [Finding]) -> Vec<Candidate<'s>> {
    let index = SourceIndex::new(workspace);
    let mut candidates = Vec::new();
    for (target_index, target) in targets.iter().enumerate() {
        let Some(propose) = find_proposer(target) else { continue };
        let goals = snapshot.expand_finding(target);
        let field_key = compute_field_key(target);
        let fixes = propose(&index, target, &goals).into_iter();
        candidates.extend(fixes.map(|fix| Candidate {
            fix,
            target_index,
            goals: goals.clone(),
            field_key: field_key.clone(),
        }));
    }
    candidates.sort_by_key(|candidate| candidate.fix.applicability);
    candidates
}

/// Equal for fields whose accessors could get one name, such as `IS_FAST` and `fast`.
fn compute_field_key(finding: &Finding) -> Option<String> {
    let name = finding.subject.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "");
    matches!(finding.rule.name, "build-time-random" | "build-time-environment")
        .then(|| name.trim_start_matches("is").to_owned())
}

fn propose_for_cycle(index: &SourceIndex, finding: &Finding, _: &[&Finding]) -> Vec<Fix> {
    let classes: Vec<EditableClass> =
        finding.classes.iter().filter_map(|name| index.find_class(name, &finding.location)).collect();
    let holders = classes.iter().flat_map(|class| holder::propose_cycle_fixes(index, class, finding));
    private_subclass::propose_fix(index, &classes).into_iter().chain(holders).collect()
}

fn propose_for_uninitialized_read(index: &SourceIndex, finding: &Finding, goals: &[&Finding]) -> Vec<Fix> {
    let Some(class) = find_field_owner(index, finding) else { return Vec::new() };
    let declarations = goals.iter().filter_map(|goal| class.find_field_declaration(goal.subject.as_str().into()));
    let field_holder = holder::propose_fix(index, &class, declarations.collect());
    let others = finding.classes.iter().filter_map(|name| index.find_class(name, &finding.location));
    let cycle_holders =
        others.filter(|other| other.id != class.id).flat_map(|it| holder::propose_cycle_fixes(index, &it, finding));
    move_field::propose_fix(index, &class, goals).into_iter().chain(cycle_holders).chain(field_holder).collect()
}

/// The class that declares the field which is the subject of `finding`.
fn find_field_owner<'w>(index: &SourceIndex<'w>, finding: &Finding) -> Option<EditableClass<'w>> {
    index.find_class(finding.classes.first()?, &finding.location)
}
