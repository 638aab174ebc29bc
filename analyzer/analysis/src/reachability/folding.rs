//! Removes the branches that the builder folds: tests of whether the code runs in an image, and of the boolean constants
//! of build-time classes.

use super::{ImageModel, Phase};
use clinit_database::Program;
use clinit_ir::{
    AccessFlags, Body, CallKind, Callee, ClassId, Constant, FieldId, MethodId, Op, Primitive, Register, Span,
    Terminator, Type,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

const IMAGE_CODE_PROPERTY: &str = "org.graalvm.nativeimage.imagecode";
const IMAGE_INFO_CLASS: &str = "org.graalvm.nativeimage.ImageInfo";

/// How many accessors and fields may lie between a test and its constant.
const MAX_DEPTH: u8 = 4;

pub struct Operation {
    pub op: Op,
    pub span: Span,
    /// It is in a lambda that may run after the enclosing method has returned.
    pub is_deferred: bool,
}

/// The registers whose values are constant.
type State = FxHashMap<Register, Constant>;

/// The constants that one method produces.
#[derive(Default)]
struct MethodConstants {
    returned: Option<Constant>,
    stored: FxHashMap<FieldId, Option<Constant>>,
}

pub struct BranchFolder<'a> {
    program: &'a Program,
    model: &'a dyn ImageModel,
    cache: Mutex<FxHashMap<(MethodId, Context), Arc<MethodConstants>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    phase: Phase,
    remaining_depth: u8,
}

impl<'a> BranchFolder<'a> {
    pub fn new(program: &'a Program, model: &'a dyn ImageModel) -> Self {
        Self { program, model, cache: Mutex::default() }
    }

    /// The operations of `method` and its lambdas that can run in `phase`.
    pub fn list_live_operations(&self, method: MethodId, phase: Phase) -> Vec<Operation> {
        let context = Context { phase, remaining_depth: MAX_DEPTH };
        let references = self.program.bodies().list_references(method);
        let has_constant_input = self.has_constant_input(&references, context);
        // Lowering a compiled method costs several times as much as listing its references.
        if !has_constant_input && self.program.loader().class_file(method.class).is_some() {
            let mut is_in_lambda = false;
            let to_operation = |(op, span): (Op, Span)| {
                let is_deferred = is_in_lambda;
                match op {
                    Op::Lambda { interface, .. } => is_in_lambda = self.may_be_deferred(interface),
                    Op::Call(..) => is_in_lambda = false,
                    _ => {}
                }
                Operation { op, span, is_deferred }
            };
            return references.into_iter().map(to_operation).collect();
        }
        let Some(code) = self.program.bodies().code(method) else { return Vec::new() };
        let (mut operations, mut pending) = (Vec::new(), vec![(0, false)]);
        while let Some((index, is_deferred)) = pending.pop() {
            let body = &code.bodies[index];
            // A deferred lambda may run in either phase.
            let states = (has_constant_input && !(is_deferred && phase == Phase::Builder))
                .then(|| self.propagate(body, context));
            let is_live = |(index, _): &(usize, _)| states.as_ref().is_none_or(|states| states[*index].is_some());
            for instruction in
                body.blocks.iter().enumerate().filter(is_live).flat_map(|(_, block)| body.block_instructions(block))
            {
                if let Op::Lambda { interface, body } = instruction.op {
                    pending.push((body as usize, is_deferred || self.may_be_deferred(interface)));
                }
                operations.push(Operation { op: instruction.op.clone(), span: instruction.span, is_deferred });
            }
        }
        operations.sort_by_key(|operation| operation.span.start);
        operations
    }

    fn may_be_deferred(&self, interface: Option<ClassId>) -> bool {
        interface
            .is_none_or(|interface| !self.program.classes().name(interface).starts_with("java.security.Privileged"))
    }

    fn has_constant_input(&self, references: &[(Op, Span)], context: Context) -> bool {
        references.iter().any(|(op, _)| match op {
            Op::Constant(constant) => constant.as_name() == Some(IMAGE_CODE_PROPERTY),
            Op::GetStatic(_) | Op::Call(CallKind::Static, _) => self.evaluate(op, &[], context).is_some(),
            _ => false,
        })
    }

    /// Conditional constant propagation. Gives the entry state of each block, or `None` for one that is unreachable.
    fn propagate(&self, body: &Body, context: Context) -> Vec<Option<State>> {
        let mut states: Vec<Option<State>> = vec![None; body.blocks.len()];
        states[0] = Some(State::default());
        let mut worklist = BTreeSet::from([0]);
        while let Some(index) = worklist.pop_first() {
            let mut state = states[index].clone().unwrap_or_default();
            self.run_block(body, index, &mut state, context, |_, _| {});
            state.retain(|register, _| {
                body.live_in_registers.binary_search(register).is_ok()
                    || body.blocks[index].terminator.operand() == Some(*register)
            });
            let successors = match &body.blocks[index].terminator {
                Terminator::Branch { condition, true_target, false_target }
                    if let Some(value) = state.get(condition) =>
                {
                    [if value.is_default() { *false_target } else { *true_target }].into()
                }
                terminator => terminator.successors(),
            };
            // A handler may see the values of any point in the block.
            let unknown = State::default();
            let handlers = body.blocks[index].handlers.iter().map(|handler| (handler.target, &unknown));
            for (successor, state) in successors.into_iter().map(|block| (block, &state)).chain(handlers) {
                let successor = successor.0 as usize;
                let previous_length = states[successor].as_ref().map(State::len);
                let joined = states[successor].get_or_insert_with(|| state.clone());
                joined.retain(|register, value| state.get(register) == Some(value));
                if previous_length != Some(joined.len()) {
                    worklist.insert(successor);
                }
            }
        }
        states
    }

