//! Decides which deadlocks on a lock real code can cause, and merges those that have one cause.

use super::holders::{HolderSearch, Witness};
use super::locking_methods::{LockingMethods, is_locking};
use super::supplied_class::{StaticLock, find_locked_trigger};
use super::waiters::{LockWait, LockWaiters, find_lock_field};
use crate::entry_points::{EntryKind, classify_entry};
use crate::first_use::CycleScope;
use crate::graph::InitializationGraph;
use crate::references::ReferenceIndex;
use crate::trace::TraceStep;
use clinit_interpreter::Lock;
use clinit_ir::{ClassId, CodeLocation, Constant, FieldId, MethodId, Op};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::cmp::Reverse;

pub struct LockDeadlocks {
    pub known_classes: Vec<LockDeadlock>,
    pub supplied_classes: Vec<SuppliedClassDeadlock>,
}

/// An initializer needs a lock that another thread can hold while it triggers that class.
pub struct LockDeadlock {
    pub lock: Lock,
    pub lock_field: Option<FieldId>,
    pub wait: LockWait,
    /// Why the class of `wait` can be triggered without the lock.
    pub entry_kind: EntryKind,
    /// The method or initializer that holds the lock.
    pub holder: MethodId,
    /// Whether real code can run `holder` before the class is initialized.
    pub is_holder_reachable: bool,
    /// From `holder` to the trigger of the class.
    pub holder_trace: Vec<TraceStep>,
    /// The class of `wait`, then the others that deadlock on the same acquisition.
    pub classes: Vec<ClassId>,
}

/// An exported method holds a lock while it initializes its `Class` argument, whose initializer can call it too.
pub struct SuppliedClassDeadlock {
    pub method: MethodId,
    pub lock_owner: ClassId,
    pub lock_field: Option<FieldId>,
    pub acquisition: CodeLocation,
    /// From `method` to the reflective trigger.
    pub holder_trace: Vec<TraceStep>,
    /// The initializers that name their own class and need the lock, as those that register themselves do.
    pub waits: Vec<LockWait>,
}

impl LockDeadlock {
    /// Whether real code can deadlock.
    pub fn is_hazard(&self) -> bool {
        self.is_holder_reachable && self.entry_kind != EntryKind::Potential
    }
}

#[tracing::instrument(skip_all)]
pub fn find_lock_deadlocks(graph: &InitializationGraph) -> LockDeadlocks {
    let (waiters, methods) = rayon::join(|| LockWaiters::collect(graph), || LockingMethods::new(graph.program()));
    let witnesses: Vec<Vec<Witness>> =
        waiters.par_iter().map(|it| HolderSearch::find_witnesses(it, &methods)).collect();
    let involved = witnesses.iter().flatten().flat_map(|witness| [witness.wait.class, witness.holder.class]);
    let references = ReferenceIndex::new(graph.program(), involved);
    let classify =
        |(waiters, witnesses): (&LockWaiters, _)| classify_witnesses(graph, &references, waiters.lock, witnesses);
    let known_classes = remove_inner_locks(waiters.par_iter().zip(witnesses).flat_map_iter(classify).collect());
    let mut supplied_classes = find_supplied_class_deadlocks(graph, &methods, &waiters);
    supplied_classes.retain(|supplied| {
        let lock = (supplied.lock_owner, supplied.lock_field);
        !known_classes.iter().any(|known| known.is_hazard() && (known.lock.owner, known.lock_field) == lock)
    });
    LockDeadlocks { known_classes, supplied_classes }
}

