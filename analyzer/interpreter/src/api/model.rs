//! One entry of the table: the methods that it selects, and their model.

use super::action::{Action, Expr};

/// What a method does. The last step gives its result.
#[derive(Debug)]
pub struct ApiModel {
    pub steps: Vec<Expr>,
    pub variable_count: usize,
}

#[derive(Clone, Debug)]
pub struct Selector {
    /// May end in `*`. A field's starts with a dot.
    pub name: Box<str>,
    /// Simple type names; `_` is any type and `..` any more parameters.
    pub parameters: Option<Vec<Box<str>>>,
}

impl ApiModel {
    /// The topic under which rules want to see each call of the method, wherever it is.
    pub fn category(&self) -> Option<&str> {
        match self.steps.first()? {
            Expr::Action(Action::Watch, category) => Some(category[0].text().as_str()),
            _ => None,
        }
    }
}

impl Selector {
    pub fn accepts(&self, count: usize, is_named: impl Fn(usize, &str) -> bool) -> bool {
        let Some(parameters) = &self.parameters else { return true };
        let fixed = parameters.strip_suffix(&["..".into()]).unwrap_or(parameters);
        (count == fixed.len() || (count > fixed.len() && fixed.len() < parameters.len()))
            && fixed.iter().enumerate().all(|(index, name)| **name == *"_" || is_named(index, name))
    }
}
