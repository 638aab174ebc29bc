//! Finds the code that triggers an initializer while it holds a lock which that initializer needs.

use super::locking_methods::LockingMethods;
use super::waiters::{LockWait, LockWaiters, find_lock_field};
use crate::graph::NodeId;
use crate::summary_search::SummarySearch;
use crate::trace::{TraceStep, TraceStepKind};
use crate::traversal::Worklist;
use clinit_database::Program;
use clinit_interpreter::{Event, EventKind, ObjectKind, Summary, SummaryKey};
use clinit_ir::{AccessFlags, ClassId, FieldId, MethodId, Op, Type};
use rustc_hash::{FxHashMap, FxHashSet};

/// The limit on the summaries outside the graph that are searched for the triggers under one lock.
const MAX_CALLEE_COUNT: usize = 64;
/// The holders that are kept for one class, since real code may not be able to run the first ones before it.
const MAX_WITNESS_COUNT: usize = 4;

/// The two threads of a deadlock.
pub struct Witness {
    pub wait: LockWait,
    /// The method or initializer that runs while the other thread initializes the class.
    pub holder: MethodId,
    /// The method in which `holder` acquires the lock.
    pub locking_method: MethodId,
    /// From `holder` to the trigger of the class.
    pub holder_trace: Vec<TraceStep>,
    /// The trigger is in an object that the holder finds under the lock, and the code that stores such objects has
    /// triggered the class before.
    pub follows_registration: bool,
}

pub struct HolderSearch<'a> {
    waiters: &'a LockWaiters<'a>,
    callees: FxHashSet<SummaryKey>,
    witness_counts: FxHashMap<ClassId, usize>,
    /// The classes that some method triggers on its way to the lock.
    preceding_classes: FxHashSet<ClassId>,
    witnesses: Vec<Witness>,
}

impl<'a> HolderSearch<'a> {
    pub fn find_witnesses(waiters: &'a LockWaiters<'a>, methods: &LockingMethods) -> Vec<Witness> {
        let (graph, lock) = (waiters.graph, waiters.lock);
        let mut search = Self {
            waiters,
            callees: FxHashSet::default(),
            witness_counts: FxHashMap::default(),
            preceding_classes: FxHashSet::default(),
            witnesses: Vec::new(),
        };
        for &node in waiters.acquisitions.keys() {
            search.visit_holder(&graph.node(node).summary, false);
        }
        for method in methods.list_for_lock(lock.owner, find_lock_field(graph, lock)) {
            search
                .visit_holder(&graph.summaries().get(SummaryKey::Fallback { method, body: 0, receiver: None }), false);
        }
        if let Some(class) = search.find_singleton_class() {
            for method in methods.list_in_class(class) {
                let flags = graph.program().declarations().signature(method).flags;
                if flags & (AccessFlags::SYNCHRONIZED | AccessFlags::STATIC) == AccessFlags::SYNCHRONIZED {
                    let key = SummaryKey::Fallback { method, body: 0, receiver: Some(class) };
                    search.visit_holder(&graph.summaries().get(key), true);
                }
            }
        }
        for witness in &mut search.witnesses {
            witness.follows_registration = search.preceding_classes.contains(&witness.wait.class)
                && list_callees(&witness.holder_trace)
                    .any(|it| it.class != witness.holder.class && has_receiver(graph.program(), it));
        }
        search.witnesses
    }

    /// The class of the lock object, whose `synchronized` methods hold the lock.
    fn find_singleton_class(&self) -> Option<ClassId> {
        let (graph, lock) = (self.waiters.graph, self.waiters.lock);
        let object = graph.node(graph.find_class_node(lock.owner)?).summary.object(lock.object?);
        object.class.filter(|&it| object.kind == ObjectKind::Instance && !graph.program().classes().is_platform(it))
    }

