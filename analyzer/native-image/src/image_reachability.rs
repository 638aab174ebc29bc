//! The reachability of one image, in two walks. That of the dependencies is reused while edits leave its inputs unchanged.

use crate::field_readers::FieldReaders;
use crate::policy::Policy;
use crate::roots::{EntryPoints, RootFinder, RootKind, RootWithKind};
use crate::substitutions::ReplacedMembers;
use crate::substitutions::Substitutions;
use clinit_analysis::{
    Fact, ImageModel, Phase, Reachability, Root, Scope, SummaryProvider, TraceStep, Worklist, build_reachability_trace,
};
use clinit_database::{ClassOrigin, ModuleClassPath, Program};
use clinit_interpreter::{EventKind, SummaryKey, TriggerKind};
use clinit_ir::Name;
use clinit_ir::{ClassId, Constant, FieldId, MethodId};
use clinit_project::RequestedInitKind;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

/// The sources of a larger image are scanned for identifiers, and not lowered.
pub const MAX_LOWERED_FILE_COUNT: usize = 1500;

pub struct ImageReachability {
    pub entry_points: EntryPoints,
    /// From the entry points.
    pub application: Arc<RootedReachability>,
    /// The walk of the application that [`Self::dependencies`] continues.
    dependency_root_source: Arc<RootedReachability>,
    pub dependencies: Option<Arc<DependencyReachability>>,
}

pub struct RootedReachability {
    /// The kind is `None` for a root that the other walk has found.
    roots: Vec<(Root, Option<RootKind>)>,
    pub reachability: Reachability,
}

pub struct DependencyReachability {
    pub walk: RootedReachability,
    pub field_readers: FieldReaders,
    entries: Vec<(String, RequestedInitKind)>,
    replaced_members: FxHashMap<Name, ReplacedMembers>,
}

/// Why a class of a dependency is in an image.
pub struct ReachabilityPath {
    pub root_kind: RootKind,
    pub root_class: ClassId,
    /// They start at the last step in the application, if there is one.
    pub steps: Vec<TraceStep>,
    /// The first step was found by its identifier alone.
    pub is_approximate: bool,
}

pub struct PolicyModel<'a> {
    pub summaries: SummaryProvider<'a>,
    /// Of the module that builds the image.
    pub module_directory: &'a Path,
    pub policy: &'a Policy<'a>,
    pub substitutions: &'a Substitutions<'a>,
}

impl ImageModel for PolicyModel<'_> {
    fn get_class_path(&self) -> ModuleClassPath<'_> {
        ModuleClassPath { program: self.summaries.program(), module_directory: self.module_directory }
    }

    fn is_initialized_at_build_time(&self, class: ClassId) -> bool {
        self.policy.is_configured_for_build_time(class)
    }

    fn find_build_time_constant(&self, field: FieldId) -> Option<Constant> {
        let summary = self.summaries.get(SummaryKey::ClassInitializer(field.class));
        let store = summary.find_static_store(field)?;
        let constant = summary.values.as_constant(summary.values.strip_taint_and_provenance(store.value));
        constant.filter(|_| !self.substitutions.is_field_replaced(field))
    }

    fn list_reflective_triggers(&self, class: ClassId) -> Vec<(ClassId, bool)> {
        let mut worklist: Worklist<SummaryKey> = [SummaryKey::ClassInitializer(class)].into_iter().collect();
        let mut triggers = Vec::new();
        while let Some(key) = worklist.pop() {
            let summary = self.summaries.get(key);
            for event in summary.events.iter().filter(|event| !event.point.path_flags.is_low_confidence()) {
                match event.kind {
                    EventKind::SharedCall(callee @ SummaryKey::SharedCall { .. }) => worklist.extend([callee]),
                    EventKind::ClassTrigger(other, TriggerKind::Reflection) => {
                        triggers.push((other, summary.objects.iter().any(|object| object.class == Some(other))))
                    }
                    _ => {}
                }
            }
        }
        triggers
    }

    fn is_substituted(&self, method: MethodId) -> bool {
        self.substitutions.is_method_replaced(method)
    }

    fn generates_metadata(&self) -> bool {
        self.policy.image.is_some_and(|image| image.generates_metadata)
    }
}

