//! Approximates the successors of application sources by the identifiers of each file, where lowering all would be slow.
//!
//! A file is reachable if a reachable file names one of its classes. It uses the members of the same names in the
//! dependency classes that it imports, and in the classes that those members return.

use super::{Fact, Node, Phase};
use crate::traversal::Worklist;
use clinit_database::{ClassOrigin, Program, UnitId};
use clinit_ir::{AccessFlags, ClassId, FieldId, Span, name, simple_name};
use rustc_hash::FxHashMap;

pub struct LexicalSuccessors<'p> {
    program: &'p Program,
    /// The first class of each application source file, by the simple names of the file's top-level classes.
    files_by_name: FxHashMap<&'static str, Vec<ClassId>>,
}

/// The first occurrence of each identifier in a file.
type Identifiers<'p> = FxHashMap<&'p str, Span>;

impl<'p> LexicalSuccessors<'p> {
    pub fn new(program: &'p Program) -> Self {
        let mut files_by_name: FxHashMap<_, Vec<ClassId>> = FxHashMap::default();
        for (_, unit) in program.classes().units().filter(|(_, unit)| unit.origin == ClassOrigin::Main) {
            for name in unit.source().iter().flat_map(|source| &source.class_names).filter(|name| !name.contains('$')) {
                files_by_name.entry(simple_name(name.as_str())).or_default().push(unit.classes[0]);
            }
        }
        Self { program, files_by_name }
    }

    /// `None` unless `node` is about an application source file.
    pub fn list(&self, node: Node) -> Option<Vec<(Node, Span)>> {
        let class = node.0.class()?;
        let file_node = get_file_node(self.program, class)?;
        Some(if node == file_node {
            self.scan_file(self.program.classes().unit_id(class), class)
        } else {
            vec![(file_node, Span::default())]
        })
    }

    fn scan_file(&self, unit: UnitId, from: ClassId) -> Vec<(Node, Span)> {
        let classes = self.program.classes();
        let Some(file) = self.program.loader().source_file(unit) else { return Vec::new() };
        let (mut identifiers, mut ordered) = (Identifiers::default(), Vec::new());
        let (mut named_classes, mut packages, mut created) = (Vec::new(), Vec::new(), Vec::new());
        let (mut previous, mut chain_start) = ("", 0);
        for (identifier, span) in file.scan_identifiers() {
            let (before, after) = (&file.code()[..span.start as usize], &file.code()[span.end as usize..]);
            chain_start = if before.ends_with('.') { chain_start } else { span.start };
            let chain = file.slice(Span { start: chain_start, end: span.end });
            if after.starts_with(".*") {
                packages.push(chain);
            } else if chain_start != span.start && identifier.starts_with(char::is_uppercase) {
                named_classes.extend(classes.find(chain, from));
            }
            if matches!(previous, "new" | "extends")
                || after.starts_with("::new")
                || after.starts_with('(') && identifier.starts_with(char::is_uppercase)
            {
                created.push(identifier);
            }
            if !file.outline.preamble.last().is_some_and(|last| span.start < last.end) {
                identifiers.entry(identifier).or_insert_with(|| {
                    ordered.push((identifier, span));
                    span
                });
            }
            previous = identifier;
        }
        let type_names = || ordered.iter().filter(|(identifier, _)| identifier.starts_with(char::is_uppercase));
        for package in packages {
            named_classes.extend(type_names().filter_map(|(name, _)| classes.find(&format!("{package}.{name}"), from)));
        }
        let files = type_names().flat_map(|(name, span)| {
            self.files_by_name.get(name).into_iter().flatten().map(|&class| (Fact::Reflect(class), *span))
        });
        let facts = files.chain(self.list_dependency_facts(named_classes, &identifiers, &created));
        facts.map(|(fact, span)| ((fact, Phase::Image), span)).collect()
    }

    fn list_dependency_facts(
        &self,
        named_classes: Vec<ClassId>,
        identifiers: &Identifiers,
        created: &[&str],
    ) -> Vec<(Fact, Span)> {
        let (classes, declarations) = (self.program.classes(), self.program.declarations());
        let is_dependency = |&class: &ClassId| classes.origin(class) == ClassOrigin::Dependency;
        let mut worklist: Worklist<ClassId> = named_classes.into_iter().filter(is_dependency).collect();
        let mut facts = Vec::new();
        while let Some(class) = worklist.pop() {
            let own_name = classes.name(class).as_str().rsplit(['.', '$']).next().unwrap_or_default();
            if let Some(&span) = identifiers.get(own_name).filter(|_| created.contains(&own_name)) {
                let constructors = declarations.overloads(class, name!("<init>")).map(Fact::DirectCall);
                facts.extend(
                    [Fact::Initialize(class), Fact::Instantiate(class)]
                        .into_iter()
                        .chain(constructors)
                        .map(|fact| (fact, span)),
                );
            }
            for method in declarations.methods(class) {
                let Some(&span) = identifiers.get(method.name.as_str()) else { continue };
                let signature = declarations.signature(method);
                if signature.flags.intersects(AccessFlags::PUBLIC | AccessFlags::PROTECTED) {
                    let is_static = signature.flags.contains(AccessFlags::STATIC);
                    let fact = if is_static { Fact::Initialize(class) } else { Fact::VirtualCall(method) };
                    facts.extend([(fact, span), (Fact::DirectCall(method), span)]);
                    worklist.extend(signature.return_type.class().filter(is_dependency));
                }
            }
            for field in declarations
                .fields(class)
                .iter()
                .filter(|field| field.flags.contains(AccessFlags::PUBLIC | AccessFlags::STATIC))
            {
                if let Some(&span) = identifiers.get(field.name.as_str()) {
                    facts.extend([
                        (Fact::Initialize(class), span),
                        (Fact::Read(FieldId { class, name: field.name }), span),
                    ]);
                    worklist.extend(field.ty.class().filter(is_dependency));
                }
            }
            worklist.extend(self.program.hierarchy().ancestors(class).iter().copied().filter(is_dependency));
        }
        facts
    }
}

/// The node that stands for everything in the application source file of `class`.
pub fn get_file_node(program: &Program, class: ClassId) -> Option<Node> {
    let unit = program.classes().unit(program.classes().unit_id(class));
    unit.source().filter(|_| unit.origin == ClassOrigin::Main).map(|_| (Fact::Reflect(unit.classes[0]), Phase::Image))
}
