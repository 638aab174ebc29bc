//! Pairs the virtual calls of reachable code with the classes that it instantiates.

use super::{Fact, Node, Phase};
use clinit_database::Program;
use clinit_ir::{ClassId, MethodId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Keyed by the class that declares the called method, or `None` for unresolved calls.
pub struct DispatchTable<'p> {
    program: &'p Program,
    calls: FxHashMap<Option<ClassId>, Vec<Node>>,
    receivers: FxHashMap<Option<ClassId>, Vec<(ClassId, Phase)>>,
}

impl<'p> DispatchTable<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, calls: FxHashMap::default(), receivers: FxHashMap::default() }
    }

    /// Appends to `pairs` each receiver class and call that are new with `node`.
    pub fn add(&mut self, node: Node, pairs: &mut Vec<(ClassId, Node)>) {
        // An object of the builder may be in the image heap, but the builder never sees an object of the image.
        let mut add_pair = |(class, creation_phase): (ClassId, Phase), call: Node| {
            if creation_phase == Phase::Builder || call.1 == Phase::Image {
                pairs.push((class, call));
            }
        };
        let owner = match node {
            (Fact::VirtualCall(method), _) => Some(method.class),
            (Fact::UnresolvedCall(_), _) => None,
            (Fact::Instantiate(class), phase) => {
                for owner in self.program.hierarchy().ancestors(class).iter().copied().map(Some).chain([None]) {
                    self.receivers.entry(owner).or_default().push((class, phase));
                    self.calls.get(&owner).into_iter().flatten().for_each(|&call| add_pair((class, phase), call));
                }
                return;
            }
            _ => return,
        };
        self.calls.entry(owner).or_default().push(node);
        self.receivers.get(&owner).into_iter().flatten().for_each(|&receiver| add_pair(receiver, node));
    }

    /// The methods that `call` may run on an object of exactly `receiver`.
    pub fn resolve(&self, receiver: ClassId, call: Fact) -> SmallVec<MethodId, 1> {
        let members = self.program.members();
        let mut targets: SmallVec<MethodId, 1> = match call {
            Fact::VirtualCall(method) => members.resolve_virtual_call(receiver, method).into_iter().collect(),
            Fact::UnresolvedCall(name) => members.find_methods(receiver, name).collect(),
            _ => SmallVec::new(),
        };
        targets.retain(|target| !self.program.classes().is_platform(target.class));
        targets
    }
}
