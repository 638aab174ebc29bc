//! Which classes and static fields each image contains, and why.

use crate::extensions::{ExtensionCoverage, QuarkusExtensions};
use crate::image_reachability::{DependencyReachability, ImageReachability, PolicyModel, ReachabilityPath};
use crate::jdk_defaults::JDK_ORIGIN;
use crate::policies::PolicySet;
use crate::policy::Policy;
use crate::roots::{EntryPoints, RootFinder, is_private_class};
use crate::substitutions::Substitutions;
use clinit_analysis::{Fact, Phase, RetainedValue, SummaryProvider};
use clinit_database::{ClassOrigin, Program};
use clinit_ir::{AccessFlags, ClassId, FieldId, MethodId};
use clinit_project::{EntryOrigin, Framework, RequestedInitKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};

/// The results about dependencies that later analyses of an edited workspace reuse.
#[derive(Default)]
pub struct AnalysisCache {
    pub(crate) extensions: QuarkusExtensions,
    reachability_by_image: Mutex<FxHashMap<usize, Arc<DependencyReachability>>>,
}

/// Whether the build-time value of a static field is in an image. The builder omits one that no reachable code reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldUsage {
    Read,
    /// Only initializers that run in the builder read it.
    ReadByBuilder,
    /// The image uses the class, but not the field.
    Unread,
    /// The image does not use the class.
    Unreachable,
    /// The image does not read the field if its main class is the only one with a `main` method.
    UnreadFromInferredMain,
    /// The image reads the field, but not an instance field on the path from it to a retained value.
    UnreadInstanceField,
}

pub struct ImageUsage<'w> {
    summaries: SummaryProvider<'w>,
    program: &'w Program,
    pub(crate) cache: &'w AnalysisCache,
    /// By image index. `None` where no finding depends on it.
    images: Vec<Option<ImageReachability>>,
}

impl<'w> ImageUsage<'w> {
    /// Computes the reachability of each image whose policy puts a dependency at build time.
    pub(crate) fn new(
        summaries: SummaryProvider<'w>,
        cache: &'w AnalysisCache,
        policies: &PolicySet,
        substitutions: &Substitutions,
    ) -> Self {
        let images = summaries.workspace().project().images.iter().map(|_| None).collect();
        let mut usage = Self { summaries, program: summaries.program(), cache, images };
        for index in 0..usage.images.len() {
            if usage.has_build_time_dependency(&policies[index]) {
                usage.compute_reachability(policies, substitutions, index, true);
            }
        }
        usage
    }

    pub(crate) fn has_reachability(&self, image_index: usize) -> bool {
        self.images[image_index].is_some()
    }

    pub(crate) fn compute_reachability(
        &mut self,
        policies: &PolicySet,
        substitutions: &Substitutions,
        index: usize,
        includes_dependencies: bool,
    ) {
        let (program, policy, classes) = (self.program, &policies[index], self.program.classes());
        let units = classes.units().map(|(_, unit)| unit).filter(|unit| unit.origin == ClassOrigin::Main);
        let project = self.summaries.workspace().project();
        let units = units.filter(|unit| project.find_images(&unit.path).any(|image| image == index));
        let mut members: Vec<ClassId> = units.flat_map(|unit| unit.classes.iter().copied()).collect();
        members.retain(|&class| classes.origin(class) == ClassOrigin::Main);
        members.sort_by_key(|&class| (classes.name(class).as_str(), classes.path(class)));
        let finder = RootFinder { program, policy, image: &project.images[index], classes: members };
        let module_directory = &project.modules[finder.image.module].directory;
        let model = PolicyModel { summaries: self.summaries, module_directory, policy, substitutions };
        let lock_cache = || self.cache.reachability_by_image.lock().expect("the lock is not poisoned");
        let cached = lock_cache().get(&index).cloned();
        let reachability = ImageReachability::compute(&finder, &model, includes_dependencies, cached);
        lock_cache().extend(reachability.dependencies.clone().map(|walk| (index, walk)));
        self.images[index] = Some(reachability);
    }

    /// Whether `class` is in a dependency, is in the image of `policy`, and is initialized at build time there.
    pub fn is_dependency_in_scope(&self, policy: &Policy, class: ClassId) -> bool {
        let dependencies = self.find_reachability(policy).and_then(|image| image.dependencies.as_ref());
        self.is_dependency(class)
            && dependencies.is_some_and(|it| it.walk.reachability.find_initialization(self.program, class).is_some())
            && policy.is_configured_for_build_time(class)
    }

    pub fn get_extension_coverage(&self, policy: &Policy, class: ClassId) -> ExtensionCoverage {
        match policy.image.and_then(|image| image.framework) {
            Some(Framework::Quarkus) if self.is_dependency(class) => {
                self.cache.extensions.get_coverage(self.program, class)
            }
            _ => ExtensionCoverage::None,
        }
    }

