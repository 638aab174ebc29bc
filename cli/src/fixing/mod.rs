//! `--fix` and `--diff`: writes or prints what the fix engine verified.

mod encoding;

use crate::load::LoadedProject;
use crate::terminal::{self, BOLD, format_count, sanitize_line};
use clap::Args;
use clinit_project::write_atomically;
use clinit_rules::fix::{AppliedFix, FileChange, FixOutcome, Fixer, OmittedFixes, VerificationLimit};
use clinit_rules::{Baseline, Finding, Severity};
use encoding::{EncodedChange, encode_change};
use similar::TextDiff;
use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

const REPORT_LIMIT: VerificationLimit = VerificationLimit::PercentOfLint(50);

#[derive(Args)]
#[command(next_help_heading = "Fixes")]
pub struct FixArguments {
    /// Apply the safe fixes, then report the findings that remain
    #[arg(long, conflicts_with_all = ["write_baseline", "update_baseline"])]
    pub fix: bool,
    /// Print the fixes as a diff and change no file; the exit status is 1 if there are any
    #[arg(long, conflicts_with_all = ["write_baseline", "update_baseline", "output", "format"])]
    pub diff: bool,
    /// Include the fixes that change the API or when code runs
    #[arg(long)]
    unsafe_fixes: bool,
    /// Verify every fix for a SARIF report, however long that takes
    #[arg(long)]
    verify_all_fixes: bool,
}

/// The verified fixes whose files can all be written.
struct WritableFixes {
    applied: Vec<AppliedFix>,
    changes: Vec<(FileChange, EncodedChange)>,
}

impl FixArguments {
    /// Writes the fixes, and gives the workspace the new text.
    pub fn apply_fixes(
        &self,
        loaded: &mut LoadedProject,
        baseline: Option<&Baseline>,
        min_severity: Severity,
    ) -> Result<(), String> {
        let WritableFixes { applied, changes } = self.compute_fixes(loaded, baseline, min_severity)?;
        for (change, encoded) in &changes {
            let write = || {
                std::fs::create_dir_all(change.path.parent().unwrap_or(&change.path))?;
                write_atomically(&change.path, &encoded.fixed)
            };
            write().map_err(|error| terminal::format_write_error(&change.path, &error))?;
        }
        let texts = changes.iter().map(|(change, _)| (change.path.clone(), Some(change.fixed.clone())));
        loaded.workspace.edit(|workspace| workspace.set_texts(texts.collect()))?;
        report_fixes(loaded, "Fixed", &applied, changes.len());
        if !self.unsafe_fixes {
            let fixer = Fixer { settings: &loaded.settings, baseline, is_cancelled: &|| false };
            let remaining = fixer.fix_all(loaded.workspace, min_severity, true, None)?.applied;
            if remaining.iter().any(|applied| !applied.fix.is_safe()) {
                let count = format_count(count_findings(&remaining), "more finding");
                terminal::print_status(&format!("--unsafe-fixes would fix {count}; --diff shows how."));
            }
        }
        Ok(())
    }

    pub fn print_diff(
        &self,
        loaded: &mut LoadedProject,
        baseline: Option<&Baseline>,
        min_severity: Severity,
    ) -> Result<ExitCode, String> {
        let WritableFixes { applied, changes } = self.compute_fixes(loaded, baseline, min_severity)?;
        loaded.finish();
        let mut patch = Vec::new();
        for (change, encoded) in &changes {
            let name = sanitize_line(&loaded.paths.format_relative(&change.path)).into_owned();
            // `patch` reads a name with a space only up to a tab.
            let name = if name.contains(' ') { name + "\t" } else { name };
            let old_name = if change.original.is_some() { format!("a/{name}") } else { "/dev/null".to_owned() };
            let (original, fixed) = match encoded.is_ascii_compatible {
                true => (&encoded.original[..], &encoded.fixed[..]),
                false => (change.original.as_deref().unwrap_or_default().as_bytes(), change.fixed.as_bytes()),
            };
            let diff = TextDiff::from_lines(original, fixed);
            _ = diff.unified_diff().header(&old_name, &format!("b/{name}")).to_writer(&mut patch);
        }
        write_patch(&patch)?;
        report_fixes(loaded, "Would fix", &applied, changes.len());
        Ok(ExitCode::from(u8::from(!changes.is_empty())))
    }

