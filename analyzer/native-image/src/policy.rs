//! When each class is initialized in an image, as GraalVM decides it.

use crate::features::Features;
use crate::jdk_defaults::JDK_ORIGIN;
use clinit_analysis::{SummaryProvider, Worklist};
use clinit_database::{ClassOrigin, Program};
use clinit_interpreter::{EventKind, SummaryKey, TriggerKind};
use clinit_ir::{AccessFlags, ClassId, Type, ensure_stack};
use clinit_project::{EntryOrigin, GraalVmVersion, Image, InitEntry, PolicyCompleteness, RequestedInitKind};
use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::BTreeSet;

/// When a class is initialized. For a class with several policies, the minimum applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InitKind {
    BuildTime,
    Unknown,
    /// In the builder and again at run time, which only GraalVM 17 and 21 do.
    Rerun,
    RunTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub init_kind: InitKind,
    pub reason: DecisionReason,
}

/// An entry is given by its index in [`Policy::entries`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecisionReason {
    Entry(usize),
    /// This entry names a subtype for build time.
    SupertypeOf(usize),
    /// Inherited from this supertype.
    Inherited(ClassId),
    /// The superclass is not on the class path.
    MissingSupertype,
    /// Without a strict image heap, a class whose initializer is trivial moves to build time.
    ProvedSafe,
    /// No entry applies.
    Default,
}

pub struct Policy<'w> {
    program: &'w Program,
    summaries: SummaryProvider<'w>,
    /// `None` for the classes that are in no image.
    pub image: Option<&'w Image>,
    pub version: GraalVmVersion,
    pub completeness: PolicyCompleteness,
    /// The image's, its Features', and the JDK's.
    pub entries: Vec<InitEntry>,
    pub features: Features,
    by_name: FxHashMap<String, Vec<usize>>,
    /// The supertypes of the classes that are named for build time, each with those entries.
    forced: FxHashMap<ClassId, BTreeSet<usize>>,
    decisions: DashMap<ClassId, Decision, FxBuildHasher>,
}

impl<'w> Policy<'w> {
    pub(crate) fn new(
        summaries: SummaryProvider<'w>,
        image: Option<&'w Image>,
        features: Features,
        completeness: PolicyCompleteness,
        entries: Vec<InitEntry>,
    ) -> Self {
        let mut policy = Self {
            program: summaries.program(),
            summaries,
            image,
            version: summaries.workspace().inputs().overrides.graalvm,
            completeness,
            entries: Vec::new(),
            features,
            by_name: FxHashMap::default(),
            forced: FxHashMap::default(),
            decisions: DashMap::default(),
        };
        entries.into_iter().for_each(|entry| policy.add_entry(entry));
        policy
    }

    /// The policy of the same image with other `entries`.
    pub(crate) fn with_entries(&self, completeness: PolicyCompleteness, entries: Vec<InitEntry>) -> Self {
        Self::new(self.summaries, self.image, self.features.clone(), completeness, entries)
    }

    pub(crate) fn add_entry(&mut self, entry: InitEntry) {
        let index = self.entries.len();
        self.by_name.entry(entry.name.clone()).or_default().push(index);
        for supertype in self.list_forced_supertypes(&entry) {
            self.forced.entry(supertype).or_default().insert(index);
        }
        self.entries.push(entry);
        self.decisions = DashMap::default();
    }

    /// Disables the entry at `index`, and returns the classes that it named or forced. All indices stay valid.
    pub(crate) fn remove_entry(&mut self, index: usize) -> Vec<ClassId> {
        let entry = &self.entries[index];
        let supertypes = self.list_forced_supertypes(entry);
        self.by_name.entry(entry.name.clone()).or_default().retain(|&other| other != index);
        for &supertype in &supertypes {
            self.forced.entry(supertype).or_default().remove(&index);
        }
        self.decisions = DashMap::default();
        [self.program.classes().find_all(&entry.name), &supertypes].concat()
    }