    pub fn get_field_usage(&self, policy: &Policy, field: FieldId) -> FieldUsage {
        let (program, read) = (self.program, (Fact::Read(field), Phase::Image));
        let image = self.find_reachability(policy);
        if self.is_dependency(field.class) {
            let is_read = |image: &ImageReachability| {
                image.dependencies.as_ref().is_some_and(|it| it.walk.reachability.contains(program, read))
                    // With unknown entry points, the user's entry implies a use of the class.
                    || (image.entry_points == EntryPoints::Unknown && self.has_user_entry(policy, field.class))
            };
            return if image.is_some_and(is_read) { FieldUsage::Read } else { FieldUsage::Unreachable };
        }
        let Some(image) = image.filter(|_| program.classes().origin(field.class) == ClassOrigin::Main) else {
            return FieldUsage::Read;
        };
        let reachability = &image.application.reachability;
        let is_initialized = reachability.contains(program, (Fact::Initialize(field.class), Phase::Image));
        match image.entry_points {
            _ if reachability.contains(program, read) => FieldUsage::Read,
            EntryPoints::Unknown if is_initialized || !is_private_class(program, field.class) => FieldUsage::Read,
            _ if reachability.contains(program, (Fact::Read(field), Phase::Builder)) => FieldUsage::ReadByBuilder,
            EntryPoints::Inferred if !is_private_class(program, field.class) => FieldUsage::UnreadFromInferredMain,
            _ if is_initialized => FieldUsage::Unread,
            _ => FieldUsage::Unreachable,
        }
    }

    /// An instance field on the path to `value` that the image of `policy` does not read.
    pub fn find_unread_instance_field(&self, policy: &Policy, value: &RetainedValue) -> Option<FieldId> {
        let (image, root) = (self.find_reachability(policy)?, value.store.field);
        let DependencyReachability { walk, field_readers, .. } = &**image.dependencies.as_ref()?;
        let is_private = self.program.declarations().field(root)?.flags.contains(AccessFlags::PRIVATE);
        // The generated code of a framework, and the clients of a library, may call any method of an object.
        let has_known_callers = !policy.image?.generates_metadata
            && match image.entry_points {
                EntryPoints::Declared => true,
                EntryPoints::Inferred => is_private || self.is_dependency(root.class),
                EntryPoints::Unknown => false,
            };
        let mut fields = value.instance_fields.iter().rev().filter(|_| has_known_callers);
        fields.find(|&&field| field_readers.is_unread(self.program, &walk.reachability, field)).map(|it| it.field)
    }

    /// Whether the code of the image of `policy` is known to call `method`.
    pub(crate) fn calls_method(&self, policy: &Policy, method: MethodId) -> bool {
        self.find_reachability(policy).is_some_and(|image| {
            let mut walks = image.dependencies.iter().map(|it| &it.walk).chain([&*image.application]);
            walks.any(|walk| walk.reachability.contains(self.program, (Fact::DirectCall(method), Phase::Image)))
        })
    }

    /// Whether the image of `policy` has known entry points, and neither it nor its builder initializes `class`.
    pub fn is_unreachable(&self, policy: &Policy, class: ClassId) -> bool {
        let image =
            self.find_reachability(policy).filter(|_| self.program.classes().origin(class) == ClassOrigin::Main);
        image.is_some_and(|image| {
            (image.entry_points == EntryPoints::Declared || is_private_class(self.program, class))
                && image.application.reachability.find_initialization(self.program, class).is_none()
        })
    }

    /// For a `class` that [`is_dependency_in_scope`](Self::is_dependency_in_scope) accepts.
    pub fn find_dependency_path(&self, policy: &Policy, class: ClassId) -> Option<ReachabilityPath> {
        self.find_reachability(policy)?.find_dependency_path(self.program, class)
    }

    /// The dependency classes that are in scope, and the supertypes of application classes, which can close a cycle
    /// through a subclass that has no initializer.
    pub(crate) fn list_graph_roots(&self, policies: &PolicySet) -> Vec<ClassId> {
        let (program, mut roots) = (self.program, Vec::new());
        for (policy, image) in policies.iter().zip(&self.images) {
            let candidates = image.as_ref().map(ImageReachability::list_initialized_dependencies).unwrap_or_default();
            roots.par_extend(candidates.into_par_iter().filter(|&class| self.is_dependency_in_scope(policy, class)));
        }
        if self.list_dependency_classes().next().is_some() {
            let classes: Vec<ClassId> = program.classes().application_classes().collect();
            let supertypes =
                classes.into_par_iter().flat_map_iter(|class| program.hierarchy().list_initialized_supertypes(class));
            roots.par_extend(supertypes.filter(|&class| self.is_dependency(class)));
        }
        roots
    }

    fn has_build_time_dependency(&self, policy: &Policy) -> bool {
        policy
            .entries
            .iter()
            .any(|entry| entry.requested_kind == RequestedInitKind::BuildTime && entry.origin != JDK_ORIGIN)
            && self.list_dependency_classes().any(|class| {
                policy.is_configured_for_build_time(class)
                    && policy.find_deciding_entry(class).is_some_and(|entry| entry.origin != JDK_ORIGIN)
            })
    }

    fn has_user_entry(&self, policy: &Policy, class: ClassId) -> bool {
        let indices = policy.find_entries_named(&self.program.classes().name(class)).iter().copied();
        indices.chain(policy.find_forcing_entry(class)).map(|index| &policy.entries[index]).any(|entry| {
            entry.requested_kind == RequestedInitKind::BuildTime
                && matches!(entry.origin, EntryOrigin::CommandLine | EntryOrigin::ProjectFile)
        })
    }

    fn find_reachability(&self, policy: &Policy) -> Option<&ImageReachability> {
        self.images[self.summaries.workspace().project().images.element_offset(policy.image?)?].as_ref()
    }

    fn list_dependency_classes(&self) -> impl Iterator<Item = ClassId> {
        self.program.classes().iter().filter(|&class| self.is_dependency(class))
    }

    fn is_dependency(&self, class: ClassId) -> bool {
        self.program.classes().origin(class) == ClassOrigin::Dependency
    }
}
