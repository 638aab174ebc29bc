//! The grammar's node kinds and field names that lowering uses, as enums.

use std::sync::LazyLock;
use tree_sitter::Language;

/// Declares an enum whose variants are the grammar's names in camel case.
macro_rules! grammar_enum {
    ($type:ident: $($variant:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type { Other, $($variant),* }

        impl $type {
            fn from_name(snake_case: &str) -> Self {
                let letters: String = snake_case.split('_').flat_map(|word| {
                    let mut letters = word.chars();
                    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters)
                }).collect();
                match letters.as_str() {
                    $(stringify!($variant) => Self::$variant,)*
                    _ => Self::Other,
                }
            }
        }
    };
}

grammar_enum! { NodeKind:
    AnnotatedType Annotation AnnotationArgumentList AnnotationTypeDeclaration AnnotationTypeElementDeclaration
    ArgumentList ArrayAccess ArrayCreationExpression ArrayInitializer ArrayType AssignmentExpression
    BinaryExpression BinaryIntegerLiteral Block BooleanType BreakStatement CastExpression CatchClause
    CatchFormalParameter CatchType CharacterLiteral ClassBody ClassDeclaration ClassLiteral
    CompactConstructorDeclaration ConstructorBody ConstructorDeclaration ContinueStatement
    DecimalFloatingPointLiteral DecimalIntegerLiteral Dimensions DimensionsExpr DoStatement
    ElementValueArrayInitializer ElementValuePair EnhancedForStatement EnumConstant EnumDeclaration
    ExplicitConstructorInvocation ExpressionStatement ExtendsInterfaces False FieldAccess FieldDeclaration
    FinallyClause FloatingPointType ForStatement FormalParameter FormalParameters GenericType Guard
    HexFloatingPointLiteral HexIntegerLiteral Identifier IfStatement InferredParameters
    InstanceofExpression IntegralType InterfaceDeclaration LabeledStatement LambdaExpression
    LocalVariableDeclaration MarkerAnnotation MethodDeclaration MethodInvocation MethodReference Modifier Modifiers
    NullLiteral ObjectCreationExpression OctalIntegerLiteral ParenthesizedExpression Pattern RecordDeclaration
    RecordPattern RecordPatternBody RecordPatternComponent Resource ReturnStatement ScopedIdentifier
    ScopedTypeIdentifier SpreadParameter StaticInitializer StringLiteral Super SuperInterfaces Superclass
    SwitchBlock SwitchBlockStatementGroup SwitchExpression SwitchLabel SwitchRule SynchronizedStatement TernaryExpression This
    ThrowStatement True TryStatement TryWithResourcesStatement TypeArguments TypeBound TypeIdentifier TypeList
    TypeParameter TypeParameters TypePattern UnaryExpression UpdateExpression VariableDeclarator Visibility VoidType
    WhileStatement Wildcard YieldStatement
}

grammar_enum! { FieldName:
    Alternative Arguments Array Body Condition Consequence Constructor Declarator Dimensions Element Field Index
    Init Key Left Name Object Operand Operator Parameters Pattern Resources Right Type TypeArguments TypeParameters
    Update Value
}

pub struct Grammar {
    pub language: Language,
    /// By symbol id. `None` for punctuation, keywords and comments.
    kinds: Vec<Option<NodeKind>>,
    /// By field id.
    field_names: Vec<FieldName>,
}

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let language: Language = tree_sitter_java::LANGUAGE.into();
    let kind = |id| {
        let name = language.node_kind_for_id(id).filter(|name| !name.ends_with("_comment"))?;
        language.node_kind_is_named(id).then(|| NodeKind::from_name(name))
    };
    let field_name = |id| language.field_name_for_id(id).map_or(FieldName::Other, FieldName::from_name);
    let kinds = (0..language.node_kind_count() as u16).map(kind).collect();
    let field_names = (0..=language.field_count() as u16).map(field_name).collect();
    Grammar { language, kinds, field_names }
});

impl Grammar {
    /// An error node has an id past the table.
    pub fn node_kind(&self, id: u16) -> Option<NodeKind> {
        self.kinds.get(usize::from(id)).copied().unwrap_or(Some(NodeKind::Other))
    }

    pub fn field_name(&self, id: Option<std::num::NonZeroU16>) -> FieldName {
        id.map_or(FieldName::Other, |id| self.field_names[usize::from(id.get())])
    }
}
