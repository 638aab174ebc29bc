//! Where the reachability of an image starts: its main class, the beans of its framework, its Features and its metadata.

use crate::features::registers_metadata;
use crate::jdk_defaults::JDK_ORIGIN;
use crate::policy::Policy;
use crate::substitutions::Substitutions;
use clinit_analysis::{Fact, Phase, Root};
use clinit_database::{ClassOrigin, Program};
use clinit_ir::{AccessFlags, Annotation, ClassId, FieldId, MethodId, name};
use clinit_project::{Framework, Image, RequestedInitKind, TypeRegistration};
use rayon::prelude::*;

/// Annotations that make no framework use a class.
const INERT_ANNOTATIONS: [&str; 12] = [
    "Deprecated",
    "FunctionalInterface",
    "Generated",
    "NonNull",
    "Nonnull",
    "NullMarked",
    "Nullable",
    "Override",
    "SafeVarargs",
    "Serial",
    "SuppressWarnings",
    "interface",
];

/// The builder's `ServiceLoaderFeature` skips the providers of these.
const SKIPPED_SERVICES: [&str; 3] =
    ["java.security.Provider", "java.util.random.RandomGenerator", "javax.annotation.processing.Processor"];

/// Why the image contains a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RootKind {
    MainClass,
    /// The application or a framework may use the class.
    Application,
    Feature,
    Metadata,
    ServiceProvider,
    /// By the index in [`Image::configured_classes`].
    Configuration(usize),
    /// By the index in [`Policy::entries`].
    Entry(usize),
}

pub type RootWithKind = (Root, RootKind);

/// What is known of the entry points in the application.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryPoints {
    /// The build names the main class, or a framework finds the beans.
    Declared,
    /// One class has a `main` method, and is taken for the main class.
    Inferred,
    /// As in a library, every class that is not private is one.
    Unknown,
}

pub struct RootFinder<'a> {
    pub program: &'a Program,
    pub policy: &'a Policy<'a>,
    pub image: &'a Image,
    /// The application classes of the image, sorted by name.
    pub classes: Vec<ClassId>,
}

