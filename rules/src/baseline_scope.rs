//! Decides which baseline entries a run has checked. Only those can be stale, or be dropped from the file.

use crate::{Rule, Settings, find_rule};
use clinit_database::{ClassOrigin, Workspace};
use clinit_ir::package_of;
use rustc_hash::FxHashSet;
use std::path::Path;

/// The leading segments of a package name that identify its owner, as in `com.acme`.
const PREFIX_SEGMENT_COUNT: usize = 2;

pub struct CheckedScope<'a> {
    workspace: &'a Workspace,
    settings: &'a Settings,
    /// The run reports on the baseline's whole directory, so on every project that shares the file.
    is_complete: bool,
    /// The packages with a source directory that the run reports on.
    packages: FxHashSet<&'a str>,
    package_prefixes: FxHashSet<&'a str>,
}

impl<'a> CheckedScope<'a> {
    pub fn new(workspace: &'a Workspace, settings: &'a Settings, baseline_directory: &Path) -> Self {
        let program = workspace.program();
        let is_in_reported_directory = |&class: &_| {
            program.classes().path(class).parent().is_some_and(|directory| workspace.is_reported(directory))
        };
        let classes = program.classes().application_classes().filter(is_in_reported_directory);
        let packages: FxHashSet<&str> =
            classes.map(|class| package_of(program.classes().name(class).as_str())).collect();
        let package_prefixes = packages.iter().map(|package| get_package_prefix(package)).collect();
        Self { workspace, settings, is_complete: workspace.is_reported(baseline_directory), packages, package_prefixes }
    }

    /// Whether the run would have reported a finding of the rule `rule_name` about `classes`, if there were one.
    pub fn contains(&self, rule_name: &str, classes: &[String]) -> bool {
        let Some(rule) = find_rule(rule_name) else { return self.is_complete };
        self.settings.runs_rule(rule, self.workspace)
            && (self.is_complete || !classes.is_empty())
            && classes.iter().all(|class| self.contains_class(rule, class))
    }

    fn contains_class(&self, rule: &Rule, name: &str) -> bool {
        let program = self.workspace.program();
        // Nested and anonymous classes are in the file of their top-level class.
        let top_level = name.split('$').next().unwrap_or(name);
        let is_checked = |&class: &_| match program.classes().origin(class) {
            ClassOrigin::Main | ClassOrigin::Test => {
                self.workspace.is_reported_class(class)
                    && self.settings.resolve_severity(rule, program.classes().path(class), rule.severity).is_some()
            }
            ClassOrigin::Platform => true,
            _ => self.is_complete,
        };
        match program.classes().find_all(top_level) {
            [] => self.is_deleted(package_of(top_level)),
            classes => classes.iter().all(is_checked),
        }
    }

    /// Whether an unknown class of `package` is deleted, and not in another project or an omitted dependency.
    fn is_deleted(&self, package: &str) -> bool {
        let has_dependencies = !self.workspace.inputs().classpath.is_empty();
        self.packages.contains(package)
            || (self.is_complete && (has_dependencies || self.package_prefixes.contains(get_package_prefix(package))))
    }
}

fn get_package_prefix(package: &str) -> &str {
    package.match_indices('.').nth(PREFIX_SEGMENT_COUNT - 1).map_or(package, |(end, _)| &package[..end])
}
