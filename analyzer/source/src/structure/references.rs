//! Resolves the names in a file to fields (JLS 6.5.6) and classes.

use super::{FileStructure, get_span, is_child_in_field, list_children};
use crate::scope::TypeScope;
use clinit_ir::{ClassId, FieldId, Name, Span};
use rustc_hash::FxHashMap;
use tree_sitter::Node;

/// A name that denotes a field, or may do so.
#[derive(Clone)]
pub struct FieldReference {
    pub name: Name,
    pub name_span: Span,
    /// The name with its qualifier.
    pub span: Span,
    /// `None` if it depends on the type of an expression or on the scope of a pattern variable.
    pub field: Option<FieldId>,
    pub access: FieldAccess,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldAccess {
    Read,
    Write,
    /// The field's value is the receiver of a call of this method.
    Call(Name),
    /// The last name of a single static import.
    Import,
}

impl FieldReference {
    pub fn is_qualified(&self) -> bool {
        self.span != self.name_span
    }
}

enum Resolution {
    Field(FieldId),
    Ambiguous,
    /// A local variable, class, package, method or label, or a field of a missing class.
    Other,
}

impl FileStructure<'_> {
    /// The references within `span`, in source order.
    pub fn list_field_references(&self, span: Span) -> Vec<FieldReference> {
        let identifiers = self.list_nodes(span).into_iter().filter(|&node| is_identifier(node));
        identifiers.filter_map(|identifier| self.read_field_reference(identifier)).collect()
    }

    /// The references of the whole file to fields called `name`, in source order.
    pub fn find_field_references(&self, name: &str) -> Vec<FieldReference> {
        self.find_identifiers(name).filter_map(|identifier| self.read_field_reference(identifier)).collect()
    }

    /// The spans of the simple name of `class` wherever the file refers to that class, its declaration included.
    pub fn find_class_references(&self, class: ClassId, simple_name: &str) -> Vec<Span> {
        let denotes_class = |&node: &Node| {
            let is_last_segment = |parent: &Node| {
                matches!(parent.kind(), "scoped_identifier" | "scoped_type_identifier" | "field_access")
                    && parent.end_byte() == node.end_byte()
            };
            self.resolve_class(node.parent().filter(is_last_segment).unwrap_or(node)) == Some(class)
        };
        self.find_identifiers(simple_name).filter(denotes_class).map(get_span).collect()
    }

