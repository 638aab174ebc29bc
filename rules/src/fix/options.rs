//! Turns the plans of `flags` into edits of the project's build files.

use super::overlay::Overlay;
use super::{Applicability, FileChange, Fix};
use crate::advice::{self, Plan, PlanOptions};
use crate::checks::unmatched_option;
use crate::{Finding, Settings, Severity};
use clinit_native_image::{AnalysisHost, Coverage};
use clinit_project::{Image, InitEntry, RequestedInitKind, create_removal_edits};
use clinit_text::{FileEdit, sort_edits};
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// A plan, with the index of its image. `None` is for the modules that are in no image.
type ImagePlan<'p> = (Option<usize>, &'p Plan);

pub fn is_applicable(finding: &Finding) -> bool {
    finding.defer.is_some()
        || finding.required_option.is_some()
        || [unmatched_option::RULE.name, "init-conflict"].contains(&finding.rule.name)
}

pub fn is_safe(host: &AnalysisHost) -> bool {
    host.project().uses_native_image
}

/// Unverified fixes for the findings of at least `min_severity`: all plans together, then each on its own.
pub fn propose_fixes(host: &mut AnalysisHost, settings: &Settings, min_severity: Severity) -> Result<Vec<Fix>, String> {
    let options = PlanOptions { min_severity, maximizes_build_time: false };
    let plans = advice::plan_options(&mut host.analyze(Coverage::AllClasses), settings, options).plans;
    let image_indices = (0..host.project().images.len()).map(Some).chain([None]);
    let mut plans: Vec<ImagePlan> = image_indices.zip(&plans).collect();
    plans.retain(|(_, plan)| !plan.additions.is_empty() || !plan.removals.is_empty());
    let applicability = if is_safe(host) { Applicability::Safe } else { Applicability::AddsConfiguration };
    let mut fixes = Vec::new();
    for group in std::iter::once(&plans[..]).chain(plans.chunks(1).filter(|_| plans.len() > 1)) {
        let changes = Overlay::scope(host, |overlay| {
            for &(image_index, plan) in group {
                match image_index {
                    Some(image_index) => apply_plan(overlay, image_index, plan)?,
                    None => create_options_files(overlay, plan)?,
                }
            }
            Ok(overlay.list_changes())
        })?;
        let edits = changes.iter().flat_map(FileChange::compute_edits).collect();
        fixes.extend(Fix::new(format_title(group, &changes), applicability, edits));
    }
    Ok(fixes)
}

/// Each stage reads the project again, so that its edits cannot overlap those of an earlier stage. Additions precede
/// removals, so that they never meet a list that has become empty.
fn apply_plan(overlay: &mut Overlay, image_index: usize, plan: &Plan) -> Result<(), String> {
    let get_key = |entry: &InitEntry| {
        (entry.name.clone(), entry.requested_kind, entry.location.as_ref().map(|it| it.path.clone()))
    };
    let removed_keys: FxHashSet<_> = plan.removals.iter().map(|removal| get_key(&removal.entry)).collect();
    let list_removed = |image: &Image| {
        Vec::from_iter(image.init_entries.iter().filter(|it| removed_keys.contains(&get_key(it))).cloned())
    };
    let added: FxHashSet<&str> = plan.additions.iter().map(|addition| addition.option.as_str()).collect();
    let is_deferred =
        |entry: &InitEntry| added.contains(RequestedInitKind::RunTime.format_option(&entry.name).as_str());

    edit_image(overlay, image_index, |_, image| {
        list_removed(image)
            .iter()
            .filter(|entry| is_deferred(entry))
            .filter_map(InitEntry::create_deferral_edit)
            .collect()
    })?;
    edit_image(overlay, image_index, |host, image| {
        // A run-time entry would contradict a build-time entry that cannot be removed.
        let fixed_entries = list_removed(image).into_iter().filter(|entry| create_removal_edits([entry]).is_empty());
        let contradicted = fixed_entries.map(|entry| RequestedInitKind::RunTime.format_option(&entry.name));
        let present = image.init_entries.iter().map(|entry| entry.requested_kind.format_option(&entry.name));
        let omitted: FxHashSet<String> = present.chain(contradicted).collect();
        let options = plan.additions.iter().map(|addition| addition.option.clone());
        let options: Vec<String> = options.filter(|option| !omitted.contains(option)).collect();
        Vec::from_iter(image.create_insertion(&options, &|path| host.read_bytes(path)))
    })?;
    let remove_entries =
        |overlay: &mut Overlay| edit_image(overlay, image_index, |_, image| create_removal_edits(&list_removed(image)));
    let list_keys = |host: &AnalysisHost| -> FxHashSet<_> {
        host.project()
            .images
            .iter()
            .flat_map(|image| image.init_entries.iter().map(|it| (image.module, get_key(it))))
            .collect()
    };
    // A POM whose last `<buildArg>` is removed inherits those of its parent.
    let previous_keys = list_keys(overlay.host);
    let new_keys = Overlay::scope(overlay.host, |edited| remove_entries(edited).map(|()| list_keys(edited.host)))?;
    if new_keys.is_subset(&previous_keys) { remove_entries(overlay) } else { Ok(()) }
}