impl ImageReachability {
    /// `cached` is from an earlier analysis of the image.
    #[tracing::instrument(name = "compute_reachability", skip_all)]
    pub fn compute(
        finder: &RootFinder,
        model: &PolicyModel,
        includes_dependencies: bool,
        cached: Option<Arc<DependencyReachability>>,
    ) -> Self {
        let (program, classes) = (finder.program, finder.program.classes());
        let is_source_file = |&&class: &&ClassId| {
            let unit = classes.unit(classes.unit_id(class));
            unit.source().is_some() && unit.classes[0] == class
        };
        let is_large = finder.classes.iter().filter(is_source_file).count() > MAX_LOWERED_FILE_COUNT;
        let scope = if is_large { Scope::ApplicationFiles } else { Scope::Application };
        let (entry_points, entry_roots) = finder.list_entry_points();
        let configured_roots = finder.list_configured_roots(model.substitutions);
        let select_roots = |roots: &[RootWithKind], origin| -> Vec<_> {
            let selected =
                roots.iter().chain(&configured_roots).filter(|(root, _)| has_origin(program, root.node.0, origin));
            selected.map(|&(root, kind)| (root, Some(kind))).collect()
        };
        let walk_application = |roots: &[RootWithKind], callbacks: &[(Root, Option<RootKind>)]| {
            Arc::new(RootedReachability::compute(
                program,
                model,
                scope,
                [&select_roots(roots, ClassOrigin::Main), callbacks].concat(),
            ))
        };
        let entries: Vec<_> =
            model.policy.entries.iter().map(|entry| (entry.name.clone(), entry.requested_kind)).collect();
        let replaced_members = &model.substitutions.by_target_name;
        let is_current =
            |it: &Arc<DependencyReachability>| it.entries == entries && it.replaced_members == *replaced_members;
        let (mut callbacks, mut dependencies) =
            (Vec::new(), cached.filter(|cached| includes_dependencies && is_current(cached)));
        loop {
            let application = walk_application(&entry_roots, &callbacks);
            if !includes_dependencies {
                return Self { entry_points, dependency_root_source: application.clone(), application, dependencies };
            }
            // An inferred main class may be a library's tool, so it must not hide what the rest of the library uses.
            let dependency_root_source = match entry_points {
                EntryPoints::Inferred => walk_application(&finder.list_library_roots(), &callbacks),
                _ => application.clone(),
            };
            let mut roots =
                dependency_root_source.list_boundary_roots(|fact| !has_origin(program, fact, ClassOrigin::Main));
            roots.extend(select_roots(&entry_roots, ClassOrigin::Dependency));
            let reusable = dependencies.take().filter(|cached| cached.walk.roots == roots);
            let walk = reusable.unwrap_or_else(|| {
                Arc::new(DependencyReachability {
                    walk: RootedReachability::compute(program, model, Scope::Dependencies, roots),
                    field_readers: FieldReaders::default(),
                    entries: entries.clone(),
                    replaced_members: replaced_members.clone(),
                })
            });
            // Generated classes on the class path call the application.
            let mut exits = walk.walk.list_boundary_roots(|fact| has_origin(program, fact, ClassOrigin::Main));
            exits.retain(|(root, _)| !application.reachability.contains(program, root.node));
            dependencies = Some(walk);
            if exits.is_empty() {
                return Self { entry_points, application, dependency_root_source, dependencies };
            }
            callbacks.extend(exits);
        }
    }

    pub fn find_dependency_path(&self, program: &Program, class: ClassId) -> Option<ReachabilityPath> {
        let RootedReachability { roots, reachability } = &self.dependencies.as_ref()?.walk;
        let (root_index, mut path) = reachability.find_path(reachability.find_initialization(program, class)?)?;
        let (root, root_kind) = roots[root_index];
        if root_kind.is_none() {
            // A root with no code in the application is a supertype or a registered member of one of its classes.
            let origin_path = self.dependency_root_source.reachability.find_path(root.node)?.1;
            let declaration = origin_path[0].0.class().map(|class| program.declarations().class_location(class));
            path[0].1 = origin_path.iter().rev().find_map(|step| step.1).or(declaration);
        }
        Some(ReachabilityPath {
            root_kind: root_kind.unwrap_or(RootKind::Application),
            root_class: root.node.0.class()?,
            steps: build_reachability_trace(&path),
            is_approximate: root_kind.is_none()
                && self.dependency_root_source.reachability.scope == Scope::ApplicationFiles,
        })
    }

    /// The classes of dependencies that the image or an entry initializes. The graph has those that they trigger.
    pub fn list_initialized_dependencies(&self) -> Vec<ClassId> {
        let Some(DependencyReachability { walk, .. }) = self.dependencies.as_deref() else { return Vec::new() };
        let in_image = walk.reachability.nodes().filter(|node| node.1 == Phase::Image);
        let in_builder = walk.roots.iter().filter(|(root, _)| root.condition.is_none()).map(|(root, _)| root.node);
        let to_class = |(fact, _)| if let Fact::Initialize(class) = fact { Some(class) } else { None };
        in_image.chain(in_builder).filter_map(to_class).collect()
    }
}

impl RootedReachability {
    fn compute(program: &Program, model: &PolicyModel, scope: Scope, roots: Vec<(Root, Option<RootKind>)>) -> Self {
        let _span = tracing::info_span!("walk", ?scope).entered();
        let plain_roots: Vec<Root> = roots.iter().map(|root| root.0).collect();
        Self { reachability: Reachability::compute(program, model, scope, &plain_roots), roots }
    }

    fn list_boundary_roots(&self, is_exit: impl Fn(Fact) -> bool) -> Vec<(Root, Option<RootKind>)> {
        let exits = self.reachability.nodes().filter(|node| node.0.class().is_some() && is_exit(node.0));
        exits.map(|node| (Root { node, condition: None, is_secondary: false }, None)).collect()
    }
}

fn has_origin(program: &Program, fact: Fact, origin: ClassOrigin) -> bool {
    fact.class().is_some_and(|class| program.classes().origin(class) == origin)
}