    fn list_forced_supertypes(&self, entry: &InitEntry) -> Vec<ClassId> {
        if entry.requested_kind != RequestedInitKind::BuildTime || entry.origin == JDK_ORIGIN {
            return Vec::new();
        }
        let list_supertypes = |class| self.program.hierarchy().list_initialized_supertypes(class);
        let direct = self.program.classes().find_all(&entry.name).iter().flat_map(|&class| list_supertypes(class));
        Worklist::<ClassId>::traverse(direct, list_supertypes).visited().collect()
    }

    /// Whether build-time code may trigger run-time classes, and every object in the image needs a build-time class.
    pub fn is_strict(&self) -> bool {
        self.image.map_or(self.version >= GraalVmVersion::V25, |image| image.has_strict_image_heap)
    }

    /// The entries with exactly this name.
    pub fn find_entries_named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// GraalVM's defaults for the JDK do not apply to application classes, so a JDK's sources are linted as any
    /// library's.
    pub fn entry_applies_to(&self, entry: usize, class: ClassId) -> bool {
        self.entries[entry].origin != JDK_ORIGIN || !self.program.classes().origin(class).is_application()
    }

    /// The entry that names a subtype of the class for build time.
    pub fn find_forcing_entry(&self, class: ClassId) -> Option<usize> {
        self.list_forcing_entries(class).next()
    }

    pub fn list_forcing_entries(&self, class: ClassId) -> impl Iterator<Item = usize> {
        self.forced.get(&class).into_iter().flatten().copied()
    }

    pub fn init_kind(&self, class: ClassId) -> InitKind {
        self.decision(class).init_kind
    }

    /// Whether an entry makes `class` a build-time class. The first two tests avoid loading most classes.
    pub fn is_configured_for_build_time(&self, class: ClassId) -> bool {
        (self.find_forcing_entry(class).is_some()
            || self.compute_init_kind_by_name(&self.program.classes().name(class)) == InitKind::BuildTime)
            && self.init_kind(class) == InitKind::BuildTime
    }

    /// For a class that is not in the program, or not loaded.
    pub fn compute_init_kind_by_name(&self, name: &str) -> InitKind {
        self.decide_by_name(name, None).init_kind
    }

    pub fn decision(&self, class: ClassId) -> Decision {
        if let Some(cached) = self.decisions.get(&class) {
            return *cached;
        }
        let decision = ensure_stack(|| self.compute_init_kind(class));
        *self.decisions.entry(class).or_insert(decision)
    }

    /// The entry that decides the init kind of `class`, directly or through a supertype.
    pub fn find_deciding_entry(&self, class: ClassId) -> Option<&InitEntry> {
        match self.decision(class).reason {
            DecisionReason::Entry(index) | DecisionReason::SupertypeOf(index) => Some(&self.entries[index]),
            DecisionReason::Inherited(supertype) => self.find_deciding_entry(supertype),
            _ => None,
        }
    }

    fn compute_init_kind(&self, class: ClassId) -> Decision {
        let program = self.program;
        let (name, by_name_decision) =
            (program.classes().name(class), self.decide_by_name(&program.classes().name(class), Some(class)));
        let is_named =
            matches!(by_name_decision.reason, DecisionReason::Entry(index) if self.entries[index].name == *name);
        if is_named || matches!(by_name_decision.reason, DecisionReason::SupertypeOf(_)) {
            return by_name_decision;
        }
        // Unlike a JVM, the builder also ties an interface to its superinterfaces that have default methods.
        let direct_supertypes = if program.hierarchy().is_interface(class) {
            program.hierarchy().list_default_method_interfaces(class).collect()
        } else {
            program.hierarchy().list_initialized_supertypes(class)
        };
        // In invalid code a class can be its own supertype.
        let supertypes =
            direct_supertypes.into_iter().filter(|&supertype| !program.hierarchy().is_subclass(supertype, class));
        let latest = supertypes
            .map(|supertype| (self.init_kind(supertype), supertype))
            .reduce(|best, next| if next.0 > best.0 { next } else { best });
        let missing = match &program.declarations().header(class).superclass {
            Some(Type::Missing(name)) => Some(self.decide_by_name(name, None)),
            _ => None,
        };
        match latest {
            Some((init_kind, supertype)) if init_kind > by_name_decision.init_kind => {
                Decision { init_kind, reason: DecisionReason::Inherited(supertype) }
            }
            _ if let Some(missing) = missing.filter(|missing| missing.init_kind > by_name_decision.init_kind) => {
                match missing.reason {
                    DecisionReason::Entry(_) => missing,
                    // The dependency that has it may list it for build time.
                    _ => Decision { init_kind: InitKind::Unknown, reason: DecisionReason::MissingSupertype },
                }
            }
            Some((InitKind::BuildTime, _)) | None
                if by_name_decision.init_kind == InitKind::RunTime
                    && !self.is_strict()
                    && self.has_trivial_initializer(class) =>
            {
                match missing {
                    Some(_) => Decision { init_kind: InitKind::Unknown, reason: DecisionReason::MissingSupertype },
                    None => Decision { init_kind: InitKind::BuildTime, reason: DecisionReason::ProvedSafe },
                }
            }
            _ => by_name_decision,
        }
    }

