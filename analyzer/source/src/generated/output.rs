//! The generated text of a file, and the changes that a generator makes to written declarations.

use crate::outline::GeneratedFragment;
use crate::outline::Outline;
use crate::scan::scan_generated_code;
use clinit_ir::{AccessFlags, Span};

pub struct GeneratedCode {
    /// The file's code, then the fragments.
    code: String,
    fragments: Vec<GeneratedFragment>,
    changes: Vec<DeclarationChange>,
}

/// A change to a declaration, which is identified by its indices in the outline.
pub(super) enum DeclarationChange {
    AddTypeFlags { type_index: usize, flags: AccessFlags },
    AddMemberFlags { type_index: usize, member_index: usize, flags: AccessFlags },
    MoveInitializer { type_index: usize, member_index: usize },
}

impl GeneratedCode {
    pub(super) fn new(original_code: &str) -> Self {
        // The line break ends a final line comment.
        Self { code: format!("{original_code}\n"), fragments: Vec::new(), changes: Vec::new() }
    }

    pub(super) fn add_members(&mut self, type_index: usize, origin: Span, text: &str) {
        self.add_fragment(Some(type_index as u32), origin, text);
    }

    pub(super) fn add_top_level_class(&mut self, origin: Span, text: &str) {
        self.add_fragment(None, origin, text);
    }

    /// Adds a method that consists of `prefix`, a copy of the file's code at `initializer`, and `suffix`.
    pub(super) fn add_initializer_method(&mut self, type_index: usize, prefix: &str, initializer: Span, suffix: &str) {
        let copy_start = (self.code.len() + prefix.len()) as u32;
        let text = [prefix, &self.code[initializer.range()], suffix].concat();
        self.add_fragment(Some(type_index as u32), initializer, &text).moved_initializer =
            Some((copy_start, initializer));
    }

    pub(super) fn add_change(&mut self, change: DeclarationChange) {
        self.changes.push(change);
    }

    fn add_fragment(&mut self, owner: Option<u32>, origin: Span, text: &str) -> &mut GeneratedFragment {
        let start = self.code.len();
        self.code.extend([text, "\n"]);
        let span = Span::new(start, self.code.len());
        self.fragments.push_mut(GeneratedFragment { span, owner, origin, moved_initializer: None })
    }

    /// Adds the generated declarations to `outline`, and returns the code that its spans refer to.
    pub fn extend_outline(self, outline: &mut Outline) -> String {
        for change in self.changes {
            match change {
                DeclarationChange::AddTypeFlags { type_index, flags } => outline.types[type_index].added_flags |= flags,
                DeclarationChange::AddMemberFlags { type_index, member_index, flags } => {
                    let member = &mut outline.types[type_index].members[member_index];
                    member.added_flags |= flags;
                    member.is_static |= flags.contains(AccessFlags::STATIC);
                }
                DeclarationChange::MoveInitializer { type_index, member_index } => {
                    outline.types[type_index].members[member_index].is_initializer_moved = true;
                }
            }
        }
        scan_generated_code(&self.code, &self.fragments, outline);
        outline.generated_fragments = self.fragments;
        self.code
    }
}
