//! The calls in progress.

use crate::domain::ValueId;
use clinit_ir::MethodId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub struct Activation {
    pub method: MethodId,
    pub body: u32,
    /// For a lambda, followed by its function object.
    pub arguments: SmallVec<ValueId, 6>,
    /// The number of undecided conditions that enclose the call.
    pub conditional_depth: u32,
    /// The id of the first object that the call allocated.
    pub first_object: u32,
    /// The join of what it has returned so far.
    pub returned: ValueId,
}

struct StackEntry {
    activation: Activation,
    /// The index of the previous activation of the same body, and the number of those.
    previous: Option<(usize, u32)>,
    cross_class_depth: u32,
}

#[derive(Default)]
pub struct CallStack {
    entries: Vec<StackEntry>,
    latest: FxHashMap<(MethodId, u32), (usize, u32)>,
}

impl CallStack {
    pub fn depth(&self) -> usize {
        self.entries.len()
    }

    /// The number of calls on the stack that go from one class to another.
    pub fn cross_class_depth(&self) -> u32 {
        self.entries.last().map_or(0, |entry| entry.cross_class_depth)
    }

    pub fn top(&self) -> Option<&Activation> {
        self.entries.last().map(|entry| &entry.activation)
    }

    pub fn top_mut(&mut self) -> &mut Activation {
        &mut self.entries.last_mut().expect("a call is in progress").activation
    }

    pub fn push(&mut self, activation: Activation) {
        let is_crossing = self.top().is_some_and(|caller| caller.method.class != activation.method.class);
        let cross_class_depth = self.cross_class_depth() + u32::from(is_crossing);
        let latest = self.latest.entry((activation.method, activation.body)).or_insert((0, 0));
        let previous = (latest.1 > 0).then_some(*latest);
        *latest = (self.entries.len(), latest.1 + 1);
        self.entries.push(StackEntry { activation, previous, cross_class_depth });
    }

    pub fn pop(&mut self) {
        let StackEntry { activation, previous, .. } = self.entries.pop().expect("a call is in progress");
        self.latest.insert((activation.method, activation.body), previous.unwrap_or_default());
    }

    pub fn count_activations(&self, method: MethodId, body: u32) -> u32 {
        self.latest.get(&(method, body)).map_or(0, |latest| latest.1)
    }

    /// The activations of a body, the innermost first.
    pub fn list_activations(&self, method: MethodId, body: u32) -> impl Iterator<Item = &Activation> {
        let latest =
            self.latest.get(&(method, body)).filter(|latest| latest.1 > 0).map(|latest| &self.entries[latest.0]);
        std::iter::successors(latest, |entry| Some(&self.entries[entry.previous?.0])).map(|entry| &entry.activation)
    }
}
