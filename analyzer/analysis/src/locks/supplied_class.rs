//! Finds the methods that hold a static lock while they initialize, by reflection, a class that their caller supplies.
//!
//! That class is not known, so this is a data-flow analysis of the IR and not an evaluation. It follows the `Class`
//! through registers and statically bound calls, but not through fields.

use crate::trace::{TraceStep, TraceStepKind};
use crate::traversal::Worklist;
use crate::visibility::{Visibility, get_member_visibility};
use clinit_database::{LOCK_KEYWORDS, Program};
use clinit_ir::{
    AccessFlags, BlockId, CallKind, Callee, ClassId, CodeLocation, Constant, FieldId, Instruction, MethodId, Op,
    Register,
};
use rustc_hash::FxHashMap;

const MAX_CALL_DEPTH: u32 = 3;
/// The methods of `Class` whose result leads back to the class, or to one that is declared with it.
const DERIVING_METHODS: [&str; 15] = [
    "asSubclass",
    "getName",
    "getDeclaringClass",
    "getEnclosingClass",
    "getComponentType",
    "getField",
    "getFields",
    "getDeclaredField",
    "getDeclaredFields",
    "getConstructor",
    "getConstructors",
    "getDeclaredConstructor",
    "getDeclaredConstructors",
    "getMethod",
    "getDeclaredMethod",
];

/// The methods of a map or set that take a key.
const KEYED_METHODS: [&str; 7] = ["get", "getOrDefault", "contains", "containsKey", "add", "put", "putIfAbsent"];

/// A lock as code names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StaticLock {
    pub owner: ClassId,
    /// `None` for the monitor of `owner`.
    pub field: Option<FieldId>,
}

/// The reflective trigger of a supplied class.
pub struct SuppliedTrigger {
    /// The lock that the thread holds at the trigger, and where it has acquired it.
    pub held: Option<(StaticLock, CodeLocation)>,
    /// The class has been looked up in a collection that a static field holds.
    pub is_registry_key: bool,
    pub trace: Vec<TraceStep>,
}

#[derive(Clone, Copy, PartialEq)]
enum Value {
    /// The supplied class, its name or its members.
    Supplied,
    /// A class literal or the value of a static field.
    Lock(StaticLock),
    /// `null` or `false`.
    Default,
}

#[derive(Clone, Default)]
struct State {
    registers: FxHashMap<Register, Value>,
    /// The outermost static lock.
    held: Option<(StaticLock, CodeLocation)>,
    is_registry_key: bool,
}

/// The exported method that is `method` or calls it, and the trigger under a lock that it reaches.
pub fn find_locked_trigger(program: &Program, method: MethodId) -> Option<(MethodId, SuppliedTrigger)> {
    let find_from = |entry: MethodId| {
        let signature = program.declarations().signature(entry);
        let is_class = |class: ClassId| program.classes().name(class) == "java.lang.Class";
        let parameters = signature.parameters.iter().zip(u32::from(!signature.flags.contains(AccessFlags::STATIC))..);
        let supplied = parameters.filter(|(ty, _)| ty.class().is_some_and(is_class));
        let registers = supplied.map(|(_, index)| (Register(index), Value::Supplied)).collect();
        find_trigger(program, entry, State { registers, ..State::default() }, 0)
            .filter(|trigger| trigger.held.is_some())
    };
    let trigger = find_from(method)?;
    let is_exported = |method: MethodId| {
        get_member_visibility(program, method.class, program.declarations().signature(method).flags)
            == Visibility::Exported
    };
    if is_exported(method) {
        return Some((method, trigger));
    }
    let callers: Worklist<MethodId> = Worklist::traverse([method], |callee| {
        let mentioning = program.members().find_methods_mentioning(method.class, callee.name).into_iter();
        mentioning.filter(move |&caller| program.bodies().list_callees(caller).any(|it| it == Callee::Method(callee)))
    });
    callers.visited().filter(|&caller| is_exported(caller)).find_map(|caller| Some((caller, find_from(caller)?)))
}

/// The first trigger under a lock, or else the first one. A path ends at a trigger, which initializes the class.
fn find_trigger(program: &Program, method: MethodId, mut entry: State, depth: u32) -> Option<SuppliedTrigger> {
    let body = &program.bodies().code(method).filter(|_| !entry.registers.is_empty())?.bodies[0];
    let signature = program.declarations().signature(method);
    if signature.flags.contains(AccessFlags::SYNCHRONIZED | AccessFlags::STATIC) {
        let location = CodeLocation { class: method.class, span: signature.span };
        entry.held.get_or_insert((StaticLock { owner: method.class, field: None }, location));
    }
    let (mut states, mut unlocked) = (FxHashMap::from_iter([(BlockId(0), entry)]), None);
    // The blocks are in reverse postorder, so one pass covers every path without a back edge.
    'blocks: for (block, id) in body.blocks.iter().zip((0..).map(BlockId)) {
        let Some(mut state) = states.remove(&id).filter(|_| !block.always_throws) else { continue };
        for instruction in body.block_instructions(block) {
            let operands = body.operands(instruction).iter().map(|register| state.registers.get(register).copied());
            let (operands, location) =
                (Vec::from_iter(operands), CodeLocation { class: method.class, span: instruction.span });
            match find_call_trigger(program, instruction, &operands, &state, location, depth) {
                Some(trigger) if trigger.held.is_some() => return Some(trigger),
                Some(trigger) => {
                    unlocked.get_or_insert(trigger);
                    continue 'blocks;
                }
                None => state.apply(program, instruction, &operands, location),
            }
        }
        for successor in block.terminator.successors().into_iter().filter(|&successor| successor > id) {
            states.entry(successor).and_modify(|other| other.join(&state)).or_insert_with(|| state.clone());
        }
    }
    unlocked
}

