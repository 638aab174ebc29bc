//! Searches the code for a use that triggers a class of a cycle before any other class of that cycle.
//!
//! The search runs backward from the class, through callers, instantiations and initializers. It succeeds at code that
//! another package can call or that nothing in the program refers to, and gives up a path on which the cycle has
//! already been entered.

use crate::graph::{Edge, InitializationGraph, NodeId};
use crate::references::{ReferenceIndex, get_source_identifier, list_methods_mentioning};
use crate::trace::{TraceStep, TraceStepKind, find_edge_step};
use crate::traversal::Worklist;
use crate::visibility::{
    Visibility, get_class_visibility, get_constructor_visibility, get_member_visibility, get_static_member_visibility,
};
use clinit_database::{ClassOrigin, Program};
use clinit_interpreter::TriggerKind;
use clinit_ir::{
    AccessFlags, BlockId, CallKind, Callee, ClassId, CodeLocation, Instruction, MethodId, Name, Op, ensure_stack, name,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// After this many goals, a use counts as reachable.
const MAX_GOAL_COUNT: usize = 200;
/// The number of initializers that are searched for a certain trigger of the cycle.
const MAX_TRIGGERED_NODE_COUNT: usize = 64;

/// A set of classes that trigger each other, and the queries that depend only on that set.
pub struct CycleScope<'a> {
    pub graph: &'a InitializationGraph<'a>,
    pub references: &'a ReferenceIndex<'a>,
    /// In ascending order.
    pub nodes: &'a [NodeId],
    /// The uses in these methods, and in code that only they reach, do not count.
    pub excluded_methods: &'a [MethodId],
}

/// An event that has to happen before the cycle is entered.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    Initialization(ClassId),
    Instantiation(ClassId),
    Call(MethodId),
}

struct UseSearch<'a> {
    scope: &'a CycleScope<'a>,
    program: &'a Program,
    target: ClassId,
    visited: FxHashSet<Goal>,
    enters_cycle: FxHashMap<ClassId, bool>,
}

impl CycleScope<'_> {
    /// The widest scope whose code can trigger `class` first, whether or not any does.
    pub fn get_trigger_visibility(&self, class: ClassId) -> Visibility {
        match self.get_instantiation_visibility(class) {
            Visibility::Exported => Visibility::Exported,
            narrower => narrower.max(get_static_member_visibility(self.graph.program(), class)),
        }
    }

    /// A use that triggers `class` first. Test code counts only if `class` is a test class.
    pub fn find_first_use(&self, class: ClassId) -> Option<TraceStep> {
        let (program, goal) = (self.graph.program(), Goal::Initialization(class));
        let visited = FxHashSet::from_iter([goal]);
        UseSearch { scope: self, program, target: class, visited, enters_cycle: FxHashMap::default() }.find_use(goal)
    }

    /// Whether `method` can run before `class`, or any other class of the cycle, has been triggered.
    pub fn can_run_first(&self, method: MethodId, class: ClassId) -> bool {
        let (program, visited) = (self.graph.program(), FxHashSet::default());
        let mut search = UseSearch { scope: self, program, target: class, visited, enters_cycle: FxHashMap::default() };
        search.is_reachable(Goal::from_method(program, method))
    }

    /// The creation of an enclosing instance that is in the cycle has already entered it.
    fn get_instantiation_visibility(&self, class: ClassId) -> Visibility {
        let header = self.graph.program().declarations().header(class);
        match header.outer.filter(|_| !header.flags.contains(AccessFlags::STATIC)) {
            Some(outer) if self.find_entered_class(outer).is_some() => Visibility::Nest,
            _ => get_constructor_visibility(self.graph.program(), class),
        }
    }

    /// The first class of the cycle among `class` and the supertypes that are initialized with it.
    fn find_entered_class(&self, class: ClassId) -> Option<ClassId> {
        let is_in_cycle = |&class: &ClassId| self.graph.find_class_node(class).is_some_and(|node| self.contains(node));
        self.list_initialized_classes(class).visited().find(is_in_cycle)
    }

    fn list_initialized_classes(&self, class: ClassId) -> Worklist<ClassId> {
        Worklist::traverse([class], |class| self.graph.program().hierarchy().list_initialized_supertypes(class))
    }

    /// Whether the initialization of `class` certainly triggers a class of the cycle.
    fn is_entered_by(&self, class: ClassId) -> bool {
        let classes = self.list_initialized_classes(class);
        let mut nodes: Worklist<NodeId> = classes.visited().filter_map(|it| self.graph.find_class_node(it)).collect();
        for _ in 0..MAX_TRIGGERED_NODE_COUNT {
            let Some(node) = nodes.pop() else { break };
            if self.contains(node) {
                return true;
            }
            nodes.extend(self.graph.node(node).edges.iter().filter(|edge| is_certain(edge)).map(|edge| edge.to));
        }
        nodes.visited().any(|node| self.contains(node))
    }

    /// Whether the initializer that has `edge` may take it before it enters the cycle.
    fn precedes_entry(&self, edge: &Edge) -> bool {
        let mut earlier = self.graph.node(edge.from).edges.iter().take_while(|it| it.event_index < edge.event_index);
        !self.contains(edge.from) && !earlier.any(|other| is_certain(other) && self.contains(other.to))
    }

    /// False for an edge to a supertype, which is in no method.
    fn is_outside_excluded_methods(&self, edge: &Edge) -> bool {
        let summary = &self.graph.node(edge.from).summary;
        edge.event_index.is_some_and(|index| {
            let callees = summary.get_call_stack(summary.events[index as usize].point).into_iter().map(|it| it.method);
            !callees.chain(summary.key.method(self.graph.program())).any(|it| self.excluded_methods.contains(&it))
        })
    }

    fn contains(&self, node: NodeId) -> bool {
        self.nodes.binary_search(&node).is_ok()
    }
}

