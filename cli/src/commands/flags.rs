//! `clinit-lint flags [PATH...]`

use super::result::CommandResult;
use crate::json_text::to_json;
use crate::load::ProjectArguments;
use crate::paths::PathFormatter;
use crate::terminal::{self, BOLD, format_count, sanitize_line};
use clap::{Args, ValueEnum};
use clinit_native_image::Coverage;
use clinit_project::{ArgumentSetting, Framework, Image, OptionSyntax, Project, QUARKUS_ARGUMENTS_KEY, render_options};
use clinit_rules::advice::{self, OptionPlans, Plan, PlanOptions, Removal};
use clinit_rules::{Finding, Severity};
use serde_json::{Value, json};
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Args)]
pub struct Arguments {
    /// The syntax of the options [default: shell on a terminal, else plain]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the options to FILE
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Select one of the project's images
    #[arg(long, value_name = "NAME")]
    image: Option<String>,
    /// Also list for build time every class that is proved safe there, to reduce start-up time
    #[arg(long)]
    build_time: bool,
    /// Resolve notes too
    #[arg(long)]
    include_notes: bool,
    #[command(flatten)]
    project: ProjectArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// One per line, for an argument file or $(…)
    Plain,
    /// One per line, quoted for pasting into a POSIX shell
    Shell,
    /// native-image.properties
    Properties,
    Maven,
    /// build.gradle
    Gradle,
    /// build.gradle.kts
    GradleKotlin,
    /// application.properties
    Quarkus,
    Json,
}

/// A plan, and its image unless it is for the modules that are in none.
type Section<'a> = (Option<&'a Image>, &'a Plan);

pub fn run(arguments: &Arguments) -> CommandResult {
    let loaded = arguments.project.load()?;
    let requested_image = arguments.image.as_deref();
    loaded.check_image(requested_image)?;
    let project = loaded.workspace.project();
    let min_severity = if arguments.include_notes { Severity::Note } else { Severity::Warning };
    let plan_options = PlanOptions { min_severity, maximizes_build_time: arguments.build_time };
    let OptionPlans { plans, mut remaining_findings } =
        advice::plan_options(&mut loaded.workspace.analyze(Coverage::AllClasses), &loaded.settings, plan_options);
    loaded.finish();

    let is_selected =
        |image: Option<&Image>| requested_image.is_none() || image.map(|image| &*image.name) == requested_image;
    let mut sections: Vec<Section> = project.images.iter().map(Some).chain([None]).zip(&plans).collect();
    sections.retain(|&(image, plan)| is_selected(image) && !plan.is_empty());
    remaining_findings.retain(|finding| {
        requested_image.is_none()
            || project.find_images(&finding.location.path).any(|it| is_selected(Some(&project.images[it])))
    });
    let is_interactive = arguments.output.is_none() && std::io::stdout().is_terminal();
    let syntax = match arguments.format.unwrap_or(if is_interactive { Format::Shell } else { Format::Plain }) {
        Format::Plain => OptionSyntax::Plain,
        Format::Shell => OptionSyntax::Shell,
        Format::Properties => OptionSyntax::Properties,
        Format::Maven => OptionSyntax::Maven,
        Format::Gradle => OptionSyntax::GradleGroovy,
        Format::GradleKotlin => OptionSyntax::GradleKotlin,
        Format::Quarkus => OptionSyntax::Quarkus,
        Format::Json => {
            let text = to_json(&build_json(&sections, &remaining_findings, &loaded.paths));
            return loaded.write_output(&text, arguments.output.as_deref()).map(|()| ExitCode::SUCCESS);
        }
    };
    loaded.write_output(&render_sections(&sections, syntax, project)?, arguments.output.as_deref())?;
    list_manual_steps(&sections, &remaining_findings, &loaded.paths, |image| {
        find_extended_settings(image, syntax, project).unwrap_or_default()
    })
    .iter()
    .for_each(|line| terminal::print_status(line));
    Ok(ExitCode::SUCCESS)
}

/// The properties that the output assigns. It repeats their values, since a second assignment overrides the first.
fn find_extended_settings<'a>(
    image: Option<&'a Image>,
    syntax: OptionSyntax,
    project: &'a Project,
) -> Result<Vec<&'a ArgumentSetting>, String> {
    Ok(match (syntax, image) {
        (OptionSyntax::Properties, Some(image)) => Vec::from_iter(&image.bundled_arguments),
        (OptionSyntax::Quarkus, Some(image)) => {
            let setting = &project.modules[image.module].quarkus_arguments;
            if setting.is_none() && image.framework == Some(Framework::Quarkus) && image.build_location.is_some() {
                return Err(format!(
                    "the build computes the `additional-build-args` of `{}`, and new ones would override them; use --format properties",
                    image.name
                ));
            }
            Vec::from_iter(setting)
        }
        (OptionSyntax::Quarkus, None) => {
            let modules =
                project.modules.iter().filter(|module| project.find_images(&module.directory).next().is_none());
            let settings = modules.filter_map(|module| module.quarkus_arguments.as_ref());
            settings.filter(|setting| setting.location.is_some() || setting.key != QUARKUS_ARGUMENTS_KEY).collect()
        }
        _ => Vec::new(),
    })
}

