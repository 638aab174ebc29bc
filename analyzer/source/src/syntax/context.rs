//! The syntactic contexts in which a fragment of code is parsed.

use crate::grammar::NodeKind;

/// The syntactic context of a fragment.
#[derive(Clone, Copy, PartialEq)]
pub enum ParseContext {
    File,
    Class,
    Enum,
    Block,
    Constructor,
    Switch,
    /// The elements of an array initializer, the arguments of a call, or a condition.
    Expressions,
    Parameters,
    Annotation,
}

impl ParseContext {
    /// The prefix and suffix that make a fragment a compilation unit.
    pub(super) fn wrapper(self) -> (&'static str, &'static str) {
        match self {
            Self::File => (";", ""),
            Self::Class => ("class a{", "}"),
            Self::Enum => ("enum a{", "}"),
            Self::Block => ("{", "}"),
            Self::Constructor => ("class a{a(){", "}}"),
            Self::Switch => ("switch(1){", "}"),
            Self::Expressions => ("int a={", "};"),
            Self::Parameters => ("class a{a(", "){}}"),
            Self::Annotation => ("@a({", "})class a{}"),
        }
    }

    /// The context between the brackets of a node of this `kind`.
    pub(super) fn for_contents_of(kind: NodeKind) -> Option<Self> {
        match kind {
            NodeKind::Block => Some(Self::Block),
            NodeKind::ConstructorBody => Some(Self::Constructor),
            NodeKind::SwitchBlock => Some(Self::Switch),
            NodeKind::ArrayInitializer | NodeKind::ArgumentList => Some(Self::Expressions),
            NodeKind::FormalParameters => Some(Self::Parameters),
            NodeKind::ElementValueArrayInitializer => Some(Self::Annotation),
            _ => None,
        }
    }
}
