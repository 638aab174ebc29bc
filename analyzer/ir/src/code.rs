//! Method bodies, as control-flow graphs of register instructions.

use crate::constant::Constant;
use crate::declarations::{FieldId, MethodId};
use crate::names::{ClassId, Name};
use crate::operator::Operator;
use crate::span::Span;
use crate::stack::ensure_stack;
use crate::types::{Primitive, Type};
use std::ops::Range;

/// A local variable or temporary. One register holds a value of any width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    Method(MethodId),
    /// An unresolved method. `owner` is the binary name of the class that the call names, if known.
    Missing {
        owner: Option<Name>,
        name: Name,
    },
}

impl Callee {
    pub fn name(self) -> Name {
        match self {
            Self::Method(method) => method.name,
            Self::Missing { name, .. } => name,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    Static,
    /// A constructor or `super` call: the receiver comes first, and there is no dispatch.
    Special,
    Virtual,
}

/// Each variant's comment lists its operands.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Constant(Constant),
    /// An unknown value.
    Unknown,
    /// The value of an unresolved static field.
    Unresolved,
    /// `value`
    Copy,
    /// In a lambda's body, the operand of its [`Op::Lambda`] at this index.
    Captured(u32),
    /// The operands of the operator.
    Compute(Operator),
    /// `value`
    InstanceOf(Type),
    /// `value`, which is also the result.
    Cast(Type),
    /// `value`
    Box(Primitive),
    /// `selector, first_index`. Gives the index of the first label from `first_index` on that matches, the number of
    /// labels if none does, or -1 for `null`. A class matches its instances, and a string also the enum constant of that name.
    MatchLabel(Box<[Constant]>),
    /// Initializes the class and allocates an object of it; a call of `<init>` follows.
    New(ClassId),
    /// The lengths of the dimensions that are allocated. The type is that of the array.
    NewArray(Type),
    /// `array`
    CloneArray,
    /// `array`
    ArrayLength,
    /// `array, index`
    GetElement,
    /// `array, index, value`
    PutElement,
    GetStatic(FieldId),
    /// `value`
    PutStatic(FieldId),
    /// `object`
    GetField(FieldId),
    /// `object, value`
    PutField(FieldId),
    /// The receiver unless static, then the arguments. Variable arguments are in an array already.
    Call(CallKind, Callee),
    /// The captured values. `body` is an index into [`MethodCode::bodies`].
    Lambda {
        interface: Option<ClassId>,
        body: u32,
    },
    /// Initializes a class without using a member, as the static method behind a source lambda does.
    Initialize(ClassId),
    /// Reads javac's switch table, for a switch on this enum.
    SwitchTable(ClassId),
    /// `object`
    MonitorEnter,
    /// `object`
    MonitorExit,
    /// An `invokedynamic` or dynamic constant with a bootstrap method that javac does not emit: its arguments.
    InvokeDynamic(Callee),
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub result: Option<Register>,
    pub(crate) operands: Range<u32>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Terminator {
    Goto(BlockId),
    /// Jumps to `true_target` if `condition` is not 0.
    Branch {
        condition: Register,
        true_target: BlockId,
        false_target: BlockId,
    },
    Switch {
        value: Register,
        cases: Box<[(Constant, BlockId)]>,
        default: BlockId,
    },
    Return(Option<Register>),
    /// Without a register the exception is unknown.
    Throw(Option<Register>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Handler {
    /// `None` catches every exception, as for a `finally` block.
    pub catch_type: Option<Type>,
    pub target: BlockId,
    /// Receives the exception.
    pub exception: Register,
    /// A copy of the target's flag.
    pub always_throws: bool,
}

#[derive(Clone, Debug)]
pub struct BasicBlock {
    pub(crate) instructions: Range<u32>,
    pub terminator: Terminator,
    /// The handlers that cover the block, in the order in which they are tried.
    pub handlers: Box<[Handler]>,
    /// Every path from the block ends in a `throw`.
    pub always_throws: bool,
    /// Set on a loop header.
    pub loop_info: Option<Box<Loop>>,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// The live-in registers that the loop assigns.
    pub assigned_registers: Box<[Register]>,
    pub last_block: BlockId,
}

/// Blocks are in reverse postorder from the entry, so a jump to the same or an earlier block is a back edge.
#[derive(Clone, Debug)]
pub struct Body {
    pub blocks: Box<[BasicBlock]>,
    pub instructions: Box<[Instruction]>,
    pub(crate) operands: Box<[Register]>,
    /// The parameters occupy the first registers, the receiver first. A lambda has no receiver.
    pub parameter_count: u32,
    pub register_count: u32,
    /// The registers that are live on entry to some block, sorted.
    pub live_in_registers: Box<[Register]>,
}

impl BasicBlock {
    /// The successors of the terminator, then the handlers.
    pub fn list_successors(&self) -> smallvec::SmallVec<BlockId, 4> {
        let mut successors = self.terminator.successors();
        successors.extend(self.handlers.iter().map(|handler| handler.target));
        successors
    }
}

impl Body {
    #[inline]
    pub fn block(&self, id: BlockId) -> &BasicBlock {
        &self.blocks[id.0 as usize]
    }

    #[inline]
    pub fn block_instructions(&self, block: &BasicBlock) -> &[Instruction] {
        &self.instructions[block.instructions.start as usize..block.instructions.end as usize]
    }

    /// Whether `register` is live before `remaining`, a suffix of the instructions of `block`.
    pub fn is_live(&self, register: Register, remaining: &[Instruction], block: &BasicBlock) -> bool {
        for (index, instruction) in remaining.iter().enumerate() {
            let is_dead_copy = || matches!((&instruction.op, instruction.result), (Op::Copy, Some(copy)) if !ensure_stack(|| self.is_live(copy, &remaining[index + 1..], block)));
            if self.operands(instruction).contains(&register) && !is_dead_copy() {
                return true;
            }
            if instruction.result == Some(register) {
                return false;
            }
        }
        block.terminator.operand() == Some(register) || self.live_in_registers.binary_search(&register).is_ok()
    }

    #[inline]
    pub fn operands(&self, instruction: &Instruction) -> &[Register] {
        &self.operands[instruction.operands.start as usize..instruction.operands.end as usize]
    }
}

/// A method's own body, followed by one for each lambda and method reference in it.
#[derive(Clone, Debug)]
pub struct MethodCode {
    pub bodies: Box<[Body]>,
}

impl MethodCode {
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.bodies.iter().flat_map(|body| body.instructions.iter())
    }
}

impl Terminator {
    pub fn successors(&self) -> smallvec::SmallVec<BlockId, 4> {
        match self {
            Self::Goto(target) => [*target].into(),
            Self::Branch { true_target, false_target, .. } => [*true_target, *false_target].into(),
            Self::Switch { cases, default, .. } => cases.iter().map(|case| case.1).chain([*default]).collect(),
            Self::Return(_) | Self::Throw(_) => smallvec::SmallVec::new(),
        }
    }

    pub fn operand(&self) -> Option<Register> {
        match self {
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(*value),
            Self::Return(value) | Self::Throw(value) => *value,
            _ => None,
        }
    }

    pub(crate) fn remap_successors(&mut self, remap: impl Fn(BlockId) -> BlockId) {
        let update = |target: &mut BlockId| *target = remap(*target);
        match self {
            Self::Goto(target) => update(target),
            Self::Branch { true_target, false_target, .. } => [true_target, false_target].into_iter().for_each(update),
            Self::Switch { cases, default, .. } => {
                cases.iter_mut().map(|case| &mut case.1).chain([default]).for_each(update);
            }
            Self::Return(_) | Self::Throw(_) => {}
        }
    }
}

/// A method's code, and the by-products of lowering it.
pub struct LoweredMethod {
    pub code: MethodCode,
    /// The variables that each local class of the method captures.
    pub captures: Vec<(ClassId, Vec<(Name, Type)>)>,
    /// The member names that lowering looked up. An edit to another file invalidates the code only if it changes one.
    pub name_dependencies: Box<[Name]>,
}

impl From<MethodCode> for LoweredMethod {
    fn from(code: MethodCode) -> Self {
        Self { code, captures: Vec::new(), name_dependencies: Box::default() }
    }
}
