//! Decides what the default value of an uninitialized read does, by a taint analysis of the code that receives it.

use crate::assignment::find_assigned_value_op;
use crate::graph::InitializationGraph;
use crate::logging::is_logging_call;
use crate::simulation::UninitializedRead;
use crate::traversal::Worklist;
use clinit_database::Program;
use clinit_interpreter::{ProgramPoint, Summary};
use clinit_ir::{
    AccessFlags, BlockId, Body, CallKind, Callee, FieldId, Instruction, MethodId, Op, Operator, Register, Terminator,
    Type, name,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The depth of callees into which the value is followed. Below that it escapes.
const MAX_CALL_DEPTH: u32 = 4;
/// The number of instructions that are visited for one read. After that the value escapes.
const MAX_STEP_COUNT: u32 = 20_000;
const MUTATOR_PREFIXES: [&str; 3] = ["add", "put", "register"];

/// In ascending order of severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReadEffect {
    /// The value is dropped, or only logged.
    Discarded,
    /// A constructor of the field's class stores it in the new object, and does nothing else with it.
    StoredInNewInstance,
    /// It decides a branch, or reaches code that is not followed.
    Escapes,
    /// A field or array stores it, a value derived from it, or the outcome of a test of it.
    Retained,
    /// It is `null`, and is dereferenced.
    Exception,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Taint {
    Derived,
    /// The default value itself.
    Alias,
}

type Taints = FxHashMap<Register, Taint>;

struct EffectAnalysis<'p> {
    program: &'p Program,
    field: FieldId,
    /// The code tests the field for its default value, so that only the outcome of the test can do harm.
    is_tested: bool,
    effect: ReadEffect,
    /// The code replaces the default by assigning the field, or by computing its value again.
    is_compensated: bool,
    remaining_step_count: u32,
}

pub fn find_read_effect(graph: &InitializationGraph, read: &UninitializedRead) -> ReadEffect {
    let (node, point) = read.read;
    find_effect_at(graph.program(), &graph.node(node).summary, point, read.field, read.is_tested)
}

/// The effect of the read of `field` at `point` in `summary`.
pub fn find_effect_at(
    program: &Program,
    summary: &Summary,
    point: ProgramPoint,
    field: FieldId,
    is_tested: bool,
) -> ReadEffect {
    let mut analysis = EffectAnalysis {
        program,
        field,
        is_tested,
        effect: ReadEffect::Discarded,
        is_compensated: false,
        remaining_step_count: MAX_STEP_COUNT,
    };
    let callers = summary.get_call_stack(point).into_iter().rev().map(|call| (call.point, Some(call)));
    let mut returned = Some(Taint::Alias);
    for (point, call) in std::iter::once((point, None)).chain(callers) {
        let Some(taint) = returned else { break };
        let is_source = |instruction: &Instruction| {
            instruction.span == point.location.span
                && match call {
                    None => instruction.op == Op::GetStatic(field),
                    // A result that a library receives, as that of `hashCode`, has no source here and so escapes.
                    Some(call) => {
                        matches!(instruction.op, Op::Call(_, callee) if call.is_lambda || callee.name() == call.method.name)
                    }
                }
        };
        returned = analysis.trace_from_sources(summary.find_method_at(point, program), &is_source, taint);
    }
    if returned.is_some() {
        analysis.record(ReadEffect::Escapes);
    }
    if analysis.is_compensated { ReadEffect::Discarded } else { analysis.effect }
}