impl UseSearch<'_> {
    fn is_reachable(&mut self, goal: Goal) -> bool {
        self.visited.insert(goal)
            && (self.visited.len() > MAX_GOAL_COUNT
                || self.is_exported(goal)
                || ensure_stack(|| self.find_use(goal)).is_some()
                || self.is_reachable_implicitly(goal))
    }

    fn is_exported(&self, goal: Goal) -> bool {
        let (program, class) = (self.program, goal.class());
        let visibility = match goal {
            Goal::Initialization(_) => self.scope.get_trigger_visibility(class),
            Goal::Instantiation(_) if program.hierarchy().is_interface(class) => get_class_visibility(program, class),
            Goal::Instantiation(_) => self.scope.get_instantiation_visibility(class),
            Goal::Call(method) => get_member_visibility(program, class, program.declarations().signature(method).flags),
        };
        visibility == Visibility::Exported || !self.scope.references.covers(class)
    }

    /// Code that nothing refers to is run by the launcher, by a framework or by serialization, if it is not dead.
    fn is_reachable_implicitly(&mut self, goal: Goal) -> bool {
        let declarations = self.program.declarations();
        let Goal::Call(method) = goal else {
            let class = goal.class();
            return get_class_visibility(self.program, class) > Visibility::Nest
                && (has_main_method(self.program, class) || !self.is_referenced(goal));
        };
        match declarations.signature(method).flags {
            flags if !flags.contains(AccessFlags::STATIC) => {
                !self.is_referenced(goal) && self.is_reachable(Goal::Instantiation(method.class))
            }
            flags => !flags.contains(AccessFlags::PRIVATE) && (method.name == "main" || !self.is_referenced(goal)),
        }
    }

    fn is_referenced(&self, goal: Goal) -> bool {
        let identifiers = self.list_identifiers(goal);
        self.list_referrers(goal).into_iter().any(|referrer| {
            let mut methods = list_methods_mentioning(self.program, referrer, &identifiers).into_iter();
            self.inherits_goal(referrer, goal) || methods.any(|method| self.refers_to(method, goal))
        })
    }

    fn find_use(&mut self, goal: Goal) -> Option<TraceStep> {
        let identifiers = self.list_identifiers(goal);
        let mut referrers = self.list_referrers(goal).into_iter();
        let in_code = referrers.find_map(|referrer| {
            self.find_use_by_subclass(referrer, goal).or_else(|| self.find_use_in_class(referrer, goal, &identifiers))
        });
        in_code.or_else(|| self.find_use_by_initializer(goal))
    }

    /// The graph has the triggers that an initializer makes through reflection, or in methods of its own class.
    fn find_use_by_initializer(&mut self, goal: Goal) -> Option<TraceStep> {
        let (scope, Goal::Initialization(class)) = (self.scope, goal) else { return None };
        let edges = scope.graph.incoming_edges(scope.graph.find_class_node(class)?).iter();
        let mut triggers = edges.filter(|edge| {
            !edge.path_flags.is_low_confidence()
                && scope.is_outside_excluded_methods(edge)
                && scope.precedes_entry(edge)
        });
        triggers.find_map(|edge| {
            let (_, step) = find_edge_step(scope.graph, edge).filter(|(_, it)| self.is_in_scope(it.location.class))?;
            let source = scope.graph.node(edge.from).class();
            source.is_none_or(|it| self.is_in_scope(it) && self.is_initializer_reachable(it)).then_some(step)
        })
    }

    fn find_use_by_subclass(&mut self, class: ClassId, goal: Goal) -> Option<TraceStep> {
        let is_used = self.inherits_goal(class, goal)
            && match goal {
                Goal::Initialization(supertype) => {
                    self.scope.find_entered_class(class).is_none_or(|entered| entered == supertype)
                        && self.is_reachable(Goal::Initialization(class))
                }
                Goal::Instantiation(_) => !self.enters_cycle(class) && self.is_reachable(Goal::Instantiation(class)),
                Goal::Call(_) => get_class_visibility(self.program, class) == Visibility::Exported,
            };
        let kind = TraceStepKind::SupertypeInitialization { class, supertype: goal.class() };
        is_used.then(|| TraceStep { location: self.program.declarations().class_location(class), kind })
    }

    /// Whether code can achieve `goal` by a use of the other class `class`.
    fn inherits_goal(&self, class: ClassId, goal: Goal) -> bool {
        class != goal.class()
            && self.program.hierarchy().is_subclass(class, goal.class())
            && match goal {
                Goal::Initialization(supertype) => self.scope.list_initialized_classes(class).contains(supertype),
                Goal::Instantiation(_) => true,
                Goal::Call(method) => self.program.declarations().signature(method).flags.contains(AccessFlags::PUBLIC),
            }
    }

    fn find_use_in_class(&mut self, class: ClassId, goal: Goal, identifiers: &[Name]) -> Option<TraceStep> {
        if self.enters_cycle(class) {
            return None;
        }
        let mut methods = list_methods_mentioning(self.program, class, identifiers);
        methods.retain(|method| !self.scope.excluded_methods.contains(method));
        methods.into_iter().find_map(|method| {
            let step = self.refers_to(method, goal).then(|| self.find_use_in_method(method, goal))??;
            self.is_reachable(Goal::from_method(self.program, method)).then_some(step)
        })
    }

    /// The first instruction that achieves `goal` on a path through `method` that has not entered the cycle.
    fn find_use_in_method(&mut self, method: MethodId, goal: Goal) -> Option<TraceStep> {
        let code = self.program.bodies().code(method)?;
        let mut blocks: Worklist<(u32, BlockId)> = Worklist::from_iter([(0, BlockId(0))]);
        'blocks: while let Some((body_index, block)) = blocks.pop() {
            let body = &code.bodies[body_index as usize];
            let block = &body.blocks[block.0 as usize];
            for Instruction { op, span, .. } in body.block_instructions(block) {
                if let Some(kind) = self.match_goal(op, goal) {
                    return Some(TraceStep { location: CodeLocation { class: method.class, span: *span }, kind });
                } else if self.follows_entry(op) {
                    continue 'blocks;
                } else if let Op::Lambda { body, .. } = op {
                    blocks.extend([(*body, BlockId(0))]);
                }
            }
            blocks.extend(block.terminator.successors().into_iter().map(|successor| (body_index, successor)));
        }
        None
    }

    /// Whether the cycle has been entered once `op` has completed.
    fn follows_entry(&mut self, op: &Op) -> bool {
        let receiver_class = match *op {
            Op::GetField(field) => Some(field.class),
            Op::Call(CallKind::Virtual, Callee::Method(method)) => Some(method.class),
            _ => None,
        };
        let instantiated = receiver_class.filter(|&class| !self.program.hierarchy().is_interface(class));
        get_trigger(op).map(|(class, _)| class).or(instantiated).is_some_and(|class| self.enters_cycle(class))
    }

    fn refers_to(&self, method: MethodId, goal: Goal) -> bool {
        goal != Goal::Call(method)
            && self.program.bodies().list_references(method).iter().any(|(op, _)| self.match_goal(op, goal).is_some())
    }

    fn match_goal(&self, op: &Op, goal: Goal) -> Option<TraceStepKind> {
        match (goal, op) {
            (Goal::Initialization(class), &Op::Lambda { interface: Some(interface), .. }) => {
                let mut interfaces = self.program.hierarchy().list_default_method_interfaces(interface);
                interfaces
                    .any(|it| it == class)
                    .then_some(TraceStepKind::ClassTrigger(class, TriggerKind::LambdaInterface))
            }
            (Goal::Initialization(class), _) => {
                get_trigger(op).filter(|it| it.0 == class).map(|(_, kind)| TraceStepKind::ClassTrigger(class, kind))
            }
            (Goal::Instantiation(class), &Op::New(other) | &Op::Lambda { interface: Some(other), .. }) => {
                (class == other).then_some(TraceStepKind::Instantiation(class))
            }
            (Goal::Call(method), &Op::Call(_, Callee::Method(callee))) => {
                (method == callee).then_some(TraceStepKind::Call(method))
            }
            _ => None,
        }
    }

    /// Source code that achieves `goal` has one of these.
    fn list_identifiers(&self, goal: Goal) -> Vec<Name> {
        let (declarations, class) = (self.program.declarations(), goal.class());
        let is_static = |flags: AccessFlags| flags.contains(AccessFlags::STATIC);
        let mut identifiers = match goal {
            Goal::Call(method) => return vec![method.name],
            Goal::Instantiation(_) => Vec::new(),
            Goal::Initialization(_) => {
                let fields = declarations.fields(class).iter().filter(|it| is_static(it.flags)).map(|it| it.name);
                let methods = declarations.methods(class).filter(|&it| is_static(declarations.signature(it).flags));
                fields.chain(methods.map(|method| method.name)).collect()
            }
        };
        identifiers.push(get_source_identifier(self.program, class));
        if self.program.hierarchy().is_interface(class) {
            identifiers.extend([name!("->"), name!("::")]);
        }
        // The constants of an enum instantiate it without naming it.
        if declarations.header(class).flags.contains(AccessFlags::ENUM) {
            identifiers.extend(declarations.fields(class).first().map(|constant| constant.name));
        }
        identifiers
    }

    fn list_referrers(&self, goal: Goal) -> Vec<ClassId> {
        let hierarchy = self.program.hierarchy();
        let mut referrers = match goal {
            Goal::Call(method)
                if self.program.declarations().signature(method).flags.contains(AccessFlags::PRIVATE) =>
            {
                hierarchy.list_nest_members(hierarchy.top_level_class(method.class))
            }
            _ => self.scope.references.list_referrers(goal.class()),
        };
        referrers.retain(|&class| self.is_in_scope(class) && goal != Goal::Initialization(class));
        referrers
    }

    fn is_initializer_reachable(&mut self, class: ClassId) -> bool {
        self.scope.find_entered_class(class).is_none() && self.is_reachable(Goal::Initialization(class))
    }

    fn is_in_scope(&self, class: ClassId) -> bool {
        let is_test = |class| self.program.classes().origin(class) == ClassOrigin::Test;
        !is_test(class) || is_test(self.target)
    }

    fn enters_cycle(&mut self, class: ClassId) -> bool {
        *self.enters_cycle.entry(class).or_insert_with(|| self.scope.is_entered_by(class))
    }
}

