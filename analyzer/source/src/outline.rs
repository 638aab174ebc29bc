//! The extents of a file's types and members, so that each can be parsed alone and only when needed.

use clinit_ir::{AccessFlags, Span};
use clinit_ir::{Name, name};
use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub struct Outline {
    pub package: String,
    /// The package declaration and the imports.
    pub preamble: Vec<Span>,
    /// In the order of their opening braces, so an outer type precedes those in it.
    pub types: Vec<TypeExtent>,
    /// The offset and message of the scanner's first error, such as an unclosed bracket or literal.
    pub syntax_error: Option<(u32, &'static str)>,
    /// The code that generators add after the end of the file's text, in order.
    pub(crate) generated_fragments: Vec<GeneratedFragment>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Class,
    Interface,
    Annotation,
    Enum,
    Record,
    Anonymous,
    EnumConstantBody,
    /// The implicitly declared class of a compact source file.
    Implicit,
}

#[derive(Debug)]
pub struct TypeExtent {
    pub kind: TypeKind,
    /// The type's name; for an anonymous class, what follows `new`.
    pub name_span: Span,
    /// From the first modifier to the opening brace.
    pub header: Span,
    /// The braces and what is between them.
    pub body: Span,
    pub outer: Option<u32>,
    /// For a local or anonymous class, the member of `outer` that it is in.
    pub enclosing_member: Option<u32>,
    /// The written members, then the generated ones.
    pub members: Vec<MemberExtent>,
    /// The modifiers that a generator adds.
    pub added_flags: AccessFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    Field,
    EnumConstant,
    Method,
    Constructor,
    CompactConstructor,
    Initializer,
}

#[derive(Debug)]
pub struct MemberExtent {
    pub kind: MemberKind,
    pub span: Span,
    /// Where the body, initializer or arguments start; what precedes is enough to declare the member.
    pub code_start: u32,
    /// The member's name. A field that declares several variables has the first one's.
    pub name_span: Span,
    pub is_static: bool,
    /// A field whose initializer has a comma outside brackets, and so may declare more variables.
    pub may_have_multiple_declarators: bool,
    /// Its code contains more than literals.
    pub has_nonliteral_code: bool,
    /// The modifiers that a generator adds.
    pub added_flags: AccessFlags,
    /// A generator moves the field's initializer into a method.
    pub is_initializer_moved: bool,
}

impl MemberExtent {
    pub fn is_initializer(&self) -> bool {
        matches!(self.kind, MemberKind::Field | MemberKind::EnumConstant | MemberKind::Initializer)
    }

    pub fn has_initializer(&self) -> bool {
        self.is_initializer()
            && !self.is_initializer_moved
            && (self.kind != MemberKind::Field || self.code_start + 1 < self.span.end)
    }

    /// `None` unless the member is a method or a constructor with a parameter list.
    pub fn get_method_name(&self, text: &str) -> Option<Name> {
        match self.kind {
            MemberKind::Method => Some(text[self.name_span.range()].into()),
            MemberKind::Constructor => Some(name!("<init>")),
            _ => None,
        }
    }

    pub fn has_body(&self, text: &str) -> bool {
        text.as_bytes().get(self.code_start as usize) == Some(&b'{')
    }
}

impl TypeKind {
    pub fn is_interface(self) -> bool {
        matches!(self, Self::Interface | Self::Annotation)
    }

    pub fn is_anonymous(self) -> bool {
        matches!(self, Self::Anonymous | Self::EnumConstantBody)
    }
}

impl TypeExtent {
    /// Whether the static initializer does more than store literals.
    pub fn has_nontrivial_initializer(&self) -> bool {
        self.members.iter().any(|member| match member.kind {
            MemberKind::Constructor => self.kind == TypeKind::Enum,
            _ => {
                member.has_initializer()
                    && member.has_nonliteral_code
                    && (member.is_static || self.kind == TypeKind::Enum)
            }
        })
    }

    pub fn find_member_at(&self, offset: u32) -> Option<usize> {
        let index = self.members.partition_point(|member| member.span.end <= offset);
        self.members.get(index).is_some_and(|member| member.span.contains(offset)).then_some(index)
    }
}

impl Outline {
    /// The binary name of each type (JLS 13.1), numbered as javac numbers them.
    pub fn compute_binary_names(&self, text: &str, file_stem: &str) -> Vec<String> {
        let mut names: Vec<String> = Vec::with_capacity(self.types.len());
        let mut counts: FxHashMap<(u32, &str), u32> = FxHashMap::default();
        for extent in &self.types {
            let simple_name = match extent.kind {
                TypeKind::Implicit => file_stem,
                kind if kind.is_anonymous() => "",
                _ => &text[extent.name_span.range()],
            };
            names.push(match extent.outer {
                Some(outer) if extent.enclosing_member.is_some() => {
                    let count = counts.entry((outer, simple_name)).or_default();
                    *count += 1;
                    format!("{}${count}{simple_name}", names[outer as usize])
                }
                Some(outer) => format!("{}${simple_name}", names[outer as usize]),
                None if self.package.is_empty() => simple_name.to_owned(),
                None => format!("{}.{simple_name}", self.package),
            });
        }
        names
    }

    /// The innermost type whose body holds the offset.
    pub fn find_type_at(&self, offset: u32) -> Option<usize> {
        self.find_body_at(offset).or_else(|| Some(self.find_generated_fragment(offset)?.owner? as usize))
    }

    /// The span in the file's text that stands for `span`, which may be in generated code.
    pub fn map_to_written_span(&self, span: Span) -> Span {
        self.find_generated_fragment(span.start).map_or(span, |fragment| fragment.map_to_written_span(span))
    }

    /// Whether `offset` is in generated code, and so past the end of the file's text.
    pub fn is_generated(&self, offset: u32) -> bool {
        self.generated_fragments.first().is_some_and(|first| first.span.start <= offset)
    }

    /// The type whose scope encloses the type at `index`. For a generated subclass, that is the annotated type.
    pub(crate) fn find_enclosing_scope(&self, index: usize) -> Option<usize> {
        let extent = &self.types[index];
        extent.outer.map(|outer| outer as usize).or_else(|| {
            let annotation = self.find_generated_fragment(extent.body.start)?.origin;
            Some(self.types.partition_point(|annotated| annotated.body.start < annotation.start))
        })
    }

    fn find_generated_fragment(&self, offset: u32) -> Option<&GeneratedFragment> {
        let fragments = &self.generated_fragments;
        fragments[..fragments.partition_point(|fragment| fragment.span.start <= offset)].last()
    }

    fn find_body_at(&self, offset: u32) -> Option<usize> {
        let mut index = self.types.partition_point(|extent| extent.body.start <= offset).checked_sub(1)?;
        while !self.types[index].body.contains(offset) {
            index = self.types[index].outer? as usize;
        }
        Some(index)
    }
}

/// One or more generated declarations.
#[derive(Debug)]
pub struct GeneratedFragment {
    pub span: Span,
    /// The index of the type whose members these are. `None` for a top-level class.
    pub owner: Option<u32>,
    /// The annotation or member that a finding in this fragment is reported at.
    pub origin: Span,
    /// The offset of a field initializer that was moved into this fragment, and its span in the file.
    pub moved_initializer: Option<(u32, Span)>,
}

impl GeneratedFragment {
    /// The span in the file's text that stands for `span` of this fragment.
    pub fn map_to_written_span(&self, span: Span) -> Span {
        let map_copy = |(copy_start, initializer): (u32, Span)| {
            let [start, end] = [span.start, span.end].map(|offset| offset.checked_sub(copy_start));
            let mapped = Span { start: initializer.start + start?, end: initializer.start + end? };
            (mapped.end <= initializer.end).then_some(mapped)
        };
        self.moved_initializer.and_then(map_copy).unwrap_or(self.origin)
    }
}