    fn find_identifiers(&self, name: &str) -> impl Iterator<Item = Node<'_>> {
        self.class.file.code().match_indices(name).filter_map(|(start, name)| {
            let node = self.tree.root_node().descendant_for_byte_range(start, start + name.len())?;
            (is_identifier(node) && node.byte_range().len() == name.len()).then_some(node)
        })
    }

    fn read_field_reference(&self, identifier: Node) -> Option<FieldReference> {
        let (name, parent) = (Name::from(self.get_text(identifier)), identifier.parent()?);
        let is_last_segment = parent.end_byte() == identifier.end_byte();
        let (expression, resolution) = match parent.kind() {
            "field_access" | "scoped_type_identifier" if is_last_segment => {
                (parent, self.resolve_qualified_field(parent.named_child(0)?, name))
            }
            "scoped_identifier" if is_last_segment && parent.parent()?.kind() == "import_declaration" => {
                (parent, self.resolve_qualified_field(parent.named_child(0)?, name))
            }
            _ if is_expression_name(identifier, parent) => (identifier, self.resolve_simple_field(identifier, name)),
            _ => return None,
        };
        let field = match resolution {
            Resolution::Field(field) => Some(field),
            Resolution::Ambiguous => None,
            Resolution::Other => return None,
        };
        let user = expression.parent()?;
        let access = match user.kind() {
            "import_declaration" => FieldAccess::Import,
            "update_expression" => FieldAccess::Write,
            "assignment_expression" if is_child_in_field(user, "left", expression) => FieldAccess::Write,
            "method_invocation" => FieldAccess::Call(self.get_text(user.child_by_field_name("name")?).into()),
            _ => FieldAccess::Read,
        };
        Some(FieldReference { name, name_span: get_span(identifier), span: get_span(expression), field, access })
    }

    fn resolve_qualified_field(&self, qualifier: Node, name: Name) -> Resolution {
        let owner = match qualifier.kind() {
            "this" => Some(self.find_class_at(get_span(qualifier).start).id),
            _ => self.resolve_class(qualifier),
        };
        let is_class_name =
            |segment: &str| segment.starts_with(char::is_uppercase) && segment.contains(char::is_lowercase);
        let is_name = matches!(qualifier.kind(), "identifier" | "field_access" | "scoped_identifier");
        match owner {
            Some(owner) => self.class.resolver.find_field(owner, name).map_or(Resolution::Other, Resolution::Field),
            None if is_name && self.get_text(qualifier).rsplit('.').next().is_some_and(is_class_name) => {
                Resolution::Other
            }
            None => Resolution::Ambiguous,
        }
    }

    fn resolve_simple_field(&self, identifier: Node, name: Name) -> Resolution {
        let (resolver, mut child) = (self.class.resolver, identifier);
        for scope in self.list_ancestors(identifier) {
            let is_class_body =
                matches!(scope.kind(), "class_body" | "interface_body" | "enum_body" | "annotation_type_body");
            let has_only_members = is_class_body || scope.kind() == "enum_body_declarations";
            if !has_only_members && self.declares_variable(scope, child, name) {
                return Resolution::Other;
            }
            if is_class_body && self.contains_pattern_variable(get_span(child), name) {
                return Resolution::Ambiguous;
            }
            if is_class_body || scope.kind() == "program" {
                let class = self.class.file.outline.find_type_at(get_span(child).start);
                if let Some(field) = class.and_then(|index| resolver.find_field(self.class.sibling(index).id, name)) {
                    return Resolution::Field(field);
                }
            }
            child = scope;
        }
        let scope = TypeScope::new(self.class);
        let imported = scope.find_static_imports(name).find_map(|(owner, _)| resolver.find_field(owner.class()?, name));
        imported.map_or(Resolution::Other, Resolution::Field)
    }

    fn contains_pattern_variable(&self, span: Span, name: Name) -> bool {
        let offsets_by_name = self.pattern_variables.get_or_init(|| {
            let mut offsets_by_name: FxHashMap<Name, Vec<u32>> = FxHashMap::default();
            for parent in self.list_nodes(get_span(self.tree.root_node())) {
                for variable in list_pattern_variables(parent) {
                    offsets_by_name.entry(self.get_text(variable).into()).or_default().push(get_span(variable).start);
                }
            }
            offsets_by_name
        });
        offsets_by_name.get(&name).is_some_and(|offsets| offsets.iter().any(|&offset| span.contains(offset)))
    }

    /// Whether `scope` declares a parameter or local variable `name` that is visible in its `child`.
    fn declares_variable(&self, scope: Node, child: Node, name: Name) -> bool {
        let is_declared_by_scope = scope.kind() == "enhanced_for_statement" && is_child_in_field(scope, "body", child);
        let precedes_child = |node: &Node| node.start_byte() < child.start_byte();
        let is_handler = matches!(child.kind(), "catch_clause" | "finally_clause");
        let mut pending: Vec<Node> = list_children(scope).into_iter().filter(precedes_child).collect();
        pending.retain(|node| match node.kind() {
            "identifier" => scope.kind() == "lambda_expression" || is_declared_by_scope,
            "variable_declarator" => scope.kind() == "local_variable_declaration",
            "formal_parameters" => scope.kind() != "record_declaration",
            _ => !is_handler,
        });
        while let Some(node) = pending.pop() {
            match node.kind() {
                "identifier" if name == self.get_text(node) => return true,
                "variable_declarator" | "formal_parameter" | "catch_formal_parameter" | "resource" => {
                    pending.extend(node.child_by_field_name("name"));
                }
                "local_variable_declaration"
                | "formal_parameters"
                | "inferred_parameters"
                | "spread_parameter"
                | "resource_specification"
                | "switch_block_statement_group" => pending.extend(list_children(node)),
                _ => {}
            }
        }
        false
    }
}

fn is_identifier(node: Node) -> bool {
    matches!(node.kind(), "identifier" | "type_identifier")
}

/// The children of `parent` that declare a pattern variable.
fn list_pattern_variables(parent: Node<'_>) -> Vec<Node<'_>> {
    let mut children = match parent.kind() {
        "instanceof_expression" => Vec::from_iter(parent.child_by_field_name("name")),
        "type_pattern" | "record_pattern_component" => list_children(parent),
        _ => Vec::new(),
    };
    children.retain(|child| child.kind() == "identifier");
    children
}

/// Whether `identifier` stands where a variable can.
fn is_expression_name(identifier: Node, parent: Node) -> bool {
    let is_first = parent.start_byte() == identifier.start_byte();
    match parent.kind() {
        // The grammar cannot tell a variable from a type before `::`.
        "method_reference" => is_first,
        "scoped_type_identifier" => {
            let mut users = std::iter::successors(parent.parent(), Node::parent)
                .filter(|node| node.kind() != "scoped_type_identifier");
            is_first && users.next().is_some_and(|user| user.kind() == "method_reference")
        }
        "scoped_identifier"
        | "import_declaration"
        | "package_declaration"
        | "labeled_statement"
        | "break_statement"
        | "continue_statement"
        | "inferred_parameters"
        | "record_pattern" => false,
        // The name in a case label is an enum constant of the selector's type, or a constant variable.
        "switch_label" => false,
        _ => {
            identifier.kind() == "identifier"
                && !list_pattern_variables(parent).contains(&identifier)
                && !["name", "key", "parameters"].iter().any(|field| is_child_in_field(parent, field, identifier))
        }
    }
}
