//! `clinit-lint why CLASS [PATH...]`

use super::classes::FormattedRow;
use super::result::CommandResult;
use crate::class_lookup::{find_class, has_name_suffix};
use crate::json_text::to_json;
use crate::load::ProjectArguments;
use crate::paths::PathFormatter;
use crate::terminal::{self, BOLD, sanitize_line};
use clap::{Args, ValueEnum};
use clinit_database::{ClassOrigin, Workspace};
use clinit_ir::ClassId;
use clinit_native_image::Coverage;
use clinit_rules::Step;
use clinit_rules::advice::{self, ClassExplanation, TriggerRelation};
use serde_json::{Value, json};
use std::process::ExitCode;

/// The limit for each list in text output; JSON has all items.
const MAX_ITEM_COUNT: usize = 20;

/// The sections that do not describe a native image.
const JVM_SECTIONS: [&str; 2] = [TRIGGERED_BY_TITLE, TRIGGERS_TITLE];
const TRIGGERED_BY_TITLE: &str = "Triggered by";
const TRIGGERS_TITLE: &str = "Triggers";

/// A title, the lines of each item, and the text for an empty list.
type Section<'a> = (&'a str, Vec<Vec<String>>, Option<&'a str>);

#[derive(Args)]
pub struct Arguments {
    /// A binary name, or any suffix that matches one class
    class: String,
    /// The format of the explanation
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    project: ProjectArguments,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Human,
    Json,
}

pub fn run(arguments: &Arguments) -> CommandResult {
    let loaded = arguments.project.load()?;
    let matching_classes = find_classes(loaded.workspace, &arguments.class)?;
    let analysis = loaded.workspace.analyze(match matching_classes[0] {
        class if loaded.workspace.program().classes().origin(class) == ClassOrigin::Dependency => {
            Coverage::AllClassesAnd(class)
        }
        _ => Coverage::AllClasses,
    });
    let (explanations, paths) = (advice::explain_classes(&analysis, &matching_classes), &loaded.paths);
    let text = match arguments.format {
        Format::Human => {
            let render = |explanation| render_text(explanation, analysis.project.uses_native_image, paths);
            explanations.iter().map(render).collect::<Vec<_>>().join("\n")
        }
        Format::Json => {
            to_json(&json!({"classes": Value::from_iter(explanations.iter().map(|it| build_json(it, paths)))}))
        }
    };
    loaded.finish();
    terminal::write_output(&text, None).map(|()| ExitCode::SUCCESS)
}

/// The classes that `query` denotes; modules may share a name. Application classes take precedence over dependencies
/// and the JDK.
fn find_classes(workspace: &Workspace, query: &str) -> Result<Vec<ClassId>, String> {
    let program = workspace.program();
    let get_rank = |class: ClassId| match program.classes().origin(class) {
        _ if workspace.is_reported_class(class) => 0,
        ClassOrigin::Main | ClassOrigin::Test => 1,
        ClassOrigin::Dependency => 2,
        _ => 3,
    };
    let matches = program.classes().iter().filter(|&class| has_name_suffix(query, &program.classes().name(class)));
    let best_rank = matches.map(get_rank).min().unwrap_or(0);
    let classes = program.classes().iter().filter(|&class| get_rank(class) == best_rank);
    let mut names: Vec<&str> = classes.map(|class| program.classes().name(class).as_str()).collect();
    names.sort_unstable();
    names.dedup();
    let named = program.classes().find_all(find_class("class", query, &names)?).iter().copied();
    let mut matching_classes: Vec<ClassId> = named.filter(|&class| get_rank(class) == best_rank).collect();
    if !program.classes().origin(matching_classes[0]).is_application() {
        matching_classes.truncate(1);
    }
    matching_classes.sort_by_key(|&class| program.classes().path(class));
    Ok(matching_classes)
}