impl EffectAnalysis<'_> {
    /// Taints the results of the instructions of `method` that `is_source` accepts. Returns the taint of its result.
    fn trace_from_sources(
        &mut self,
        method: Option<MethodId>,
        is_source: &dyn Fn(&Instruction) -> bool,
        taint: Taint,
    ) -> Option<Taint> {
        let bodies = method.and_then(|method| self.program.bodies().code(method)).map_or(&[][..], |it| &it.bodies);
        let (mut returned, mut has_source) = (None, false);
        for body in bodies {
            for (block, index) in body.blocks.iter().zip(0..) {
                let instructions = body.block_instructions(block).iter().enumerate();
                for (offset, source) in instructions.filter(|(_, instruction)| is_source(instruction)) {
                    has_source = true;
                    let taints = source.result.map(|result| (result, taint)).into_iter().collect();
                    returned = returned.max(self.trace_body(method?, body, (BlockId(index), offset + 1), taints, 0));
                }
            }
        }
        if !has_source {
            self.record(ReadEffect::Escapes);
        }
        returned
    }

    /// Propagates `taints` from a block and an instruction index in it. Returns the taint of the result of `body`.
    fn trace_body(
        &mut self,
        method: MethodId,
        body: &Body,
        start: (BlockId, usize),
        taints: Taints,
        depth: u32,
    ) -> Option<Taint> {
        let (mut pending, mut returned) = (vec![(start.0, start.1, taints)], None);
        let mut entry_states: FxHashMap<BlockId, Taints> = FxHashMap::default();
        let mut controlled_blocks: FxHashSet<BlockId> = FxHashSet::default();
        while let Some((id, offset, mut taints)) = pending.pop() {
            let (block, is_controlled) = (&body.blocks[id.0 as usize], controlled_blocks.contains(&id));
            for instruction in &body.block_instructions(block)[offset..] {
                if !self.consume_step() {
                    return None;
                }
                let mut taint = self.trace_instruction(method, body, instruction, &taints, depth);
                if is_controlled {
                    self.visit_controlled_instruction(instruction);
                    taint = taint.max(Some(Taint::Derived));
                }
                match (instruction.result, taint) {
                    (Some(result), Some(taint)) => _ = taints.insert(result, taint),
                    (Some(result), None) => _ = taints.remove(&result),
                    // A constructor initializes its receiver from its arguments.
                    (None, Some(_)) if matches!(instruction.op, Op::Call(CallKind::Special, _)) => {
                        taints.extend(body.operands(instruction).first().map(|&object| (object, Taint::Derived)));
                    }
                    (None, _) => {}
                }
            }
            let operand = block.terminator.operand().and_then(|register| taints.get(&register).copied());
            let mut changed_blocks = Vec::new();
            match block.terminator {
                Terminator::Return(Some(_)) => returned = returned.max(operand),
                Terminator::Branch { .. } | Terminator::Switch { .. } if operand.is_some() => {
                    self.record(ReadEffect::Escapes);
                    changed_blocks.extend(list_controlled_blocks(body, id));
                    changed_blocks.retain(|&block| controlled_blocks.insert(block));
                }
                _ => {}
            }
            taints.retain(|register, _| body.live_in_registers.binary_search(register).is_ok());
            for successor in block.terminator.successors() {
                let state = entry_states.entry(successor).or_default();
                let added: Vec<_> = taints.iter().filter(|&(it, taint)| state.get(it) < Some(taint)).collect();
                changed_blocks.extend((!added.is_empty()).then_some(successor));
                state.extend(added);
            }
            let get_state = |block| entry_states.get(&block).cloned().unwrap_or_default();
            pending.extend(changed_blocks.into_iter().rev().map(|block| (block, 0, get_state(block))));
        }
        returned
    }

    /// Records the effect of `instruction`, and returns the taint of its result.
    fn trace_instruction(
        &mut self,
        method: MethodId,
        body: &Body,
        instruction: &Instruction,
        taints: &Taints,
        depth: u32,
    ) -> Option<Taint> {
        let operands = body.operands(instruction);
        let operand_taints: Vec<Option<Taint>> = operands.iter().map(|it| taints.get(it).copied()).collect();
        let strongest = operand_taints.iter().copied().max()??;
        if operand_taints[0] == Some(Taint::Alias)
            && !self.is_tested
            && self.dereferences_first_operand(&instruction.op)
        {
            self.record(ReadEffect::Exception);
        }
        match instruction.op {
            Op::Copy | Op::Cast(_) | Op::Box(_) => return Some(strongest),
            Op::Compute(Operator::Equal | Operator::NotEqual) if self.is_tested && strongest == Taint::Alias => {
                // No object is identical to one that does not exist yet, in either order.
                return operands.iter().any(|&operand| is_default_constant(body, operand)).then_some(Taint::Derived);
            }
            Op::PutField(_) if operand_taints[1].is_none() => {}
            Op::PutField(_)
                if method.class == self.field.class
                    && [name!("<init>"), name!("<fields>")].contains(&method.name)
                    && operand_taints[1] == Some(Taint::Alias)
                    && is_receiver(body, operands[0]) =>
            {
                self.record(ReadEffect::StoredInNewInstance);
            }
            Op::PutField(_) | Op::PutStatic(_) => self.record(ReadEffect::Retained),
            // The arguments of a logging call may be in an array.
            Op::PutElement if is_only_logged(self.program, body, operands[0]) => {}
            Op::PutElement => self.record(ReadEffect::Retained),
            Op::Lambda { .. } => self.record(ReadEffect::Escapes),
            Op::Call(kind, callee) => return self.trace_call(kind, callee, &operand_taints, depth),
            _ => {}
        }
        Some(Taint::Derived)
    }

    fn trace_call(&mut self, kind: CallKind, callee: Callee, taints: &[Option<Taint>], depth: u32) -> Option<Taint> {
        if is_logging_call(self.program, callee) || (self.is_tested && callee.name() == "equals") {
            return None;
        }
        if let Callee::Method(method) = callee
            && depth < MAX_CALL_DEPTH
            && (kind != CallKind::Virtual || is_final(self.program, method))
            && let Some(code) = self.program.bodies().code(method)
        {
            let parameters = (0..).map(Register).zip(taints).filter_map(|(it, taint)| Some((it, (*taint)?))).collect();
            return self.trace_body(method, &code.bodies[0], (BlockId(0), 0), parameters, depth + 1);
        }
        self.record(if is_mutator(callee) { ReadEffect::Retained } else { ReadEffect::Escapes });
        Some(Taint::Derived)
    }

    /// The outcome of a test of the value decides whether `instruction` runs.
    fn visit_controlled_instruction(&mut self, instruction: &Instruction) {
        match instruction.op {
            Op::PutStatic(field) if field == self.field => self.is_compensated |= self.is_tested,
            Op::PutStatic(_) | Op::PutField(_) => self.record(ReadEffect::Retained),
            Op::Call(_, callee) if is_mutator(callee) => self.record(ReadEffect::Retained),
            Op::Call(..) | Op::GetStatic(_) if self.is_tested => {
                self.is_compensated |= find_assigned_value_op(self.program, self.field) == Some(&instruction.op);
            }
            _ => {}
        }
    }

    fn dereferences_first_operand(&self, op: &Op) -> bool {
        let declaration = self.program.declarations().field(self.field);
        declaration.is_some_and(|field| !matches!(field.ty, Type::Primitive(_)))
            && match op {
                Op::Call(CallKind::Static, callee) => callee.name() == "requireNonNull",
                Op::Call(CallKind::Virtual, _) | Op::GetField(_) | Op::PutField(_) => true,
                Op::ArrayLength | Op::GetElement | Op::PutElement | Op::CloneArray | Op::MonitorEnter => true,
                _ => false,
            }
    }

    /// Whether the analysis goes on.
    fn consume_step(&mut self) -> bool {
        self.remaining_step_count = self.remaining_step_count.saturating_sub(1);
        if self.remaining_step_count == 0 {
            self.record(ReadEffect::Escapes);
        }
        self.remaining_step_count > 0 && self.effect != ReadEffect::Exception
    }

    fn record(&mut self, effect: ReadEffect) {
        self.effect = self.effect.max(effect);
    }
}

