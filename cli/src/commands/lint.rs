//! `clinit-lint [PATH...]`

use super::result::CommandResult;
use crate::changed_since::analyze_base_revision;
use crate::fixing::FixArguments;
use crate::formats::{Format, NoteDisplay, ReportContext};
use crate::load::{LoadedProject, ProjectArguments, create_choice_parser};
use crate::output_file;
use crate::skipped::summarize_skipped;
use crate::statistics::render_statistics;
use crate::terminal::{self, BOLD, format_count};
use clap::{Args, ColorChoice};
use clinit_database::SkippedInput;
use clinit_native_image::Analysis;
use clinit_project::PolicyCompleteness;
use clinit_rules::{
    Baseline, FAILING_SEVERITIES, Group, RULES, Report, Selector, Severity, create_baseline, lint_analysis,
};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const DEFAULT_BASELINE: &str = "clinit-baseline.json";

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    pub(super) project: ProjectArguments,

    /// Run only these rules or groups (jvm, image, meta, all)
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Findings")]
    select: Vec<Selector>,
    /// Disable these rules or groups
    #[arg(long, value_name = "RULES", value_delimiter = ',', help_heading = "Findings")]
    ignore: Vec<Selector>,
    /// Hide the findings that the baseline FILE contains
    #[arg(long, value_name = "FILE", help_heading = "Findings")]
    baseline: Option<PathBuf>,
    /// Write the current findings to the baseline FILE
    #[arg(long, value_name = "FILE", conflicts_with = "output", help_heading = "Findings")]
    write_baseline: Option<PathBuf>,
    /// As --write-baseline, to the baseline of the settings or else clinit-baseline.json
    #[arg(long, conflicts_with_all = ["output", "write_baseline"], help_heading = "Findings")]
    update_baseline: bool,
    /// Report only the findings that the git revision REF does not have
    #[arg(long, value_name = "REF", conflicts_with_all = ["write_baseline", "update_baseline"], help_heading = "Findings")]
    changed_since: Option<String>,
    /// The minimum severity that gives exit status 1 [default: warning]
    #[arg(long, value_name = "SEVERITY", value_parser = create_choice_parser(&FAILING_SEVERITIES), help_heading = "Findings")]
    fail_on: Option<FailureThreshold>,

    /// The format of the report
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: Format,
    /// Write the report to FILE; the terminal still shows the findings
    #[arg(long, short, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// The format on the terminal when --output is given
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT", requires = "output", help_heading = "Output")]
    print: Format,
    /// Show every note in full; human and concise output otherwise list ten, and github output none
    #[arg(long, help_heading = "Output")]
    show_notes: bool,
    /// Print the number of findings for each rule instead of the findings
    #[arg(long, help_heading = "Output")]
    statistics: bool,
    /// Print findings, warnings and errors, but no summary and no list of notes
    #[arg(long, short, help_heading = "Output")]
    quiet: bool,
    /// When to use colour; auto honours NO_COLOR
    #[arg(long, value_enum, default_value_t, value_name = "WHEN", help_heading = "Output")]
    color: ColorChoice,

    #[command(flatten)]
    fixes: FixArguments,
}

/// An alias, so that clap does not treat `Option<Option<_>>` as an option with an optional value.
type FailureThreshold = Option<Severity>;

pub fn run(arguments: &Arguments) -> CommandResult {
    terminal::set_color_choice(arguments.color);
    terminal::set_quiet(arguments.quiet);
    let mut loaded = arguments.project.load()?;
    loaded.settings.select_rules(&arguments.select, &arguments.ignore);
    if let Some(revision) = &arguments.changed_since {
        let base_revision = analyze_base_revision(&loaded, revision, arguments.project.resolve_dependencies)?;
        loaded.settings.base_revision = Some(base_revision);
    }
    let configured_baseline = || loaded.settings.baseline.clone().unwrap_or_else(|| DEFAULT_BASELINE.into());
    if let Some(file) = &arguments.write_baseline.clone().or(arguments.update_baseline.then(configured_baseline)) {
        return write_baseline(&loaded, file);
    }
    let baseline = arguments.baseline.as_ref().or(loaded.settings.baseline.as_ref());
    let baseline = baseline
        .map(|file| Baseline::read(file))
        .transpose()
        .map_err(|problem| loaded.paths.format_problem(&problem))?;
    let fail_on = arguments.fail_on.unwrap_or(loaded.settings.fail_on);
    let show_notes = arguments.show_notes || fail_on == Some(Severity::Note);
    let min_fixed_severity = if show_notes { Severity::Note } else { Severity::Warning };
    if arguments.fixes.diff {
        return arguments.fixes.print_diff(&mut loaded, baseline.as_ref(), min_fixed_severity);
    } else if arguments.fixes.fix {
        arguments.fixes.apply_fixes(&mut loaded, baseline.as_ref(), min_fixed_severity)?;
    }
    let (mut report, skipped) = loaded.workspace.with_hazard_analysis(|analysis| {
        (lint_analysis(analysis, &loaded.settings, baseline.as_ref()), list_skipped_inputs(&loaded, analysis))
    });
    let problems = loaded.report_problems();
    report.option_warnings.iter().for_each(|warning| terminal::print_warning(warning));
    let mut fix_notices = Vec::new();
    if [arguments.format, arguments.print].iter().any(|format| matches!(format, Format::Sarif)) {
        fix_notices = arguments.fixes.attach_fixes(&mut loaded, &mut report.findings, min_fixed_severity)?;
    }

    let context = ReportContext {
        findings: &report.findings,
        problems: &problems,
        skipped: &skipped,
        fix_notices: &fix_notices,
        paths: &loaded.paths,
        text: &|path| loaded.workspace.read_text(path),
        note_display: match (show_notes, arguments.quiet) {
            (true, _) => NoteDisplay::Full,
            (false, true) => NoteDisplay::Hidden,
            (false, false) => NoteDisplay::Listed,
        },
        width: terminal::get_width(),
    };
    let terminal_format = match &arguments.output {
        Some(file) => {
            output_file::check_distinct(file, &arguments.baseline)?;
            loaded.write_output(&arguments.format.render(&context), Some(file))?;
            arguments.print
        }
        None => arguments.format,
    };
    let text = if arguments.statistics {
        render_statistics(&report.findings, terminal_format)?
    } else {
        terminal_format.render(&context)
    };
    terminal::write_output(&text, None)?;
    let listed_note_count = terminal_format.count_abbreviated_notes(&context).filter(|_| !arguments.statistics);
    terminal::print_status(&format_summary(&report, loaded.workspace.count_sources(), listed_note_count));
    if runs_image_rules(&loaded) && !loaded.workspace.project().uses_native_image {
        terminal::print_status(
            "No Native Image configuration was found, so any class is assumed to be possibly initialized at build time. \
             Override this with --native-image yes or no.",
        );
    }
    if loaded.ignored_path_count > 0 {
        let paths = format_count(loaded.ignored_path_count, "path");
        terminal::print_status(&format!("Ignored {paths} of deleted files or files that are not Java."));
    }
    summarize_skipped(&skipped, &loaded.paths).iter().chain(&fix_notices).for_each(|line| terminal::print_status(line));
    let is_failure =
        fail_on.is_some_and(|min_severity| report.findings.iter().any(|finding| finding.severity >= min_severity));
    Ok(ExitCode::from(u8::from(is_failure)))
}