fn render_text(explanation: &ClassExplanation, has_image: bool, paths: &PathFormatter) -> String {
    let format_location_suffix =
        |location: &Option<_>| location.as_ref().map(|it| format!(" ({})", paths.format_line(it))).unwrap_or_default();
    let rows: Vec<FormattedRow> = explanation.rows.iter().map(|row| FormattedRow::from_row(row, paths)).collect();
    let describe_policy = |row: &FormattedRow| {
        let image = row.image.filter(|_| rows.len() > 1).map(|image| format!("in {image}, ")).unwrap_or_default();
        format!("{image}{}, because {}", row.policy, row.format_reason_with_location())
    };
    let mut policies: Vec<String> = rows.iter().map(describe_policy).collect();
    policies.extend(rows.is_empty().then(|| "on first use, as a test class is in no image".to_owned()));
    let safety = rows.first().map(|row| match row.safety_reason {
        Some(safety_reason) => format!(
            "{}, because {safety_reason}{}",
            row.safety,
            format_location_suffix(&explanation.safety_reason_location)
        ),
        None => row.safety.to_owned(),
    });
    let format_step = |step: &Step| format!("{}: {}", paths.format_line(&step.location), step.message);
    let format_relation = |relation: &TriggerRelation| {
        let name = format!("{}{}", relation.class, if relation.is_error_path { " (on an error path)" } else { "" });
        [name].into_iter().chain(relation.trace.iter().map(|it| format!("  {}", format_step(it)))).collect()
    };
    let to_items = |lines: Vec<String>| lines.into_iter().map(|line| vec![line]).collect();
    let retained =
        explanation.retained_state.iter().map(|it| format!("{}: {}", paths.format_line(&it.location), it.text));
    let sections: [Section; 7] = [
        ("Initialized", to_items(policies), None),
        ("Safety at build time", to_items(safety.into_iter().collect()), None),
        (
            "Its initializer also runs in the builder",
            to_items(explanation.build_time_trace.iter().map(format_step).collect()),
            None,
        ),
        (
            "Reachable from the project through",
            to_items(explanation.reachability_trace.iter().map(format_step).collect()),
            None,
        ),
        (TRIGGERED_BY_TITLE, explanation.triggered_by.iter().map(format_relation).collect(), Some("no initializer")),
        (TRIGGERS_TITLE, explanation.triggers.iter().map(format_relation).collect(), Some("no class outside the JDK")),
        (
            "Retains",
            to_items(retained.collect()),
            Some("no hazard, and no instance of a class that may be initialized at run time"),
        ),
    ];
    let mut text = format!(
        "{BOLD}{}{BOLD:#}{}\n",
        sanitize_line(explanation.class),
        sanitize_line(&format_location_suffix(&explanation.location))
    );
    for (title, items, if_empty) in sections.into_iter().filter(|it| has_image || JVM_SECTIONS.contains(&it.0)) {
        let more =
            items.len().checked_sub(MAX_ITEM_COUNT + 1).map(|it| format!("and {} more; --format json has all", it + 1));
        let none = if_empty.filter(|_| items.is_empty() && explanation.location.is_some()).map(str::to_owned);
        let lines = items.into_iter().take(MAX_ITEM_COUNT).flatten().chain(more).chain(none);
        let body: String = lines.map(|line| format!("  {}\n", sanitize_line(&line))).collect();
        if !body.is_empty() {
            text += &format!("\n{BOLD}{title}{BOLD:#}\n{body}");
        }
    }
    text
}

fn build_json(explanation: &ClassExplanation, paths: &PathFormatter) -> Value {
    let format_step = |step: &Step| json!({"at": paths.format_line(&step.location), "message": step.message});
    let format_steps = |steps: &[Step]| Value::from_iter(steps.iter().map(format_step));
    let format_relations = |relations: &[TriggerRelation]| {
        let format_relation = |it: &TriggerRelation| json!({"name": it.class, "error_path": it.is_error_path, "trace": format_steps(&it.trace)});
        Value::from_iter(relations.iter().map(format_relation))
    };
    let retained = explanation.retained_state.iter();
    json!({
        "name": explanation.class,
        "at": explanation.location.as_ref().map(|location| paths.format_line(location)),
        "images": Vec::from_iter(explanation.rows.iter().map(|row| FormattedRow::from_row(row, paths))),
        "in_builder": format_steps(&explanation.build_time_trace),
        "from_project": format_steps(&explanation.reachability_trace),
        "triggered_by": format_relations(&explanation.triggered_by),
        "triggers": format_relations(&explanation.triggers),
        "keeps": Value::from_iter(
            retained.map(|it| json!({"at": paths.format_line(&it.location), "message": it.text, "hazard": it.is_hazard}))
        ),
    })
}
