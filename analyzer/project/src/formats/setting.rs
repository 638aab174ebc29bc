//! A key-value pair of a configuration file.

use crate::edit::InsertionPoint;
use crate::render::ArgumentSetting;
use crate::spanned_string::{Span, SpannedString};

/// A key with its value.
#[derive(Clone, Debug)]
pub struct Setting {
    pub key: String,
    pub value: SpannedString,
    /// The whole setting.
    pub span: Span,
    /// Where to append an item to a Quarkus list, if the format allows it.
    pub list_insertion_point: Option<InsertionPoint>,
}

impl Setting {
    /// `None` if the value is computed by the build.
    pub fn to_argument_setting(&self, key: &str) -> Option<ArgumentSetting> {
        let location = Some(self.span.to_location());
        (!self.value.is_unresolved()).then(|| ArgumentSetting {
            key: key.to_owned(),
            value: self.value.to_string(),
            location,
        })
    }
}