fn edit_image(
    overlay: &mut Overlay,
    image_index: usize,
    create_edits: impl FnOnce(&AnalysisHost, &Image) -> Vec<FileEdit>,
) -> Result<(), String> {
    let Some(image) = overlay.host.project().images.get(image_index) else { return Ok(()) };
    let mut edits = create_edits(overlay.host, image);
    edits.dedup();
    if sort_edits(&mut edits) { overlay.apply_edits(&edits) } else { Ok(()) }
}

/// Gives each module the options for its own classes, in a new `native-image.properties`.
fn create_options_files(overlay: &mut Overlay, plan: &Plan) -> Result<(), String> {
    let (project, classes) = (overlay.host.project(), overlay.host.program().classes());
    let mut options_by_module: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for addition in &plan.additions {
        let name = addition.option.split_once('=').map_or("", |(_, name)| name);
        let definitions =
            classes.find_all(name).iter().filter(|&&class| !classes.unit(classes.unit_id(class)).is_compiled());
        for module in definitions.filter_map(|&class| project.find_module(classes.path(class))).collect::<BTreeSet<_>>()
        {
            options_by_module.entry(module).or_default().push(addition.option.clone());
        }
    }
    let edits = options_by_module.iter().map(|(&module, options)| project.create_options_file(module, options));
    let mut edits: Vec<FileEdit> = edits.filter(|edit| overlay.host.read_text(&edit.path).is_none()).collect();
    sort_edits(&mut edits);
    overlay.apply_edits(&edits)
}

fn format_title(plans: &[ImagePlan], changes: &[FileChange]) -> String {
    let additions: BTreeSet<&str> =
        plans.iter().flat_map(|(_, plan)| &plan.additions).map(|it| it.option.as_str()).collect();
    let run_time_prefix = RequestedInitKind::RunTime.format_option("") + "=";
    let deferred: Option<Vec<&str>> = additions.iter().map(|option| option.strip_prefix(&run_time_prefix)).collect();
    let removed: BTreeSet<&str> =
        plans.iter().flat_map(|(_, plan)| &plan.removals).map(|it| it.option.as_str()).collect();
    let action = match (deferred.as_deref(), Vec::from_iter(&additions).as_slice(), Vec::from_iter(&removed).as_slice())
    {
        (Some([class]), ..) => format!("Initialize `{class}` at run time"),
        (Some([first, second]), ..) => format!("Initialize `{first}` and `{second}` at run time"),
        (Some(classes @ [_, ..]), ..) => format!("Initialize {} classes at run time", classes.len()),
        (_, [option], []) => format!("Add `{option}`"),
        (_, [], [option]) => format!("Remove `{option}`"),
        _ => format!("Change {} Native Image options", additions.len() + removed.len()),
    };
    let file_names: BTreeSet<_> = changes.iter().filter_map(|change| change.path.file_name()?.to_str()).collect();
    format!("{action}, in {}", Vec::from_iter(file_names).join(" and "))
}
