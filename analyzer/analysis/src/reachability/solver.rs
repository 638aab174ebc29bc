//! The fixed point of reachability, with the cause of each fact.

use super::dispatch::DispatchTable;
use super::is_in_scope;
use super::lexical::{LexicalSuccessors, get_file_node};
use super::successors::Successors;
use super::{Fact, ImageModel, Node, Phase, Scope};
use crate::trace::{TraceStep, TraceStepKind};
use clinit_database::Program;
use clinit_ir::{ClassId, CodeLocation, Span};
use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

type FactPath = Vec<(Fact, Option<CodeLocation>)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Root {
    pub node: Node,
    /// The root applies once code of its phase uses this class.
    pub condition: Option<ClassId>,
    /// It is walked only after the other roots, so that a path starts from one of those where possible.
    pub is_secondary: bool,
}

#[derive(Clone, Copy)]
enum Cause {
    /// By its index among the roots.
    Root(u32),
    /// By its index in [`Reachability::causes`], with the span of the code in the class of that node, if any.
    Node(u32, Span),
}

pub struct Reachability {
    pub scope: Scope,
    causes: IndexMap<Node, Cause, FxBuildHasher>,
}

impl Reachability {
    /// The walk is breadth first, so each path is a shortest one.
    pub fn compute(program: &Program, model: &dyn ImageModel, scope: Scope, roots: &[Root]) -> Self {
        let successors = Successors::new(program, model, scope);
        let lexical = (scope == Scope::ApplicationFiles).then(|| LexicalSuccessors::new(program));
        let list_successors =
            |node| lexical.as_ref().and_then(|lexical| lexical.list(node)).unwrap_or_else(|| successors.list(node));
        let mut dispatch = DispatchTable::new(program);
        let mut causes: IndexMap<Node, Cause, FxBuildHasher> = IndexMap::default();
        let mut conditional_roots: FxHashMap<_, Vec<(Node, Cause)>> = FxHashMap::default();
        let class_path = model.get_class_path();
        let link = |(fact, phase): Node| Some((fact.link(class_path)?, phase));
        let (mut frontier, mut secondary) = (Vec::new(), Vec::new());
        for (&Root { node, condition, is_secondary }, index) in roots.iter().zip(0..) {
            let pending = match condition {
                Some(class) => conditional_roots.entry((get_condition_key(program, class), node.1)).or_default(),
                None if is_secondary => &mut secondary,
                None => &mut frontier,
            };
            pending.extend(link(node).map(|node| (node, Cause::Root(index))));
        }
        while !frontier.is_empty() || !secondary.is_empty() {
            if frontier.is_empty() {
                frontier = std::mem::take(&mut secondary);
            }
            let first_index = causes.len();
            for (node, cause) in frontier {
                causes.entry(node).or_insert(cause);
            }
            let nodes: Vec<Node> = causes[first_index..].keys().copied().collect();
            let is_new = |(node, _): &(Node, Cause)| !causes.contains_key(node);
            let expand = |(offset, &node): (usize, &Node)| {
                let index = (first_index + offset) as u32;
                list_successors(node)
                    .into_iter()
                    .filter_map(move |(next, span)| Some((link(next)?, Cause::Node(index, span))))
                    .filter(is_new)
            };
            frontier = nodes.par_iter().enumerate().flat_map_iter(expand).collect();
            let mut calls = Vec::new();
            for &(fact, phase) in &nodes {
                let key = fact.class().map(|class| (get_condition_key(program, class), phase));
                secondary.extend(key.and_then(|key| conditional_roots.remove(&key)).into_iter().flatten());
                if !matches!(fact, Fact::Instantiate(class) if !is_in_scope(program, scope, class)) {
                    dispatch.add((fact, phase), &mut calls);
                }
            }
            let resolve = |(receiver, call): (ClassId, Node)| {
                let cause = Cause::Node(causes.get_index_of(&call).unwrap_or_default() as u32, Span::default());
                let targets = dispatch.resolve(receiver, call.0).into_iter();
                targets.map(move |target| ((Fact::DirectCall(target), call.1), cause)).filter(is_new)
            };
            frontier.par_extend(calls.into_par_iter().flat_map_iter(resolve));
        }
        Self { scope, causes }
    }

    pub fn contains(&self, program: &Program, node: Node) -> bool {
        let class = node.0.class().filter(|_| self.scope == Scope::ApplicationFiles);
        self.causes.contains_key(&class.and_then(|class| get_file_node(program, class)).unwrap_or(node))
    }

    /// The initialization of `class` by the image, or else by the builder.
    pub fn find_initialization(&self, program: &Program, class: ClassId) -> Option<Node> {
        let nodes = [Phase::Image, Phase::Builder].map(|phase| (Fact::Initialize(class), phase));
        nodes.into_iter().find(|&node| self.contains(program, node))
    }

    /// In the order of their distance from a root.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.causes.keys().copied()
    }

    /// The index of the root that leads to `node`, and each fact from that root on with the code that causes it.
    pub fn find_path(&self, node: Node) -> Option<(usize, FactPath)> {
        let (mut index, mut path) = (self.causes.get_index_of(&node)?, Vec::new());
        loop {
            let (&(fact, _), &cause) = self.causes.get_index(index)?;
            match cause {
                Cause::Root(root_index) => {
                    path.push((fact, None));
                    path.reverse();
                    return Some((root_index as usize, path));
                }
                Cause::Node(predecessor, span) => {
                    index = predecessor as usize;
                    let class = self.causes.get_index(index)?.0.0.class();
                    path.push((
                        fact,
                        class.filter(|_| span != Span::default()).map(|class| CodeLocation { class, span }),
                    ));
                }
            }
        }
    }
}

/// The steps of a path from [`Reachability::find_path`].
pub fn build_reachability_trace(path: &[(Fact, Option<CodeLocation>)]) -> Vec<TraceStep> {
    let mut steps: Vec<TraceStep> = Vec::new();
    for &(fact, location) in path {
        let kind = match fact {
            Fact::Initialize(class) | Fact::Reference(class) | Fact::Reflect(class) => {
                TraceStepKind::Initialization(class)
            }
            Fact::Instantiate(class) => TraceStepKind::Instantiation(class),
            Fact::Read(field) => TraceStepKind::StaticRead(field),
            Fact::DirectCall(method) | Fact::VirtualCall(method) => TraceStepKind::Call(method),
            Fact::UnresolvedCall(_) => continue,
        };
        steps.extend(match (location, steps.last(), fact) {
            (Some(location), ..) => Some(TraceStep { location, kind }),
            (None, Some(&previous), Fact::Initialize(supertype)) if previous.kind != kind => {
                let kind = TraceStepKind::ImpliedInitialization(supertype);
                (previous.kind != kind).then_some(TraceStep { kind, ..previous })
            }
            _ => None,
        });
    }
    steps
}

/// The JDK's code is not read, so using one of its classes counts as using the package and its service interfaces.
fn get_condition_key(program: &Program, class: ClassId) -> &'static str {
    let classes = program.classes();
    if classes.is_platform(class) {
        classes.package(class).trim_end_matches(".spi")
    } else {
        classes.name(class).as_str()
    }
}