    /// Gives each of `findings` of at least `min_severity` its verified fixes, the unsafe ones included. Returns a
    /// notice for each kind of fix that it leaves out.
    pub fn attach_fixes(
        &self,
        loaded: &mut LoadedProject,
        findings: &mut [Finding],
        min_severity: Severity,
    ) -> Result<Vec<String>, String> {
        let fixer = Fixer { settings: &loaded.settings, baseline: None, is_cancelled: &|| false };
        let limit = if self.verify_all_fixes { VerificationLimit::Unlimited } else { REPORT_LIMIT };
        let findings = findings.iter_mut().filter(|finding| finding.severity >= min_severity).collect();
        let OmittedFixes { unverified_count, duplicate_count } =
            fixer.attach_fixes(loaded.workspace, findings, limit)?;
        let notices = [
            (unverified_count, "unverified source fixes", "--verify-all-fixes verifies them, which takes longer"),
            (duplicate_count, "the option fix", "earlier results have the same edits"),
        ];
        let format_notice = |(count, fixes, remedy)| {
            format!("The report omits {fixes} of {}; {remedy}.", format_count(count, "finding"))
        };
        Ok(notices.into_iter().filter(|&(count, ..)| count > 0).map(format_notice).collect())
    }

    fn compute_fixes(
        &self,
        loaded: &mut LoadedProject,
        baseline: Option<&Baseline>,
        min_severity: Severity,
    ) -> Result<WritableFixes, String> {
        let fixer = Fixer { settings: &loaded.settings, baseline, is_cancelled: &|| false };
        let FixOutcome { mut applied, changes, rejected } =
            fixer.fix_all(loaded.workspace, min_severity, self.unsafe_fixes, None)?;
        loaded.stop_progress();
        if let Some(rejected) = rejected {
            let Finding { rule, location, .. } = &rejected.new_finding;
            let location = loaded.paths.format_line(location);
            terminal::print_warning(&format!(
                "not applied: {}; it would cause {} at {location}",
                rejected.title, rule.name
            ));
        }
        let (mut writable, mut skipped_paths) = (Vec::new(), BTreeSet::new());
        for change in changes {
            match encode_change(&change, loaded.workspace.get_encoding(&change.path), !self.diff) {
                Ok(encoded) => writable.push((change, encoded)),
                Err(cause) => {
                    terminal::print_warning(&format!(
                        "{}: not fixed: {cause}",
                        loaded.paths.format_relative(&change.path)
                    ));
                    skipped_paths.insert(change.path);
                }
            }
        }
        drop_dependent_fixes(&mut applied, &mut skipped_paths);
        writable.retain(|(change, _)| !skipped_paths.contains(&change.path));
        Ok(WritableFixes { applied, changes: writable })
    }
}

/// A fix that spans files is written to all of them or to none.
fn drop_dependent_fixes(applied: &mut Vec<AppliedFix>, skipped_paths: &mut BTreeSet<PathBuf>) {
    while let Some(index) =
        applied.iter().position(|it| it.fix.edits.iter().any(|edit| skipped_paths.contains(&edit.path)))
    {
        skipped_paths.extend(applied.remove(index).fix.edits.into_iter().map(|edit| edit.path));
    }
}

/// A pipe receives the files' own bytes, so that the patch applies.
fn write_patch(patch: &[u8]) -> Result<(), String> {
    if io::stdout().is_terminal() {
        let text = String::from_utf8_lossy(patch);
        let lines = text.lines().map(|line| terminal::sanitize_lines(line) + "\n");
        return terminal::write_output(&lines.collect::<String>(), None);
    }
    match io::stdout().write_all(patch) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(terminal::format_write_error(Path::new("standard output"), &error))
        }
        _ => Ok(()),
    }
}

fn count_findings(applied: &[AppliedFix]) -> usize {
    applied.iter().map(|applied| applied.findings.len()).sum()
}

fn report_fixes(loaded: &LoadedProject, verb: &str, applied: &[AppliedFix], file_count: usize) {
    for AppliedFix { fix, .. } in applied {
        let line = format!("{}: {}", loaded.paths.format_relative(&fix.edits[0].path), fix.format_description());
        terminal::print_status(&sanitize_line(&line));
    }
    let (findings, files) = (format_count(count_findings(applied), "finding"), format_count(file_count, "file"));
    terminal::print_status(&match file_count {
        0 => "No fix applies.".to_owned(),
        _ => format!("{BOLD}{verb} {findings}{BOLD:#} in {files}."),
    });
}
