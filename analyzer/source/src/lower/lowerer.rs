//! The state of lowering one method: its frames, local variables and emitted instructions.

use crate::scope::TypeScope;
use crate::syntax::Node;
use clinit_ir::{
    BlockId, Body, BodyBuilder, ClassId, Constant, Handler, LoweredMethod, MethodCode, Name, Op, Register, Resolver,
    Span, Type, name,
};

#[derive(Clone, Debug)]
pub struct TypedValue {
    pub operand: Operand,
    pub ty: Type,
}

#[derive(Clone, Debug)]
pub enum Operand {
    /// A constant expression (JLS 15.29), which needs no instruction until it is used.
    Constant(Constant),
    Register(Register),
}

impl TypedValue {
    pub fn constant(constant: Constant, ty: Type) -> Self {
        Self { operand: Operand::Constant(constant), ty }
    }

    pub fn from_register(register: Register, ty: Type) -> Self {
        Self { operand: Operand::Register(register), ty }
    }

    pub fn as_constant(&self) -> Option<&Constant> {
        match &self.operand {
            Operand::Constant(constant) => Some(constant),
            Operand::Register(_) => None,
        }
    }
}

/// A construct that a `break`, `continue`, `yield` or `return` targets or exits.
#[derive(Clone)]
pub enum ControlScope<'t> {
    Loop {
        label: Option<Name>,
        break_target: BlockId,
        continue_target: BlockId,
    },
    Labeled {
        label: Name,
        break_target: BlockId,
    },
    Switch {
        break_target: BlockId,
    },
    SwitchExpression {
        break_target: BlockId,
        result: Register,
        ty: Type,
    },
    /// Code that runs when the scope is left, with the handlers that are outside the scope.
    Cleanup(Cleanup<'t>, Vec<Handler>),
}

#[derive(Clone)]
pub enum Cleanup<'t> {
    Finally(Node<'t>),
    Resource(TypedValue, Span),
    Monitor(Register, Span),
}

/// The method, or a lambda in it.
pub struct Frame<'t> {
    pub builder: BodyBuilder,
    /// Innermost last. `this` is one of them.
    pub locals: Vec<(Name, TypedValue)>,
    pub captured: Vec<Name>,
    pub control_scopes: Vec<ControlScope<'t>>,
    pub return_type: Type,
    /// The type of the first value returned.
    pub inferred_return_type: Type,
}

pub struct Lowerer<'t> {
    pub resolver: &'t dyn Resolver,
    pub scope: TypeScope<'t>,
    pub frames: Vec<Frame<'t>>,
    pub lambdas: Vec<Body>,
    pub captures: Vec<(ClassId, Vec<(Name, Type)>)>,
    pub name_dependencies: Vec<Name>,
    /// Each jump out of a `try` duplicates its `finally` block, and nesting would multiply the copies.
    pub remaining_finally_copies: u32,
}

impl<'t> Lowerer<'t> {
    pub fn new(scope: TypeScope<'t>) -> Self {
        let (frames, lambdas, captures, name_dependencies) = Default::default();
        Self {
            resolver: scope.class.resolver,
            scope,
            frames,
            lambdas,
            captures,
            name_dependencies,
            remaining_finally_copies: 64,
        }
    }

    pub fn class(&self) -> ClassId {
        self.scope.class.id
    }

    pub fn push_frame(&mut self, parameters: impl IntoIterator<Item = (Name, Type)>, returns: Type) {
        let locals: Vec<_> = parameters
            .into_iter()
            .zip(0..)
            .map(|((name, ty), register)| (name, TypedValue::from_register(Register(register), ty)))
            .collect();
        let builder = BodyBuilder::new(locals.len() as u32);
        self.frames.push(Frame {
            builder,
            locals,
            captured: Vec::new(),
            control_scopes: Vec::new(),
            return_type: returns,
            inferred_return_type: Type::Unknown,
        });
    }

    pub fn finish(mut self) -> LoweredMethod {
        let method_body = self.frames.pop().expect("a frame is open").builder.finish();
        let bodies = std::iter::once(method_body).chain(std::mem::take(&mut self.lambdas)).collect();
        LoweredMethod {
            code: MethodCode { bodies },
            name_dependencies: self.collect_name_dependencies(),
            captures: self.captures,
        }
    }

    pub fn collect_name_dependencies(&mut self) -> Box<[Name]> {
        self.name_dependencies.sort_unstable_by_key(Name::precomputed_hash);
        self.name_dependencies.dedup();
        self.name_dependencies.as_slice().into()
    }

    pub fn frame(&mut self) -> &mut Frame<'t> {
        self.frames.last_mut().expect("a frame is open")
    }

    pub fn builder(&mut self) -> &mut BodyBuilder {
        &mut self.frame().builder
    }

    pub fn emit(&mut self, op: Op, operands: &[Register], span: Span) -> Register {
        let result = self.builder().new_register();
        self.builder().emit(Some(result), op, operands, span);
        result
    }

    pub fn emit_effect(&mut self, op: Op, operands: &[Register], span: Span) {
        self.builder().emit(None, op, operands, span);
    }

    pub fn emit_unknown(&mut self, ty: Type) -> TypedValue {
        TypedValue::from_register(self.emit(Op::Unknown, &[], Span::default()), ty)
    }

    pub fn load_register(&mut self, value: &TypedValue) -> Register {
        match &value.operand {
            Operand::Register(register) => *register,
            Operand::Constant(constant) => self.emit_constant(constant.clone()),
        }
    }

    pub fn emit_constant(&mut self, constant: Constant) -> Register {
        self.emit(Op::Constant(constant), &[], Span::default())
    }

    pub fn emit_assignment(&mut self, target: Register, value: &TypedValue) {
        match &value.operand {
            Operand::Register(register) => self.builder().emit(Some(target), Op::Copy, &[*register], Span::default()),
            Operand::Constant(constant) => {
                self.builder().emit(Some(target), Op::Constant(constant.clone()), &[], Span::default())
            }
        }
    }

    /// Declares a variable in a register of its own.
    pub fn declare_local(&mut self, name: Name, ty: Type, value: Option<&TypedValue>) {
        let register = self.builder().new_register();
        value.into_iter().for_each(|value| self.emit_assignment(register, value));
        self.frame().locals.push((name, TypedValue::from_register(register, ty)));
    }

    pub fn lookup_local(&mut self, name: Name) -> Option<TypedValue> {
        let find_local =
            |frame: &Frame| frame.locals.iter().rfind(|local| local.0 == name).map(|local| local.1.clone());
        let (depth, value) =
            self.frames.iter().rev().enumerate().find_map(|(depth, frame)| Some((depth, find_local(frame)?)))?;
        if depth == 0 || value.as_constant().is_some() {
            return Some(value);
        }
        let captured = &mut self.frame().captured;
        let index = captured.iter().position(|&other| other == name).unwrap_or_else(|| {
            captured.push(name);
            captured.len() - 1
        });
        Some(TypedValue::from_register(self.emit(Op::Captured(index as u32), &[], Span::default()), value.ty))
    }

    pub fn lookup_this(&mut self) -> Option<TypedValue> {
        self.lookup_local(name!("this"))
    }

    /// Variables declared by `lower` go out of scope after it.
    pub fn with_scope(&mut self, lower: impl FnOnce(&mut Self)) {
        let local_count = self.frame().locals.len();
        lower(self);
        self.frame().locals.truncate(local_count);
    }
}