impl RootFinder<'_> {
    pub fn list_entry_points(&self) -> (EntryPoints, Vec<RootWithKind>) {
        if self.image.metadata.is_unbounded() || self.image.is_shared_library {
            return (EntryPoints::Unknown, self.list_library_roots());
        }
        let declared = self.image.main_class.iter().flat_map(|name| self.find_class(name));
        let mut roots: Vec<RootWithKind> = declared.flat_map(|class| self.list_main_roots(class)).collect();
        if self.image.generates_metadata && (self.image.framework.is_some() || !roots.is_empty()) {
            let beans = self.classes.par_iter().filter(|&&class| is_annotated(self.program, class));
            roots.par_extend(beans.map(|&class| create_root(Fact::Reflect(class), RootKind::Application)));
        }
        if !roots.is_empty() {
            return (EntryPoints::Declared, roots);
        }
        let is_source =
            |&&class: &&ClassId| self.program.classes().unit(self.program.classes().unit_id(class)).source().is_some();
        let candidates = self.classes.par_iter().filter(is_source).map(|&class| self.list_main_roots(class));
        match <[_; 1]>::try_from(candidates.filter(|roots| !roots.is_empty()).collect::<Vec<_>>()) {
            Ok([roots]) if !self.image.generates_metadata => (EntryPoints::Inferred, roots),
            _ => (EntryPoints::Unknown, self.list_library_roots()),
        }
    }

    /// Every application class that is not private.
    pub fn list_library_roots(&self) -> Vec<RootWithKind> {
        let declarations = self.program.declarations();
        let list_facts = |&class: &ClassId| {
            let fields = declarations.fields(class).iter();
            let fields = fields
                .filter(|field| field.flags & (AccessFlags::STATIC | AccessFlags::PRIVATE) == AccessFlags::STATIC);
            fields.map(move |field| Fact::Read(FieldId { class, name: field.name })).chain([Fact::Reflect(class)])
        };
        let facts =
            self.classes.par_iter().filter(|&&class| !is_private_class(self.program, class)).flat_map_iter(list_facts);
        facts.map(|fact| create_root(fact, RootKind::Application)).collect()
    }

    /// The roots that do not depend on the entry points, in the application and in its dependencies.
    pub fn list_configured_roots(&self, substitutions: &Substitutions) -> Vec<RootWithKind> {
        let accessors = substitutions.accessor_classes.iter().filter(|class| self.classes.contains(class));
        let mut roots =
            Vec::from_iter(accessors.map(|&class| create_root(Fact::Reflect(class), RootKind::Application)));
        for (index, (name, _)) in self.image.configured_classes.iter().enumerate() {
            roots.extend(
                self.find_class(name).map(|class| create_root(Fact::Reflect(class), RootKind::Configuration(index))),
            );
        }
        self.add_service_providers(&mut roots);
        let registrations: Vec<&TypeRegistration> = self.image.metadata.list_type_registrations().collect();
        roots.par_extend(
            registrations.into_par_iter().flat_map_iter(|registration| self.list_metadata_roots(registration)),
        );
        self.add_features(&mut roots);
        for (index, entry) in self.policy.entries.iter().enumerate() {
            if entry.requested_kind == RequestedInitKind::BuildTime && entry.origin != JDK_ORIGIN {
                let to_root = |class| Root {
                    node: (Fact::Initialize(class), Phase::Builder),
                    condition: None,
                    is_secondary: true,
                };
                roots.extend(self.find_class(&entry.name).map(|class| (to_root(class), RootKind::Entry(index))));
            }
        }
        roots
    }

    /// The class that `name` denotes on the class path of the image.
    fn find_class(&self, name: &str) -> Option<ClassId> {
        let classes = self.program.classes();
        let is_member = |class| {
            let start = self.classes.partition_point(|&other| classes.name(other).as_str() < name);
            self.classes[start..].iter().take_while(|&&other| classes.name(other) == name).any(|&other| other == class)
        };
        let candidates = || classes.find_all(name).iter().copied();
        candidates().find(|&class| is_member(class)).or_else(|| {
            candidates()
                .find(|&class| classes.origin(class) != ClassOrigin::Test && classes.origin(class) != ClassOrigin::Main)
        })
    }

    fn list_main_roots(&self, class: ClassId) -> Vec<RootWithKind> {
        let declarations = self.program.declarations();
        let mut facts = Vec::new();
        // Only a declared main class is searched for an inherited method.
        let is_declared = self.image.main_class.is_some();
        let methods: Vec<MethodId> = match is_declared {
            true => self.program.members().find_methods(class, name!("main")).collect(),
            false => declarations.overloads(class, name!("main")).collect(),
        };
        for method in methods {
            facts.extend([Fact::Initialize(class), Fact::DirectCall(method)]);
            if !declarations.signature(method).flags.contains(AccessFlags::STATIC) {
                facts.extend(self.list_instantiation_facts(class));
            }
        }
        facts.into_iter().map(|fact| create_root(fact, RootKind::MainClass)).collect()
    }

    fn list_instantiation_facts(&self, class: ClassId) -> impl Iterator<Item = Fact> {
        let constructors = self.program.declarations().overloads(class, name!("<init>"));
        let constructors =
            constructors.filter(|&constructor| self.program.members().accepts_argument_count(constructor, 0));
        [Fact::Initialize(class), Fact::Instantiate(class)].into_iter().chain(constructors.map(Fact::DirectCall))
    }

    /// The builder registers the providers of each reachable service. Quarkus turns that off, and registers some itself.
    fn add_service_providers(&self, roots: &mut Vec<RootWithKind>) {
        let is_automatic = self.image.framework != Some(Framework::Quarkus);
        let mut services: Vec<(&str, &[String])> = self.program.list_services().collect();
        services.sort_unstable_by_key(|service| service.0);
        for (service_name, providers) in services.into_iter().filter(|service| !SKIPPED_SERVICES.contains(&service.0)) {
            let service = self.find_class(service_name);
            for provider in providers.iter().filter_map(|name| self.find_class(name)) {
                if self.program.classes().origin(provider) == ClassOrigin::Main {
                    roots.push(create_root(Fact::Reflect(provider), RootKind::ServiceProvider));
                } else if service.is_some() {
                    for phase in [Phase::Builder].into_iter().chain(is_automatic.then_some(Phase::Image)) {
                        let to_root = |fact| {
                            (
                                Root { node: (fact, phase), condition: service, is_secondary: true },
                                RootKind::ServiceProvider,
                            )
                        };
                        roots.extend(self.list_instantiation_facts(provider).map(to_root));
                    }
                }
            }
        }
    }

    fn list_metadata_roots(&self, registration: &TypeRegistration) -> Vec<RootWithKind> {
        let (classes, declarations) = (self.program.classes(), self.program.declarations());
        let Some(class) = self.find_class(&registration.name).filter(|&class| !classes.is_platform(class)) else {
            return Vec::new();
        };
        let condition = match registration.condition.as_ref().map(|name| self.find_class(name)) {
            // The application is walked before its dependencies.
            Some(Some(condition))
                if classes.origin(class) == ClassOrigin::Main && classes.origin(condition) != ClassOrigin::Main =>
            {
                None
            }
            None => None,
            Some(None) if classes.origin(class) == ClassOrigin::Main => None,
            Some(None) => return Vec::new(),
            Some(condition) => condition,
        };
        let mut facts = vec![Fact::Initialize(class)];
        facts.extend(registration.is_allocated.then_some(Fact::Instantiate(class)));
        let is_public = |flags: AccessFlags| flags.contains(AccessFlags::PUBLIC);
        for method in declarations.methods(class).filter(|method| method.name != name!("<clinit>")) {
            if registration.allows_call(&method.name, || is_public(declarations.signature(method).flags)) {
                facts.extend((method.name == name!("<init>")).then_some(Fact::Instantiate(class)));
                facts.push(Fact::DirectCall(method));
            }
        }
        let fields = declarations
            .fields(class)
            .iter()
            .filter(|field| registration.allows_field_access(&field.name, || is_public(field.flags)));
        facts.extend(fields.map(|field| Fact::Read(FieldId { class, name: field.name })));
        facts
            .into_iter()
            .map(|fact| (Root { node: (fact, Phase::Image), condition, is_secondary: true }, RootKind::Metadata))
            .collect()
    }

    /// A Feature runs in the builder. One that registers metadata is taken to register the classes that it names.
    fn add_features(&self, roots: &mut Vec<RootWithKind>) {
        let is_application = |&class: &ClassId| self.program.classes().origin(class) == ClassOrigin::Main;
        let features = self.policy.features.classes.iter().copied().filter(is_application);
        let methods: Vec<MethodId> = features.flat_map(|class| self.program.declarations().methods(class)).collect();
        for &method in &methods {
            roots.push((
                Root { node: (Fact::DirectCall(method), Phase::Builder), condition: None, is_secondary: true },
                RootKind::Feature,
            ));
            if registers_metadata(self.program, method) {
                let named = self.program.bodies().list_name_constants(method).filter_map(|name| self.find_class(name));
                roots.extend(named.map(|class| create_root(Fact::Reflect(class), RootKind::Feature)));
            }
        }
    }
}