    /// By the longest prefix of `name` that has an entry. If it has both kinds, run time takes precedence.
    fn decide_by_name(&self, name: &str, class: Option<ClassId>) -> Decision {
        let decide_by_entry = |name: &str| {
            let rank = |entry: &InitEntry| {
                (
                    entry.requested_kind == RequestedInitKind::BuildTime,
                    matches!(entry.origin, EntryOrigin::Dependency(_)),
                )
            };
            let entries = self
                .find_entries_named(name)
                .iter()
                .filter(|&&index| class.is_none_or(|class| self.entry_applies_to(index, class)));
            let index = *entries.min_by_key(|&&index| rank(&self.entries[index]))?;
            let init_kind = match self.entries[index].requested_kind {
                RequestedInitKind::BuildTime => InitKind::BuildTime,
                RequestedInitKind::Rerun if !self.is_strict() => InitKind::Rerun,
                RequestedInitKind::Rerun | RequestedInitKind::RunTime => InitKind::RunTime,
            };
            Some(Decision { init_kind, reason: DecisionReason::Entry(index) })
        };
        let forced = || {
            class
                .and_then(|class| self.find_forcing_entry(class))
                .map(|index| Decision { init_kind: InitKind::BuildTime, reason: DecisionReason::SupertypeOf(index) })
        };
        // An unevaluated option may have a more specific entry for the class than that of its package.
        let is_platform = class.is_some_and(|class| self.program.classes().origin(class) == ClassOrigin::Platform);
        let packages_apply = self.completeness != PolicyCompleteness::Unevaluated || is_platform;
        let mut packages = name.rmatch_indices('.').map(|(end, _)| &name[..end]).chain([""]).filter(|_| packages_apply);
        let init_kind =
            if self.completeness == PolicyCompleteness::Complete { InitKind::RunTime } else { InitKind::Unknown };
        decide_by_entry(name)
            .or_else(forced)
            .or_else(|| packages.find_map(decide_by_entry))
            .unwrap_or(Decision { init_kind, reason: DecisionReason::Default })
    }

    /// Whether the builder's early safety proof can succeed: no call remains after inlining, and no other class is
    /// accessed.
    fn has_trivial_initializer(&self, class: ClassId) -> bool {
        let program = self.program;
        if program.classes().origin(class) == ClassOrigin::Platform {
            return !program.declarations().fields(class).iter().any(|field| {
                field.flags.contains(AccessFlags::STATIC) && !program.declarations().may_be_constant(field)
            });
        }
        let summary = self.summaries.get(SummaryKey::ClassInitializer(class));
        summary.hazards.is_empty()
            && summary.events.iter().all(|event| match event.kind {
                EventKind::ClassTrigger(other, kind) => {
                    kind == TriggerKind::New
                        && (program.classes().is_object(other)
                            || program.classes().package(other) == "java.util.concurrent.atomic"
                            || program.declarations().static_initializer(other).is_none()
                                && !program.classes().is_platform(other))
                }
                EventKind::SharedCall(_) => false,
                _ => true,
            })
    }
}
