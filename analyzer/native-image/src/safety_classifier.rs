//! Classifies one node by its own summary: whether it could run at build time, and which nodes would have to as well.

use crate::analysis::Analysis;
use crate::image_contents::get_effective_hazard;
use crate::policy::{InitKind, Policy};
use clinit_analysis::{HeapScanOptions, NodeId, RetainedKind, SideEffect};
use clinit_database::ClassOrigin;
use clinit_interpreter::{AbstractObject, Event, EventKind, Hazard, Incompleteness, Limit, ObjectKind};
use clinit_ir::{AccessFlags, ClassId, CodeLocation, FieldId};
use rustc_hash::FxHashSet;

/// Whether a class could be initialized at build time. Ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Safe,
    Unknown,
    Unsafe,
}

/// Why a class is not safe.
#[derive(Clone, Copy, Debug)]
pub enum SafetyReason<'a> {
    RetainedHazard(FieldId, &'a Hazard),
    SideEffect(&'a Hazard),
    AlwaysThrows,
    MissingSupertype,
    /// The program may assign this non-final field of another class before the initializer runs.
    MutableFieldRead(FieldId),
    Incomplete(Incompleteness),
    ThreadDeadlock,
    /// The builder initializes classes on several threads.
    InitializationCycle,
    UninitializedRead(FieldId),
    /// A dependency on a class in the graph that has this verdict.
    Dependency(DependencyKind, ClassId, Verdict),
    /// A dependency on a class that GraalVM's defaults initialize at run time.
    RunTimeDependency(DependencyKind, ClassId),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DependencyKind {
    Supertype,
    RetainedObject,
    Trigger,
}

/// Another node that must move to build time together with this one.
#[derive(Clone, Copy)]
pub(crate) struct Dependency {
    pub node: NodeId,
    pub kind: DependencyKind,
    /// If `node` is unsafe, so is this one. Otherwise this one only becomes unknown.
    pub propagates_unsafe_verdict: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum VerdictSource<'a> {
    Local(SafetyReason<'a>, CodeLocation),
    Propagated(Dependency),
}

pub(crate) struct SafetyResult<'a> {
    pub verdict: Verdict,
    /// `None` for a safe node.
    pub source: Option<VerdictSource<'a>>,
    pub dependencies: Vec<Dependency>,
}

impl Verdict {
    pub(crate) fn from_certainty(is_certain_hazard: bool) -> Self {
        if is_certain_hazard { Self::Unsafe } else { Self::Unknown }
    }
}

impl<'a> SafetyResult<'a> {
    /// Keeps the first reason for the worst verdict.
    pub fn join_verdict(&mut self, verdict: Verdict, reason: SafetyReason<'a>, location: CodeLocation) {
        if verdict > self.verdict {
            (self.verdict, self.source) = (verdict, Some(VerdictSource::Local(reason, location)));
        }
    }
}

pub(crate) struct SafetyClassifier<'a> {
    analysis: &'a Analysis<'a>,
    default_policy: &'a Policy<'a>,
    is_strict: bool,
}

impl<'a> SafetyClassifier<'a> {
    pub fn new(analysis: &'a Analysis<'a>) -> Self {
        Self {
            analysis,
            default_policy: analysis.policies.default_policy(),
            is_strict: analysis.policies[0].is_strict(),
        }
    }

    pub fn classify_node(&self, id: NodeId, side_effects: &[SideEffect<'a>]) -> SafetyResult<'a> {
        let (program, node) = (self.analysis.program, self.analysis.graph.node(id));
        let mut result = SafetyResult { verdict: Verdict::Safe, source: None, dependencies: Vec::new() };
        self.add_retained_values(id, &|_| true, &mut result);
        for &SideEffect { hazard, .. } in side_effects {
            let verdict = Verdict::from_certainty(!hazard.point.path_flags.is_low_confidence());
            result.join_verdict(verdict, SafetyReason::SideEffect(hazard), hazard.point.location);
        }
        if let Some(class) = node.class() {
            let location = program.declarations().class_location(class);
            for supertype in program.hierarchy().list_initialized_supertypes(class) {
                self.add_dependency(supertype, DependencyKind::Supertype, true, location, &mut result);
            }
            if node.summary.always_throws() {
                result.join_verdict(Verdict::Unsafe, SafetyReason::AlwaysThrows, location);
            }
            if !program.hierarchy().is_complete(class) {
                result.join_verdict(Verdict::Unknown, SafetyReason::MissingSupertype, location);
            }
        }
        node.summary.events.iter().for_each(|event| self.add_event(event, node.class(), &mut result));
        if let Some((location, incompleteness)) = node.summary.incompleteness {
            result.join_verdict(Verdict::Unknown, SafetyReason::Incomplete(incompleteness), location);
        }
        result
    }

    pub fn add_retained_values(
        &self,
        node: NodeId,
        is_reported_separately: &dyn Fn(ClassId) -> bool,
        result: &mut SafetyResult<'a>,
    ) {
        let is_reported_separately = &|field: FieldId| is_reported_separately(field.class);
        let scan =
            self.analysis.scan_static_heap(node, HeapScanOptions { is_reported_separately, ..HeapScanOptions::ALL });
        let mut visited = FxHashSet::default();
        for value in scan.retained {
            let (location, is_certain) = (value.store.point.location, !value.is_low_confidence());
            if let Some(hazard) = get_effective_hazard(&value, self.default_policy.version) {
                let reason = SafetyReason::RetainedHazard(value.store.field, hazard);
                result.join_verdict(Verdict::from_certainty(is_certain), reason, location);
            } else if let RetainedKind::Object(object) = value.kind {
                for class in self.list_required_classes(object).filter(|&class| visited.insert((class, is_certain))) {
                    self.add_dependency(class, DependencyKind::RetainedObject, is_certain, location, result);
                }
            }
        }
        if scan.is_truncated {
            let class = self.analysis.graph.node(node).summary.key.declaring_class();
            let location = self.analysis.program.declarations().class_location(class);
            result.join_verdict(
                Verdict::Unknown,
                SafetyReason::Incomplete(Incompleteness::LimitExceeded(Limit::HeapScan)),
                location,
            );
        }
    }

    fn add_event(&self, event: &Event, own_class: Option<ClassId>, result: &mut SafetyResult<'a>) {
        let program = self.analysis.program;
        let (location, is_certain) = (event.point.location, !event.point.path_flags.is_low_confidence());
        let is_mutable =
            |field| program.declarations().field(field).is_some_and(|field| !field.flags.contains(AccessFlags::FINAL));
        match event.kind {
            EventKind::ClassTrigger(class, _)
                if !self.is_strict || program.classes().origin(class) != ClassOrigin::Platform =>
            {
                self.add_dependency(class, DependencyKind::Trigger, is_certain && !self.is_strict, location, result);
            }
            EventKind::SharedCall(key) if let Some(node) = self.analysis.graph.find_node(key) => {
                result.dependencies.push(Dependency {
                    node,
                    kind: DependencyKind::Trigger,
                    propagates_unsafe_verdict: is_certain,
                });
            }
            EventKind::StaticRead(field) if Some(field.class) != own_class && is_mutable(field) => {
                result.join_verdict(Verdict::Unknown, SafetyReason::MutableFieldRead(field), location);
            }
            _ => {}
        }
    }

    /// The classes that must be initialized at build time for `object` to be in an image heap.
    fn list_required_classes(&self, object: &AbstractObject) -> impl Iterator<Item = ClassId> + use<'a> {
        let hierarchy = self.analysis.program.hierarchy();
        let (interfaces, class) = match (object.kind, object.class) {
            (ObjectKind::Function { .. }, Some(interface)) if self.is_strict => (hierarchy.ancestors(interface), None),
            (ObjectKind::Instance | ObjectKind::Library, Some(class)) if !hierarchy.is_interface(class) => {
                (&[][..], Some(class))
            }
            _ => (&[][..], None),
        };
        interfaces.iter().copied().chain(class)
    }

    /// A class that is not in the graph is classified by GraalVM's defaults.
    fn add_dependency(
        &self,
        class: ClassId,
        kind: DependencyKind,
        propagates_unsafe_verdict: bool,
        location: CodeLocation,
        result: &mut SafetyResult<'a>,
    ) {
        if let Some(node) = self.analysis.graph.find_class_node(class) {
            return result.dependencies.push(Dependency { node, kind, propagates_unsafe_verdict });
        }
        let (verdict, reason) = match self.default_policy.init_kind(class) {
            InitKind::BuildTime => return,
            InitKind::Rerun if kind == DependencyKind::Trigger => return,
            InitKind::Rerun | InitKind::RunTime => {
                (Verdict::from_certainty(propagates_unsafe_verdict), SafetyReason::RunTimeDependency(kind, class))
            }
            InitKind::Unknown => (Verdict::Unknown, SafetyReason::Dependency(kind, class, Verdict::Unknown)),
        };
        result.join_verdict(verdict, reason, location);
    }
}
