//! The registers of one call, and the paths through its body that wait to be executed.

use super::paths::{Conditions, PathState};
use crate::domain::{ObjectId, PathFlags, ValueId};
use crate::interpreter::{Context, Interpreter};
use clinit_ir::{BlockId, Body, FieldId, MethodId, Register};
use smallvec::SmallVec;

/// Where a path continues. Paths are executed in ascending order, so all that can meet have done so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    block: u32,
    /// For the end of an iteration, which comes after the loop's last block: the header, inner loops first.
    latch_of: Option<std::cmp::Reverse<u32>>,
}

pub enum Destination {
    Block(BlockId),
    Latch(BlockId),
    Return,
}

pub struct Frame<'a> {
    pub method: MethodId,
    pub body: &'a Body,
    pub body_index: u32,
    /// The function object, for the body of a lambda.
    pub function: Option<ObjectId>,
    pub registers: SmallVec<ValueId, 24>,
    /// The context at the start of the call.
    pub entry: Context,
    /// The index of the first exception that was thrown during the call.
    pub first_thrown: usize,
    pub conditions: Conditions,
    pub branch_count: u32,
    pub default_test: Option<DefaultTest>,
    /// The active loops, the innermost last.
    pub loops: Vec<LoopState>,
    /// The handlers that have been entered with an unknown exception.
    pub entered_handlers: SmallVec<BlockId, 2>,
    /// In descending order of position.
    waiting: Vec<(Position, SmallVec<PathState, 2>)>,
    waiting_normal_count: usize,
}

/// The latest comparison of a static field with its default value.
#[derive(Clone, Copy)]
pub struct DefaultTest {
    pub result: Register,
    pub field: FieldId,
    pub holds_for_default: bool,
}

pub struct LoopState {
    pub header: BlockId,
    pub last_block: BlockId,
    /// The state at the start of the current iteration, if it is the first or the loop is being widened.
    pub previous: Option<PathState>,
    /// For each live register, whether it was unassigned before the loop and so carries nothing between iterations.
    pub is_local: SmallVec<bool, 16>,
    pub iteration_count: u32,
    pub widening_count: u32,
    pub first_step: u64,
    pub first_object: u32,
    pub has_decided_exit: bool,
    pub has_undecided_exit: bool,
    /// The target of the latest exit that was decided not to be taken.
    pub untaken_exit: Option<BlockId>,
    /// The positions outside the loop at which paths from it wait.
    pub exits: SmallVec<Position, 2>,
}

impl Position {
    pub const RETURN: Self = Self { block: u32::MAX, latch_of: None };

    pub fn from_block(block: BlockId) -> Self {
        Self { block: block.0, latch_of: None }
    }

    /// The position of the jump from the block `source` to `target`.
    pub fn from_jump(body: &Body, source: BlockId, target: BlockId) -> Self {
        match &body.blocks[target.0 as usize].loop_info {
            Some(info) if target <= source => {
                Self { block: info.last_block.0.max(source.0), latch_of: Some(std::cmp::Reverse(target.0)) }
            }
            _ => Self::from_block(target),
        }
    }

    pub fn get_destination(self) -> Destination {
        match self.latch_of {
            _ if self == Self::RETURN => Destination::Return,
            Some(header) => Destination::Latch(BlockId(header.0)),
            None => Destination::Block(BlockId(self.block)),
        }
    }
}

impl LoopState {
    pub fn is_left_by(&self, position: Position) -> bool {
        position > Position { block: self.last_block.0, latch_of: Some(std::cmp::Reverse(self.header.0)) }
    }
}

impl<'a> Frame<'a> {
    pub fn new(cx: &Interpreter, method: MethodId, body: &'a Body, body_index: u32, arguments: &[ValueId]) -> Self {
        let mut registers: SmallVec<ValueId, 24> = smallvec::from_elem(ValueId::BOTTOM, body.register_count as usize);
        for (index, register) in registers.iter_mut().take(body.parameter_count as usize).enumerate() {
            *register = arguments.get(index).copied().unwrap_or(ValueId::TOP);
        }
        Self {
            method,
            body,
            body_index,
            function: None,
            registers,
            entry: cx.context,
            first_thrown: cx.exceptions.thrown.len(),
            conditions: Conditions::new(),
            branch_count: 0,
            default_test: None,
            loops: Vec::new(),
            entered_handlers: SmallVec::new(),
            waiting: Vec::new(),
            waiting_normal_count: 0,
        }
    }

    #[inline]
    pub fn get(&self, register: Register) -> ValueId {
        match self.registers[register.0 as usize] {
            ValueId::BOTTOM => ValueId::TOP,
            value => value,
        }
    }

    pub fn capture_state(&self, cx: &mut Interpreter) -> PathState {
        cx.budget.spend(1 + self.body.live_in_registers.len() / 8);
        PathState {
            heap: cx.heap.take_snapshot(),
            values: self.body.live_in_registers.iter().map(|register| self.registers[register.0 as usize]).collect(),
            abnormal: cx.context.get_abnormal_flags(),
            conditions: self.conditions.clone(),
        }
    }

    pub fn load_registers(&mut self, values: &[ValueId]) {
        for (register, &value) in self.body.live_in_registers.iter().zip(values) {
            self.registers[register.0 as usize] = value;
        }
    }

    /// Whether a path with these flags is as normal as the call itself.
    pub fn is_normal(&self, abnormal: PathFlags) -> bool {
        self.entry.point.path_flags.contains(abnormal)
    }

    pub fn has_waiting_normal_path(&self) -> bool {
        self.waiting_normal_count > 0
    }

    /// Whether a path can go on at `position` without meeting or overtaking another.
    #[inline]
    pub fn is_next(&self, position: Position) -> bool {
        self.waiting.last().is_none_or(|(first, _)| position < *first)
    }

    pub fn suspend(&mut self, position: Position, state: PathState) {
        self.waiting_normal_count += usize::from(self.is_normal(state.abnormal));
        for active in self.loops.iter_mut().filter(|it| it.is_left_by(position) && !it.exits.contains(&position)) {
            active.exits.push(position);
        }
        match self.waiting.binary_search_by(|(other, _)| position.cmp(other)) {
            Ok(index) => self.waiting[index].1.push(state),
            Err(index) => self.waiting.insert(index, (position, [state].into())),
        }
    }

    pub fn list_waiting(&self, position: Position) -> &[PathState] {
        self.waiting.binary_search_by(|(other, _)| position.cmp(other)).map_or(&[], |index| &self.waiting[index].1)
    }

    /// Removes the paths that wait at the first position.
    pub fn take_next(&mut self) -> Option<(Position, SmallVec<PathState, 2>)> {
        let (position, states) = self.waiting.pop()?;
        self.waiting_normal_count -= states.iter().filter(|state| self.is_normal(state.abnormal)).count();
        Some((position, states))
    }

    /// Adopts those of `conditions` that can still tell the current path from a waiting one.
    pub fn set_conditions(&mut self, mut conditions: Conditions) {
        let list_waiting = || self.waiting.iter().flat_map(|(_, states)| states).flat_map(|state| &state.conditions);
        conditions.retain(|condition| list_waiting().any(|other| other.branch == condition.branch));
        self.conditions = conditions;
    }
}