fn create_root(fact: Fact, kind: RootKind) -> RootWithKind {
    let is_secondary = !matches!(kind, RootKind::MainClass | RootKind::Application | RootKind::Configuration(_));
    (Root { node: (fact, Phase::Image), condition: None, is_secondary }, kind)
}

/// Whether only the code of its own nest can use `class`.
pub fn is_private_class(program: &Program, class: ClassId) -> bool {
    program
        .hierarchy()
        .enclosing_classes(class)
        .any(|class| program.declarations().header(class).flags.contains(AccessFlags::PRIVATE))
}

/// Whether `class` or one of its members has an annotation that a framework may act on.
fn is_annotated(program: &Program, class: ClassId) -> bool {
    // Data binding starts from a class that code names.
    let is_relevant =
        |name: &str| !INERT_ANNOTATIONS.contains(&name) && !name.starts_with("Json") && !name.starts_with("Xml");
    if let Some(source) = program.loader().source_class(class) {
        // Parsing every declaration of a large application would cost more than the lint.
        let extent = source.extent();
        let headers = extent
            .members
            .iter()
            .map(|member| &source.file.code()[member.span.start as usize..member.code_start as usize]);
        let mut annotations =
            [source.file.slice(extent.header)].into_iter().chain(headers).flat_map(|text| text.split('@').skip(1));
        return annotations.any(|text| {
            let qualified_name =
                text.split(|next: char| !next.is_alphanumeric() && next != '.').next().unwrap_or_default();
            is_relevant(qualified_name.rsplit('.').next().unwrap_or_default())
        });
    }
    let declarations = program.declarations();
    let has_relevant =
        |annotations: Vec<Annotation>| annotations.iter().any(|annotation| is_relevant(&annotation.simple_name));
    has_relevant(declarations.read_class_annotations(class))
        || declarations.methods(class).any(|method| has_relevant(declarations.read_method_annotations(method)))
        || declarations
            .fields(class)
            .iter()
            .any(|field| has_relevant(declarations.read_field_annotations(class, field)))
}