fn write_baseline(loaded: &LoadedProject, file: &Path) -> CommandResult {
    output_file::check_file_name(file, &[])?;
    loaded.check_output_path(file)?;
    let previous = file.is_file().then(|| Baseline::read(file).ok()).flatten();
    let baseline = create_baseline(loaded.workspace, &loaded.settings, previous.as_ref());
    loaded.finish();
    baseline.write(file).map_err(|error| terminal::format_write_error(file, &error))?;
    let file = file.to_string_lossy();
    terminal::print_status(&format!(
        "Wrote {} to {}.",
        format_count(baseline.get_entry_count(), "finding"),
        terminal::sanitize_line(&file)
    ));
    Ok(ExitCode::SUCCESS)
}

fn format_summary(report: &Report, source_count: usize, listed_note_count: Option<usize>) -> String {
    let count_findings = |severity| report.findings.iter().filter(|finding| finding.severity == severity).count();
    let present = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter(|&severity| count_findings(severity) > 0);
    let counts =
        present.map(|severity| format_count(count_findings(severity), severity.name())).collect::<Vec<_>>().join(", ");
    let found = if counts.is_empty() { "No findings" } else { &counts };
    let scope =
        if source_count > 0 { format!(" in {}", format_count(source_count, "source file")) } else { String::new() };
    let hidden = [
        (report.suppressed_count, "suppressed"),
        (report.baselined_count, "in the baseline"),
        (report.preexisting_count, "in the base revision"),
    ];
    let hidden = hidden.iter().filter(|(number, _)| *number > 0).map(|(number, label)| format!("; {number} {label}"));
    let mut line = format!("{BOLD}{found}{BOLD:#}{scope}{}.", hidden.collect::<String>());
    match listed_note_count.map(|listed_count| (listed_count, count_findings(Severity::Note) - listed_count)) {
        None | Some((0, 0)) => {}
        Some((0, _)) => line += " --show-notes shows the notes.",
        Some((_, 0)) => line += " --show-notes shows the notes in full.",
        Some((_, unlisted_count)) => {
            line += &format!(" --show-notes shows the notes in full, and {unlisted_count} more.")
        }
    }
    if report.stale_count > 0 {
        line += &format!(
            "\nThe baseline has {}, which --write-baseline drops.",
            format_count(report.stale_count, "stale finding")
        );
    }
    line
}

fn runs_image_rules(loaded: &LoadedProject) -> bool {
    RULES.iter().any(|rule| rule.group == Group::Image && loaded.settings.runs_rule(rule, loaded.workspace))
}

fn list_skipped_inputs(loaded: &LoadedProject, analysis: &Analysis) -> Vec<SkippedInput> {
    let mut skipped = loaded.workspace.list_skipped_inputs();
    let classes = analysis.program.classes();
    for (node, class) in analysis.graph.classes().filter(|&(_, class)| loaded.workspace.is_reported_class(class)) {
        skipped.extend(analysis.graph.node(node).summary.find_exceeded_limit().map(|(_, limit)| {
            SkippedInput::IncompleteInitializer {
                class: classes.name(class).to_string(),
                path: classes.path(class).to_owned(),
                limit: limit.name(),
            }
        }));
    }
    if runs_image_rules(loaded) {
        skipped.extend(analysis.list_skipped_extensions());
        let builds_image =
            analysis.project.images.iter().any(|image| image.policy_completeness != PolicyCompleteness::OptionsOnly);
        let lacks_dependencies = builds_image && loaded.workspace.count_sources() > 0 && !loaded.has_classpath;
        skipped.extend(lacks_dependencies.then_some(SkippedInput::Dependencies));
    }
    skipped
}
