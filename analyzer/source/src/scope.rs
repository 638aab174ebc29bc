//! Resolves the names of types (JLS 6.4, 6.5.5).

use super::class::SourceClass;
use super::file::Import;
use super::generated::denotes_type;
use super::grammar::{FieldName, NodeKind};
use super::syntax::Node;
use clinit_ir::{ClassId, Name, Primitive, Type};

/// The scope in which a type name is resolved.
#[derive(Clone)]
pub struct TypeScope<'p> {
    pub class: SourceClass<'p>,
    /// Those of the method, or of the class while its own header is resolved.
    pub type_variables: Vec<Type>,
    /// A class's members are not in scope in its own header.
    pub is_in_header: bool,
}

const MAX_TYPE_DEPTH: u32 = 64;

impl<'p> TypeScope<'p> {
    pub fn new(class: SourceClass<'p>) -> Self {
        Self { class, type_variables: Vec::new(), is_in_header: false }
    }

    /// Brings a declaration's type parameters into scope, and returns them.
    pub fn declare_type_parameters(&mut self, declaration: Node) -> Vec<Type> {
        let first = self.type_variables.len();
        for parameter in declaration.field_children(FieldName::TypeParameters) {
            let Some(name) = parameter.child_of_kind(NodeKind::TypeIdentifier) else { continue };
            let bound =
                parameter.child_of_kind(NodeKind::TypeBound).and_then(Node::first_child).map(|bound| {
                    match bound.kind() {
                        NodeKind::GenericType => self.resolve_type(bound.first_child()),
                        _ => self.resolve_type(Some(bound)),
                    }
                });
            let bound = bound.and_then(|bound| bound.class()).filter(|&bound| !self.class.resolver.is_object(bound));
            self.type_variables.push(Type::Variable(name.name(), bound));
        }
        self.type_variables[first..].to_vec()
    }

    /// The type of a variable, field or method, with any brackets after its name.
    pub fn resolve_declared_type(&self, ty: Option<Node>, declarator: Node) -> Type {
        add_dimensions(self.resolve_type(ty), declarator.child_by_field(FieldName::Dimensions))
    }