fn find_call_trigger(
    program: &Program,
    instruction: &Instruction,
    operands: &[Option<Value>],
    &State { held, is_registry_key, .. }: &State,
    location: CodeLocation,
    depth: u32,
) -> Option<SuppliedTrigger> {
    let Op::Call(kind, Callee::Method(callee)) = instruction.op else { return None };
    operands.contains(&Some(Value::Supplied)).then_some(())?;
    let step = TraceStep { location, kind: TraceStepKind::Call(callee) };
    if is_reflective_trigger(program, callee, operands) {
        return Some(SuppliedTrigger { held, is_registry_key, trace: vec![step] });
    }
    let flags = program.declarations().signature(callee).flags;
    let is_bound = kind != CallKind::Virtual || flags.intersects(AccessFlags::PRIVATE | AccessFlags::FINAL);
    (is_bound && depth < MAX_CALL_DEPTH && !program.classes().is_platform(callee.class)).then_some(())?;
    let registers = (0..).map(Register).zip(operands).filter_map(|(register, value)| Some((register, (*value)?)));
    let mut trigger =
        find_trigger(program, callee, State { registers: registers.collect(), held, is_registry_key }, depth + 1)?;
    // The registry of another class says nothing about who needs this lock.
    if held.is_some_and(|(_, acquisition)| acquisition.class != callee.class) {
        trigger.is_registry_key = is_registry_key;
    }
    trigger.trace.insert(0, step);
    Some(trigger)
}

fn is_reflective_trigger(program: &Program, callee: MethodId, operands: &[Option<Value>]) -> bool {
    use Value::{Default, Supplied};
    match (program.classes().name(callee.class).as_str(), callee.name.as_str(), operands) {
        ("java.lang.Class" | "java.lang.reflect.Constructor", "newInstance", [Some(Supplied), ..]) => true,
        ("java.lang.Class", "forName", [Some(Supplied), rest @ ..]) => rest.first() != Some(&Some(Default)),
        ("java.lang.reflect.Field" | "java.lang.reflect.Method", name, [Some(Supplied), Some(Default), ..]) => {
            name != "setAccessible" && ["get", "set", "invoke"].iter().any(|prefix| name.starts_with(prefix))
        }
        (_, "ensureInitialized" | "ensureClassInitialized", [_, Some(Supplied)]) => true,
        _ => false,
    }
}

impl State {
    fn apply(
        &mut self,
        program: &Program,
        instruction: &Instruction,
        operands: &[Option<Value>],
        location: CodeLocation,
    ) {
        let first = operands.first().copied().flatten();
        let callee_name = if let Op::Call(_, callee) = instruction.op { callee.name().as_str() } else { "" };
        if let Some(Value::Lock(lock)) = first {
            self.is_registry_key |=
                KEYED_METHODS.contains(&callee_name) && operands.get(1) == Some(&Some(Value::Supplied));
            if instruction.op == Op::MonitorEnter || LOCK_KEYWORDS.contains(&callee_name) {
                self.held.get_or_insert((lock, location));
            } else if instruction.op == Op::MonitorExit || callee_name == "unlock" {
                self.held.take_if(|(held, _)| *held == lock);
            }
        }
        let value = match instruction.op {
            Op::Copy | Op::Cast(_) => first,
            Op::Constant(Constant::Null | Constant::Int(0)) => Some(Value::Default),
            Op::Constant(Constant::Class(_, Some(owner))) => Some(Value::Lock(StaticLock { owner, field: None })),
            Op::GetStatic(field) => Some(Value::Lock(StaticLock { owner: field.class, field: Some(field) })),
            Op::GetElement => first.filter(|&value| value == Value::Supplied),
            Op::Call(..) if callee_name == "writeLock" => first,
            Op::Call(_, Callee::Method(callee)) if first == Some(Value::Supplied) => {
                let is_of_class = program.classes().name(callee.class) == "java.lang.Class";
                first.filter(|_| is_of_class && DERIVING_METHODS.contains(&callee_name))
            }
            _ => None,
        };
        match (instruction.result, value) {
            (Some(result), Some(value)) => _ = self.registers.insert(result, value),
            (Some(result), None) => _ = self.registers.remove(&result),
            (None, _) => {}
        }
    }

    /// A register is supplied if it is on either path. Any other value, and the lock, must be on both.
    fn join(&mut self, other: &Self) {
        self.registers
            .retain(|register, value| *value == Value::Supplied || other.registers.get(register) == Some(value));
        self.registers.extend(other.registers.iter().filter(|(_, value)| **value == Value::Supplied));
        self.is_registry_key |= other.is_registry_key;
        self.held.take_if(|held| other.held != Some(*held));
    }
}
