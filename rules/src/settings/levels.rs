//! Which rules are enabled, and at which severity.

use crate::choices::find_choice;
use crate::rule::ALL_RULES_NAME;
use crate::{Group, RULES, Rule, Severity};
use std::str::FromStr;

/// A rule or a group of rules.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selector {
    All,
    Group(Group),
    Rule(&'static Rule),
}

impl Selector {
    pub fn covers(self, rule: &Rule) -> bool {
        match self {
            Self::All => true,
            Self::Group(group) => rule.group == group,
            Self::Rule(named) => named.name == rule.name,
        }
    }

    fn get_specificity(self) -> u8 {
        match self {
            Self::All => 0,
            Self::Group(_) => 1,
            Self::Rule(_) => 2,
        }
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let rules = RULES.iter().map(|&rule| (rule.name, Self::Rule(rule)));
        let groups = Group::ALL.map(|group| (group.name(), Self::Group(group)));
        let choices: Vec<_> = [(ALL_RULES_NAME, Self::All)].into_iter().chain(groups).chain(rules).collect();
        find_choice("rule or group", name, &choices)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Off,
    /// Each finding keeps the severity that its rule gave it.
    On,
    Fixed(Severity),
}

impl FromStr for Level {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let fixed =
            [Severity::Note, Severity::Warning, Severity::Error].map(|level| (level.name(), Self::Fixed(level)));
        find_choice("level", name, &[[("off", Self::Off), ("on", Self::On)].as_slice(), &fixed].concat())
    }
}

/// The most specific selector that covers a rule applies; among equals, the last.
#[derive(Clone, Debug, Default)]
pub struct Levels(pub Vec<(Selector, Level)>);

impl Levels {
    pub fn find_level(&self, rule: &Rule) -> Option<Level> {
        let covering = self.0.iter().filter(|(selector, _)| selector.covers(rule));
        covering.max_by_key(|(selector, _)| selector.get_specificity()).map(|&(_, level)| level)
    }
}