    /// With `is_always_held`, all of the holder's code runs under the lock.
    fn visit_holder(&mut self, summary: &Summary, is_always_held: bool) {
        let (graph, lock) = (self.waiters.graph, self.waiters.lock);
        let Some(holder) = summary.key.method(graph.program()) else { return };
        let mut search = SummarySearch::new(graph.summaries(), [summary.key]);
        search.pop();
        let mut locking_method = is_always_held.then_some(holder);
        if is_always_held {
            search.push_successors(summary.key, is_possible);
        }
        let (mut earlier_classes, mut written_fields) = (Vec::new(), Vec::new());
        // For each use under the lock, the number of `written_fields` that precede it.
        let mut write_counts: FxHashMap<SummaryKey, usize> = FxHashMap::default();
        for event in summary.events.iter().filter(|event| is_possible(event)) {
            match event.kind {
                EventKind::LockAcquisition(acquired) if acquired == lock && locking_method.is_none() => {
                    locking_method = summary.find_method_at(event.point, graph.program());
                }
                EventKind::UseUnderLock(held, target) if held == lock => {
                    write_counts.entry(target).or_insert(written_fields.len());
                    search.push(target, summary.key, event.point);
                }
                EventKind::StaticWrite { field, .. } if locking_method.is_some() => written_fields.push(field),
                EventKind::ClassTrigger(class, _) if locking_method.is_none() && event.point.path_flags.is_empty() => {
                    earlier_classes.push(class);
                }
                _ => {}
            }
        }
        let Some(locking_method) = locking_method else { return };
        self.preceding_classes.extend(earlier_classes.iter().filter(|_| holder.name != "<clinit>"));
        let finished = self.collect_finished_nodes(summary, earlier_classes);
        while let Some(key) = search.pop() {
            match (graph.find_node(key), key.initialized_class()) {
                (Some(node), _) if !self.waiters.nodes.contains(node) => {}
                (Some(node), Some(_)) if finished.contains(node) => {}
                (Some(_), Some(class)) => {
                    let write_count = search.list_ancestors(key).filter_map(|it| write_counts.get(&it)).last();
                    if self.witness_counts.get(&class).is_none_or(|&count| count < MAX_WITNESS_COUNT)
                        && let Some(wait) = self.waiters.find_wait(class, |node| finished.contains(node))
                        && !self.is_guarded_by(&wait, &written_fields[..write_count.copied().unwrap_or(0)])
                    {
                        let holder_trace = search.build_trace(key);
                        self.add_witness(Witness {
                            wait,
                            holder,
                            locking_method,
                            holder_trace,
                            follows_registration: false,
                        });
                    }
                    search.push_successors(key, is_possible);
                }
                (None, Some(_)) => search.push_supertypes(key),
                (None, None) if self.callees.len() >= MAX_CALLEE_COUNT && !self.callees.contains(&key) => {}
                (node, None) => {
                    self.callees.extend(node.is_none().then_some(key));
                    search.push_successors(key, is_possible);
                }
            }
        }
    }

    fn add_witness(&mut self, witness: Witness) {
        let (program, class) = (self.waiters.graph.program(), witness.wait.class);
        if !list_callees(&witness.holder_trace)
            .chain([witness.holder])
            .any(|method| receives_instance(program, method, class))
        {
            *self.witness_counts.entry(class).or_default() += 1;
            self.witnesses.push(witness);
        }
    }

    /// Whether the waiting thread first tests one of `flags`, which the holder has set, and so does not take the lock.
    fn is_guarded_by(&self, wait: &LockWait, flags: &[FieldId]) -> bool {
        let summary = &self.waiters.graph.node(wait.acquisition.0).summary;
        let is_acquisition =
            |event: &Event| matches!(event.kind, EventKind::LockAcquisition(it) if it == self.waiters.lock);
        summary.events.iter().take_while(|event| !is_acquisition(event)).any(|event| {
            matches!(event.kind, EventKind::StaticRead(it) if flags.contains(&it) && summary.null_checked_fields.contains(&it))
        })
    }

    /// The waiting nodes that the holder's thread has started before it acquires the lock.
    fn collect_finished_nodes(&self, holder: &Summary, mut classes: Vec<ClassId>) -> Worklist<NodeId> {
        let (graph, hierarchy) = (self.waiters.graph, self.waiters.graph.program().hierarchy());
        classes.push(holder.key.declaring_class());
        let classes: Worklist<ClassId> =
            Worklist::traverse(classes, |class| hierarchy.list_initialized_supertypes(class));
        Worklist::traverse(classes.visited().filter_map(|class| graph.find_class_node(class)), |node| {
            let edges = graph.node(node).edges.iter().filter(move |_| graph.node(node).summary.key != holder.key);
            let certain = edges.filter(|edge| edge.path_flags.is_empty() && !edge.is_on_other_thread);
            certain.map(|edge| edge.to).filter(|&node| self.waiters.nodes.contains(node))
        })
    }
}

fn list_callees(trace: &[TraceStep]) -> impl Iterator<Item = MethodId> {
    trace.iter().filter_map(|step| if let TraceStepKind::Call(method) = step.kind { Some(method) } else { None })
}

fn has_receiver(program: &Program, method: MethodId) -> bool {
    !method.name.starts_with('<') && !program.declarations().signature(method).flags.contains(AccessFlags::STATIC)
}

/// Whether `method` gets an existing instance of `class`, which shows that the class has been triggered.
fn receives_instance(program: &Program, method: MethodId, class: ClassId) -> bool {
    let is_instance = |other: ClassId| program.hierarchy().is_subclass(other, class);
    let parameters = program.declarations().signature(method).parameters.iter();
    let casts = program.bodies().ops(method).filter_map(|op| if let Op::Cast(ty) = op { Some(ty) } else { None });
    // A cast of what the method itself may create by reflection shows nothing.
    let is_reflective = program.bodies().list_callees(method).any(|callee| callee.name() == "newInstance");
    !program.hierarchy().is_interface(class)
        && ((has_receiver(program, method) && is_instance(method.class))
            || parameters
                .chain(casts.filter(|_| !is_reflective && has_receiver(program, method)))
                .filter_map(Type::class)
                .any(is_instance))
}

/// A holder's arguments are unknown, so that most of its paths depend on conditions in several methods.
fn is_possible(event: &Event) -> bool {
    event.task.is_none() && !event.point.path_flags.is_low_confidence()
}