    /// The name and type of a formal parameter or record component.
    pub fn resolve_parameter<'t>(&self, node: Node<'t>) -> Option<(Node<'t>, Type)> {
        match node.kind() {
            NodeKind::FormalParameter => Some((
                node.child_by_field(FieldName::Name)?,
                self.resolve_declared_type(node.child_by_field(FieldName::Type), node),
            )),
            NodeKind::SpreadParameter => Some((
                node.child_of_kind(NodeKind::VariableDeclarator)?.child_by_field(FieldName::Name)?,
                self.resolve_type(node.child_by_field(FieldName::Type)).into_array(),
            )),
            _ => None,
        }
    }

    pub fn resolve_type(&self, node: Option<Node>) -> Type {
        self.resolve_nested(node, 0)
    }

    fn resolve_nested(&self, node: Option<Node>, depth: u32) -> Type {
        let Some(node) = node.filter(|_| depth < MAX_TYPE_DEPTH) else { return Type::Unknown };
        let inner = |node| self.resolve_nested(node, depth + 1);
        match node.kind() {
            NodeKind::VoidType => Type::Void,
            NodeKind::IntegralType | NodeKind::FloatingPointType | NodeKind::BooleanType => {
                Primitive::ALL.into_iter().find(|ty| ty.keyword() == node.text()).map_or(Type::Unknown, Type::Primitive)
            }
            NodeKind::TypeIdentifier if node.text() == "var" => Type::Unknown,
            NodeKind::TypeIdentifier
                if node.text() == "val" && denotes_type(self.class.file.imports(), "val", "lombok.val") =>
            {
                Type::Unknown
            }
            NodeKind::TypeIdentifier | NodeKind::Identifier => self
                .resolve_simple_name(node.name(), node.span().start)
                .unwrap_or_else(|| self.create_missing_type(node.name())),
            NodeKind::ScopedTypeIdentifier | NodeKind::ScopedIdentifier | NodeKind::FieldAccess => {
                let mut segments = Vec::new();
                let mut rest = Some(node);
                while let Some(part) = rest {
                    rest = part.first_child();
                    if part.kind() != NodeKind::GenericType {
                        segments.push(part.last_child().unwrap_or(part).text());
                    }
                }
                segments.reverse();
                match self.resolve_simple_name(segments[0].into(), node.span().start) {
                    Some(outer) => {
                        segments[1..].iter().fold(outer, |outer, segment| self.resolve_member_type(&outer, segment))
                    }
                    None => self.resolve_qualified_name(&segments.join(".")),
                }
            }
            NodeKind::GenericType => match (inner(node.first_child()), node.child_of_kind(NodeKind::TypeArguments)) {
                (Type::Class(class, _), Some(arguments)) if arguments.first_child().is_some() => {
                    Type::Class(class, Some(arguments.children().map(|argument| inner(Some(argument))).collect()))
                }
                (raw, _) => raw,
            },
            NodeKind::ArrayType => add_dimensions(
                inner(node.child_by_field(FieldName::Element)),
                node.child_by_field(FieldName::Dimensions),
            ),
            NodeKind::AnnotatedType | NodeKind::Wildcard => inner(node.last_child()),
            _ => Type::Unknown,
        }
    }

    /// `None` if no type in scope has this `name`, which may then be a package name.
    pub fn resolve_simple_name(&self, name: Name, offset: u32) -> Option<Type> {
        if let Some(variable) = find_type_variable(&self.type_variables, name) {
            return Some(variable);
        }
        if !self.is_in_header {
            return lookup_in_body(self.class, name, offset);
        }
        lookup_in_enclosing_scope(self.class, name)
    }

    pub fn resolve_member_type(&self, outer: &Type, name: &str) -> Type {
        let resolver = self.class.resolver;
        match (outer.class(), outer) {
            (Some(class), _) => resolver
                .find_member_class(class, name)
                .map_or_else(|| Type::Missing(format!("{}${name}", resolver.class_name(class)).into()), Type::raw),
            (None, Type::Missing(outer)) => Type::Missing(format!("{outer}${name}").into()),
            _ => Type::Unknown,
        }
    }

    /// Resolves a canonical name. For a missing class, the first capitalized segment ends the package.
    pub fn resolve_qualified_name(&self, qualified_name: &str) -> Type {
        let ends = || qualified_name.match_indices('.').map(|(dot, _)| dot).skip(1).chain([qualified_name.len()]);
        let top_level = ends().find_map(|end| Some((Type::raw(self.class.find_class(&qualified_name[..end])?), end)));
        let (top_level, end) = top_level.unwrap_or_else(|| {
            let is_class = |&end: &usize| {
                qualified_name[..end].rsplit('.').next().is_some_and(|segment| segment.starts_with(char::is_uppercase))
            };
            let end = qualified_name.find('.').into_iter().chain(ends()).find(is_class).unwrap_or(qualified_name.len());
            (Type::Missing(qualified_name[..end].into()), end)
        });
        qualified_name[end..]
            .split('.')
            .skip(1)
            .fold(top_level, |outer, segment| self.resolve_member_type(&outer, segment))
    }

    /// An unresolved `name` is attributed to the on-demand import of a missing package, if there is exactly one.
    pub fn create_missing_type(&self, name: Name) -> Type {
        let is_unresolved = |import: &&Import| {
            import.name.is_none()
                && !import.is_static
                && !import.is_module
                && !self.class.resolver.has_package(&import.qualifier)
        };
        let mut unresolved = self.class.file.imports().iter().filter(is_unresolved);
        match (unresolved.next(), unresolved.next()) {
            (Some(only), None) => Type::Missing(format!("{}.{name}", only.qualifier).into()),
            _ => Type::Missing(name),
        }
    }

    /// The classes from which `name` may be statically imported, each with whether it is a single import. Those come
    /// first.
    pub fn find_static_imports(&self, name: Name) -> impl Iterator<Item = (Type, bool)> {
        let imports = |requested_name| {
            self.class.file.imports().iter().filter(move |import| import.is_static && import.name == requested_name)
        };
        imports(Some(name))
            .chain(imports(None))
            .map(|import| (self.resolve_qualified_name(&import.qualifier), import.name.is_some()))
    }
}