    fn run_block(
        &self,
        body: &Body,
        index: usize,
        state: &mut State,
        context: Context,
        mut on_store: impl FnMut(FieldId, Option<&Constant>),
    ) {
        for instruction in body.block_instructions(&body.blocks[index]) {
            let operands: Vec<Option<&Constant>> = body.operands(instruction).iter().map(|it| state.get(it)).collect();
            if let (Op::PutStatic(field), [value]) = (&instruction.op, &operands[..]) {
                on_store(*field, *value);
            }
            if let Some(result) = instruction.result {
                match self.evaluate(&instruction.op, &operands, context) {
                    Some(value) => state.insert(result, value),
                    None => state.remove(&result),
                };
            }
        }
    }

    fn evaluate(&self, op: &Op, operands: &[Option<&Constant>], context: Context) -> Option<Constant> {
        match op {
            Op::Constant(constant) => Some(constant.clone()),
            Op::Copy => operands.first().copied()?.cloned(),
            Op::Compute(operator) => operator.fold(&operands.iter().copied().collect::<Option<Vec<_>>>()?),
            Op::GetStatic(field) => self.evaluate_field(*field, context),
            Op::Call(kind, callee) => self.evaluate_call(*kind, *callee, operands, context),
            _ => None,
        }
    }

    fn evaluate_field(&self, field: FieldId, context: Context) -> Option<Constant> {
        let declarations = self.program.declarations();
        let declaration = declarations.field(field).filter(|_| !self.program.classes().is_platform(field.class))?;
        let flags = declaration.flags & (AccessFlags::FINAL | AccessFlags::SYNTHETIC);
        if flags != AccessFlags::FINAL || declaration.ty != Type::Primitive(Primitive::Boolean) {
            return None;
        }
        let is_build_time = self.model.is_initialized_at_build_time(field.class);
        let phase = if is_build_time { Phase::Builder } else { context.phase };
        is_build_time.then(|| self.model.find_build_time_constant(field)).flatten().or_else(|| {
            let constants =
                self.evaluate_method(declarations.static_initializer(field.class)?, Context { phase, ..context })?;
            constants.stored.get(&field)?.clone()
        })
    }

    fn evaluate_call(
        &self,
        kind: CallKind,
        callee: Callee,
        operands: &[Option<&Constant>],
        context: Context,
    ) -> Option<Constant> {
        let owner = match callee {
            Callee::Method(method) => self.program.classes().name(method.class),
            Callee::Missing { owner, .. } => owner?,
        };
        let is_image = context.phase == Phase::Image;
        match (owner.as_str(), callee.name().as_str(), operands) {
            (IMAGE_INFO_CLASS, "inImageCode", _) => Some(Constant::boolean(true)),
            (IMAGE_INFO_CLASS, "inImageRuntimeCode", _) => Some(Constant::boolean(is_image)),
            (IMAGE_INFO_CLASS, "inImageBuildtimeCode", _) => Some(Constant::boolean(!is_image)),
            ("java.lang.String", "equals", [Some(left), Some(right)]) => Some(Constant::boolean(left == right)),
            ("java.util.Objects", "nonNull", [Some(value)]) => Some(Constant::boolean(**value != Constant::Null)),
            // Libraries read the property through helpers of their own too.
            (_, "getProperty" | "get", [Some(key), ..]) if key.as_name() == Some(IMAGE_CODE_PROPERTY) => {
                Some(Constant::Str(if is_image { "runtime" } else { "buildtime" }.into()))
            }
            _ => {
                let Callee::Method(method) = callee else { return None };
                let is_candidate = kind == CallKind::Static && !self.program.classes().is_platform(method.class);
                let signature = is_candidate.then(|| self.program.declarations().signature(method))?;
                let is_predicate =
                    signature.parameters.is_empty() && signature.return_type == Type::Primitive(Primitive::Boolean);
                if !is_predicate || (is_image && self.model.is_substituted(method)) {
                    return None;
                }
                self.evaluate_method(method, context)?.returned.clone()
            }
        }
    }

    fn evaluate_method(&self, method: MethodId, context: Context) -> Option<Arc<MethodConstants>> {
        let context = Context { remaining_depth: context.remaining_depth.checked_sub(1)?, ..context };
        let lock_cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(constants) = lock_cache().get(&(method, context)) {
            return Some(constants.clone());
        }
        let constants = Arc::new(self.compute_constants(method, context).unwrap_or_default());
        lock_cache().insert((method, context), constants.clone());
        Some(constants)
    }

    fn compute_constants(&self, method: MethodId, context: Context) -> Option<MethodConstants> {
        let bodies = self.program.bodies();
        let code = self.has_constant_input(&bodies.list_references(method), context).then(|| bodies.code(method))??;
        let (body, mut stored, mut returned) = (&code.bodies[0], FxHashMap::default(), None);
        let join =
            |known: &mut Option<Constant>, value: Option<&Constant>| _ = known.take_if(|known| Some(&*known) != value);
        for (index, state) in self.propagate(body, context).into_iter().enumerate() {
            let Some(mut state) = state else { continue };
            self.run_block(body, index, &mut state, context, |field, value| {
                join(stored.entry(field).or_insert(value.cloned()), value)
            });
            if let Terminator::Return(Some(register)) = body.blocks[index].terminator {
                join(returned.get_or_insert(state.get(&register).cloned()), state.get(&register));
            }
        }
        Some(MethodConstants { returned: returned.flatten(), stored })
    }
}
