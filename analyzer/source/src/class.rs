//! A class in a source file, the entry point of all queries of this front end.

use crate::file::SourceFile;
use crate::outline::{MemberExtent, MemberKind, TypeExtent};
use clinit_ir::{ClassId, Resolver};

/// A class as its source file declares it.
#[derive(Clone, Copy)]
pub struct SourceClass<'p> {
    pub resolver: &'p dyn Resolver,
    pub file: &'p SourceFile,
    /// The id of each type in the file's outline.
    pub class_ids: &'p [ClassId],
    pub index: usize,
    pub id: ClassId,
}

impl<'p> SourceClass<'p> {
    pub fn extent(self) -> &'p TypeExtent {
        &self.file.outline.types[self.index]
    }

    /// Another type of the same file.
    pub fn sibling(self, index: usize) -> Self {
        Self { index, id: self.class_ids[index], ..self }
    }

    pub fn outer(self) -> Option<Self> {
        self.extent().outer.map(|outer| self.sibling(outer as usize))
    }

    /// Whether a generator creates this class, or adds or changes members of it other than a logger.
    pub fn has_generated_code(self) -> bool {
        let (extent, outline) = (self.extent(), &self.file.outline);
        let is_affected = |member: &MemberExtent| {
            !member.added_flags.is_empty()
                || (member.kind != MemberKind::Field && outline.is_generated(member.span.start))
        };
        outline.is_generated(extent.body.start)
            || !extent.added_flags.is_empty()
            || extent.members.iter().any(is_affected)
    }

    pub(crate) fn find_class(self, binary_name: &str) -> Option<ClassId> {
        self.resolver.find_class(binary_name, self.id)
    }
}