pub fn add_dimensions(element: Type, dimensions: Option<Node>) -> Type {
    let count = dimensions.map_or(0, |dimensions| dimensions.text().matches('[').count());
    (0..count.min(255)).fold(element, |element, _| element.into_array())
}

fn find_type_variable(variables: &[Type], requested_name: Name) -> Option<Type> {
    variables.iter().rfind(|variable| matches!(variable, Type::Variable(name, _) if *name == requested_name)).cloned()
}

fn lookup_in_body(class: SourceClass, name: Name, offset: u32) -> Option<Type> {
    find_local_class(class, name, offset).map(Type::raw).or_else(|| {
        class.resolver.resolve_type_name_cached(class.id, name, &|| {
            find_type_variable(&class.resolver.header(class.id).type_parameters, name)
                .or_else(|| class.resolver.find_member_class(class.id, &name).map(Type::raw))
                .or_else(|| lookup_in_enclosing_scope(class, name))
        })
    })
}

fn lookup_in_enclosing_scope(class: SourceClass, name: Name) -> Option<Type> {
    match class.file.outline.find_enclosing_scope(class.index) {
        Some(outer) => lookup_in_body(class.sibling(outer), name, class.extent().body.start),
        None => lookup_in_compilation_unit(class, name),
    }
}

/// The last local class of this name that is declared before `offset` in the same member.
fn find_local_class(class: SourceClass, name: Name, offset: u32) -> Option<ClassId> {
    let (types, extent) = (&class.file.outline.types, class.extent());
    let member = extent.members[extent.find_member_at(offset)?].span;
    let first = types.partition_point(|other| other.body.start < member.start);
    let earlier = types.iter().enumerate().skip(first).take_while(|(_, other)| other.header.start <= offset);
    let named = earlier.filter(|(_, other)| {
        other.outer == Some(class.index as u32)
            && !other.kind.is_anonymous()
            && name == class.file.slice(other.name_span)
    });
    named.last().map(|(index, _)| class.sibling(index).id)
}

fn lookup_in_compilation_unit(class: SourceClass, name: Name) -> Option<Type> {
    let (scope, imports, resolver) = (TypeScope::new(class), class.file.imports(), class.resolver);
    let in_package = |package: &str| {
        class.find_class(&if package.is_empty() { name.to_string() } else { format!("{package}.{name}") })
    };
    let member_of =
        |import: &Import| resolver.find_member_class(scope.resolve_qualified_name(&import.qualifier).class()?, &name);
    for import in imports.iter().filter(|import| import.name == Some(name)) {
        let imported = scope.resolve_qualified_name(&format!("{}.{name}", import.qualifier));
        // A static import may name a method or constant, also of a missing class.
        let looks_like_class = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        if !import.is_static
            || imported.class().is_some()
            || (looks_like_class && scope.resolve_qualified_name(&import.qualifier).class().is_none())
        {
            return Some(imported);
        }
    }
    let on_demand = || imports.iter().filter(|import| import.name.is_none());
    let is_accessible = |&found: &ClassId| resolver.is_accessible_from(found, class.id);
    let from_import = |import: &Import| {
        let names_class = import.is_static || import.qualifier.contains(char::is_uppercase);
        in_package(&import.qualifier).or_else(|| names_class.then(|| member_of(import))?).filter(is_accessible)
    };
    in_package(&class.file.outline.package)
        .or_else(|| on_demand().filter(|import| !import.is_module).find_map(from_import))
        .or_else(|| in_package("java.lang").filter(is_accessible))
        .or_else(|| {
            on_demand()
                .filter(|import| import.is_module)
                .find_map(|import| resolver.find_in_module(&import.qualifier, &name, class.id))
        })
        .map(Type::raw)
}

impl SourceClass<'_> {
    /// Resolves a `name` such as `Map.Entry` at `offset` in this class.
    pub fn resolve_class_name(self, name: &str, offset: u32) -> Option<ClassId> {
        let (scope, mut segments) = (TypeScope::new(self), name.split('.'));
        match scope.resolve_simple_name(segments.next()?.into(), offset) {
            Some(Type::Variable(..)) => None,
            Some(outer) => segments.fold(outer, |outer, segment| scope.resolve_member_type(&outer, segment)).class(),
            None => scope.resolve_qualified_name(name).class(),
        }
    }
}