/// A comment names the image only if there are several.
fn render_sections(sections: &[Section], syntax: OptionSyntax, project: &Project) -> Result<String, String> {
    let sections: Vec<&Section> = sections.iter().filter(|(_, plan)| !plan.additions.is_empty()).collect();
    let render_section = |&&(image, plan): &&Section| {
        let name = sanitize_line(image.map_or("modules in no image", |image| &image.name));
        let heading = match syntax {
            _ if sections.len() == 1 => String::new(),
            OptionSyntax::Maven => format!("<!-- {} -->\n", name.replace("--", "- - ")),
            OptionSyntax::GradleGroovy | OptionSyntax::GradleKotlin => format!("// {}\n", name.replace('\\', "/")),
            _ => format!("# {name}\n"),
        };
        let options: Vec<String> = plan.additions.iter().map(|it| sanitize_line(&it.option).into_owned()).collect();
        let settings = find_extended_settings(image, syntax, project)?;
        let assignments: Vec<String> =
            settings.iter().map(|setting| setting.render_extended(&options, syntax)).collect();
        Ok(heading + &if settings.is_empty() { render_options(&options, syntax) } else { assignments.join("\n") })
    };
    Ok(sections.iter().map(render_section).collect::<Result<Vec<_>, String>>()?.join("\n"))
}

fn format_entry_location(removal: &Removal, paths: &PathFormatter) -> String {
    removal
        .entry
        .location
        .as_ref()
        .map_or_else(|| "the command line".to_owned(), |location| paths.format_line(location))
}

/// The steps that the user must take besides adding the options.
fn list_manual_steps<'a>(
    sections: &[Section<'a>],
    remaining_findings: &[Finding],
    paths: &PathFormatter,
    find_settings: impl Fn(Option<&'a Image>) -> Vec<&'a ArgumentSetting>,
) -> Vec<String> {
    let mut lines = Vec::new();
    for &(image, plan) in sections {
        let describe_replacement = |setting: &ArgumentSetting| {
            let (location, added) =
                (paths.format_line(setting.location.as_ref()?), format_count(plan.additions.len(), "option"));
            Some(format!("Replace `{}` at {location}. The new value is the current one plus {added}.", setting.key))
        };
        let settings = if plan.additions.is_empty() { Vec::new() } else { find_settings(image) };
        let replacements: Vec<String> = settings.into_iter().filter_map(describe_replacement).collect();
        if !replacements.is_empty() {
            lines.extend(replacements);
        } else if let Some(image) = image.filter(|image| image.build_location.is_some() && !plan.additions.is_empty()) {
            lines.push(format!(
                "Add {} to {}.",
                format_count(plan.additions.len(), "option"),
                paths.format_relative(&image.options_file)
            ));
        }
        let describe_removal = |it: &Removal| {
            format!("Remove `{}` from {}. {}", it.entry.name, format_entry_location(it, paths), it.reason)
        };
        lines.extend(plan.removals.iter().map(describe_removal).chain(plan.obstacles.iter().cloned()));
        lines.extend(plan.unneeded_entries.iter().map(|it| {
            format!("`{}` in {} is no longer needed. {}", it.option, format_entry_location(it, paths), it.reason)
        }));
    }
    lines.extend(sections.is_empty().then(|| "No option needs to change.".to_owned()));
    let mut lines: Vec<String> = lines.iter().map(|line| sanitize_line(line).into_owned()).collect();
    lines
        .extend((!remaining_findings.is_empty()).then(|| {
            format!("{BOLD}No option can fix {}:{BOLD:#}", format_count(remaining_findings.len(), "finding"))
        }));
    let format_finding =
        |it: &Finding| format!("  {}: {} {}", paths.format_line(&it.location), it.rule.name, it.get_headline());
    lines.extend(remaining_findings.iter().map(|it| sanitize_line(&format_finding(it)).into_owned()));
    lines
}

fn build_json(sections: &[Section], remaining_findings: &[Finding], paths: &PathFormatter) -> Value {
    let convert_section = |&(image, plan): &Section| {
        let added = plan.additions.iter().map(|it| json!({"option": it.option, "reason": it.reason}));
        let convert_removal = |it: &Removal| {
            let location = it.entry.location.as_ref();
            json!({
                "name": it.entry.name,
                "option": it.option,
                "reason": it.reason,
                "path": location.map(|location| paths.format_file(location)),
                "line": location.map(|location| location.start.line),
            })
        };
        json!({
            "name": image.map(|image| &image.name),
            "path": image.filter(|image| image.build_location.is_some()).map(|image| paths.format_relative(&image.options_file)),
            "add": Value::from_iter(added),
            "remove": Value::from_iter(plan.removals.iter().map(convert_removal)),
            "unneeded": Value::from_iter(plan.unneeded_entries.iter().map(convert_removal)),
            "obstacles": plan.obstacles,
        })
    };
    let format_finding = |it: &Finding| {
        json!({
            "rule": it.rule.name,
            "severity": it.severity.name(),
            "message": it.message,
            "classes": it.classes,
            "path": paths.format_file(&it.location),
            "line": it.location.start.line,
        })
    };
    json!({"images": Value::from_iter(sections.iter().map(convert_section)), "left": Value::from_iter(remaining_findings.iter().map(format_finding))})
}