impl Goal {
    /// What lets `method` run.
    fn from_method(program: &Program, method: MethodId) -> Self {
        let flags = program.declarations().signature(method).flags;
        match method.name.as_str() {
            "<clinit>" => Self::Initialization(method.class),
            "<init>" | "<fields>" => Self::Instantiation(method.class),
            _ if flags.intersects(AccessFlags::STATIC | AccessFlags::PRIVATE) => Self::Call(method),
            _ => Self::Instantiation(method.class),
        }
    }

    fn class(self) -> ClassId {
        match self {
            Self::Initialization(class) | Self::Instantiation(class) | Self::Call(MethodId { class, .. }) => class,
        }
    }
}

pub fn has_main_method(program: &Program, class: ClassId) -> bool {
    let mut methods = program.declarations().overloads(class, name!("main"));
    methods.any(|method| !program.declarations().signature(method).flags.contains(AccessFlags::PRIVATE))
}

fn is_certain(edge: &Edge) -> bool {
    edge.path_flags.is_empty() && !edge.is_on_other_thread
}

fn get_trigger(op: &Op) -> Option<(ClassId, TriggerKind)> {
    match *op {
        Op::New(class) => Some((class, TriggerKind::New)),
        Op::GetStatic(field) => Some((field.class, TriggerKind::StaticRead(field.name))),
        Op::PutStatic(field) => Some((field.class, TriggerKind::StaticWrite(field.name))),
        Op::Call(CallKind::Static, Callee::Method(method)) => {
            Some((method.class, TriggerKind::StaticCall(method.name)))
        }
        _ => None,
    }
}
