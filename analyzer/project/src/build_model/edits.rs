//! Tracks the edits to a module's options that are newer than its build model, such as those of `--fix`.

use super::model::DeclaredOptions;
use crate::module_descriptor::ModuleDescriptor;
use std::sync::OnceLock;

pub struct OptionEdits<'a> {
    original: &'a DeclaredOptions,
    current: DeclaredOptions,
}

impl<'a> OptionEdits<'a> {
    /// The first call for a module stores its options in `original`.
    pub fn new(descriptor: &ModuleDescriptor, original: &'a OnceLock<DeclaredOptions>) -> Self {
        let arguments =
            descriptor.builds.iter().flat_map(|build| &build.arguments).map(|argument| argument.to_string());
        let settings = descriptor.default_settings.iter().chain(&descriptor.overriding_settings);
        let current: DeclaredOptions =
            arguments.chain(settings.map(|it| format!("{}={}", it.key, &*it.value))).collect();
        Self { original: original.get_or_init(|| current.clone()), current }
    }

    pub fn is_added(&self, option: &str) -> bool {
        !self.original.contains(option) && self.current.contains(option)
    }

    pub fn is_removed(&self, option: &str) -> bool {
        self.original.contains(option) && !self.current.contains(option)
    }
}
