//! The metadata of a rule.

use crate::{Consequence, Severity};
use clinit_database::Workspace;

/// The selector name of every rule.
pub const ALL_RULES_NAME: &str = "all";
/// The rule whose findings are strongly connected components.
pub const CYCLE_RULE_NAME: &str = "init-deadlock";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// Hazards on any JVM. Only these apply to test sources.
    Jvm,
    /// Hazards of a native image.
    Image,
    /// Errors in the use of clinit-lint itself.
    Meta,
}

impl Group {
    pub const ALL: [Self; 3] = [Self::Jvm, Self::Image, Self::Meta];

    pub fn name(self) -> &'static str {
        match self {
            Self::Jvm => "jvm",
            Self::Image => "image",
            Self::Meta => "meta",
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Rule {
    pub name: &'static str,
    pub group: Group,
    /// The default severity; a finding may have another.
    pub severity: Severity,
    /// The default consequence; a finding may have another.
    pub consequence: Consequence,
    /// The manual page in Markdown: `# name`, a one-sentence summary, then sections.
    pub page: &'static str,
}

impl Rule {
    pub fn get_summary(&self) -> &'static str {
        self.page.lines().skip(1).find(|line| !line.is_empty()).unwrap_or_default()
    }

    /// The page without the annotations that make its examples tests.
    pub fn render_page(&self) -> String {
        self.page.replace("```java,flagged", "```java").replace("```java,clean", "```java")
    }

    /// The names by which a suppression selects this rule.
    pub(crate) fn list_selector_names(&self) -> [&'static str; 3] {
        [ALL_RULES_NAME, self.group.name(), self.name]
    }

    /// False for an image rule if the settings declare that no image is built.
    pub fn applies_to(&self, workspace: &Workspace) -> bool {
        self.group != Group::Image || workspace.inputs().overrides.native_image != Some(false)
    }

    /// Whether a finding is about a set of classes rather than one location.
    pub(crate) fn is_cycle(&self) -> bool {
        self.name == CYCLE_RULE_NAME
    }
}