/// The blocks that some successors of `branch` reach and others do not, without back edges.
fn list_controlled_blocks(body: &Body, branch: BlockId) -> Vec<BlockId> {
    let list_forward_successors =
        |id: BlockId| body.blocks[id.0 as usize].terminator.successors().into_iter().filter(move |&next| next > id);
    let regions: Vec<Worklist<BlockId>> =
        list_forward_successors(branch).map(|start| Worklist::traverse([start], list_forward_successors)).collect();
    let blocks = regions.iter().flat_map(Worklist::visited);
    blocks.filter(|&block| !regions.iter().all(|region| region.contains(block))).collect()
}

fn find_definition(body: &Body, register: Register) -> Option<&Instruction> {
    body.instructions.iter().find(|instruction| instruction.result == Some(register))
}

fn is_default_constant(body: &Body, register: Register) -> bool {
    find_definition(body, register).is_some_and(|it| matches!(&it.op, Op::Constant(constant) if constant.is_default()))
}

fn is_receiver(body: &Body, register: Register) -> bool {
    register == Register(0)
        || find_definition(body, register).is_some_and(|it| it.op == Op::Copy && body.operands(it) == [Register(0)])
}

fn is_only_logged(program: &Program, body: &Body, array: Register) -> bool {
    let mut uses = body.instructions.iter().filter(|instruction| body.operands(instruction).contains(&array));
    find_definition(body, array).is_some_and(|definition| matches!(definition.op, Op::NewArray(_)))
        && uses.find(|instruction| instruction.op != Op::PutElement).is_some_and(
            |instruction| matches!(instruction.op, Op::Call(_, callee) if is_logging_call(program, callee)),
        )
}

fn is_mutator(callee: Callee) -> bool {
    MUTATOR_PREFIXES.iter().any(|prefix| callee.name().starts_with(prefix))
}

fn is_final(program: &Program, method: MethodId) -> bool {
    program.declarations().signature(method).flags.intersects(AccessFlags::PRIVATE | AccessFlags::FINAL)
        || program.declarations().header(method.class).flags.contains(AccessFlags::FINAL)
}