/// One deadlock for each method that acquires `lock`.
fn classify_witnesses(
    graph: &InitializationGraph,
    references: &ReferenceIndex,
    lock: Lock,
    witnesses: Vec<Witness>,
) -> Vec<LockDeadlock> {
    let locked_methods: FxHashSet<MethodId> = witnesses.iter().flat_map(|it| [it.holder, it.locking_method]).collect();
    let locked_methods = Vec::from_iter(locked_methods);
    let mut by_method: IndexMap<MethodId, LockDeadlock, FxBuildHasher> = IndexMap::default();
    for Witness { wait, holder, locking_method, holder_trace, follows_registration } in witnesses {
        let (class, known) = (wait.class, by_method.get(&locking_method));
        if known.is_some_and(|known| known.is_hazard() && known.classes.contains(&class)) {
            continue;
        }
        let nodes = graph.find_class_node(class);
        let scope = CycleScope { graph, references, nodes: nodes.as_slice(), excluded_methods: &locked_methods };
        let Some(entry_kind) = classify_entry(&scope, class) else { continue };
        let is_holder_reachable =
            !follows_registration && CycleScope { excluded_methods: &[], ..scope }.can_run_first(holder, class);
        let deadlock = LockDeadlock {
            lock,
            lock_field: find_lock_field(graph, lock),
            wait,
            entry_kind,
            holder,
            is_holder_reachable,
            holder_trace,
            classes: vec![class],
        };
        match by_method.get_mut(&locking_method) {
            Some(known) if known.is_hazard() == deadlock.is_hazard() => {
                known.classes.extend((!known.classes.contains(&class)).then_some(class));
            }
            Some(known) if known.is_hazard() => {}
            _ => _ = by_method.insert(locking_method, deadlock),
        }
    }
    by_method.into_values().collect()
}

/// Nested locks around the same triggers are one cause, and the thread that waits blocks at the outermost.
fn remove_inner_locks(mut deadlocks: Vec<LockDeadlock>) -> Vec<LockDeadlock> {
    let get_depth = |wait: &LockWait| (wait.path.len(), wait.acquisition.1.call_index);
    deadlocks.sort_by_key(|it| (!it.is_hazard(), Reverse(it.classes.len()), get_depth(&it.wait)));
    let mut outermost: Vec<LockDeadlock> = Vec::new();
    for deadlock in deadlocks {
        let is_nested_in = |outer: &LockDeadlock| {
            outer.holder == deadlock.holder && deadlock.classes.iter().all(|class| outer.classes.contains(class))
        };
        if !outermost.iter().any(is_nested_in) {
            outermost.push(deadlock);
        }
    }
    outermost
}

/// One deadlock for each lock. That of a dependency is searched only if an initializer needs it.
fn find_supplied_class_deadlocks(
    graph: &InitializationGraph,
    methods: &LockingMethods,
    waiters: &[LockWaiters],
) -> Vec<SuppliedClassDeadlock> {
    let program = graph.program();
    let owners = waiters.iter().map(|it| it.lock.owner).filter(|&it| !program.classes().origin(it).is_application());
    let mut candidates = methods.list_with_class_parameter();
    candidates.extend(owners.flat_map(|owner| methods.list_in_nest(owner)));
    let candidates = candidates.into_par_iter().filter(|&method| is_locking(program, method));
    let triggers: Vec<_> = candidates.filter_map(|method| find_locked_trigger(program, method)).collect();
    let names_itself = |&class: &ClassId| {
        let initializer = program.declarations().static_initializer(class);
        let mut ops = initializer.into_iter().flat_map(|method| program.bodies().ops(method));
        ops.any(|op| matches!(op, Op::Constant(Constant::Class(_, literal)) if *literal == Some(class)))
    };
    let mut by_lock: IndexMap<StaticLock, SuppliedClassDeadlock, FxBuildHasher> = IndexMap::default();
    for (method, trigger) in triggers {
        let Some((lock, acquisition)) = trigger.held else { continue };
        let matching = waiters.iter().filter(|it| {
            (it.lock.owner, it.lock.object.is_some()) == (lock.owner, lock.field.is_some())
                && find_lock_field(graph, it.lock) == lock.field
        });
        let waits = matching
            .flat_map(|it| it.list_classes().filter(names_itself).filter_map(|class| it.find_wait(class, |_| false)));
        let waits: Vec<LockWait> = waits.collect();
        // Initializers call a registry of classes. That they need any other lock takes evidence.
        if trigger.is_registry_key || !waits.is_empty() {
            by_lock.entry(lock).or_insert(SuppliedClassDeadlock {
                method,
                lock_owner: lock.owner,
                lock_field: lock.field,
                acquisition,
                holder_trace: trigger.trace,
                waits,
            });
        }
    }
    by_lock.into_values().collect()
}
