//! Lowers field accesses and calls.

use super::context::{ClassContext, MethodLowerer};
use super::frame::Frame;
use super::instruction::{SlotCount, count_type_slots};
use crate::error::ReadError;
use crate::pool::{MemberRef, create_primitive_literal};
use clinit_ir::{CallKind, Callee, Constant, FieldId, Name, Op, Primitive, Type};
use smallvec::SmallVec;

/// The classes whose `TYPE` is the literal of each of [`Primitive::ALL`], and of `void`.
const WRAPPER_CLASSES: [&str; 9] =
    ["Boolean", "Byte", "Short", "Character", "Integer", "Long", "Float", "Double", "Void"];

impl MethodLowerer<'_> {
    pub(super) fn lower_field_access(&mut self, index: u16, is_static: bool, is_write: bool) -> Result<(), ReadError> {
        let pool = self.context.pool;
        let member = pool.read_member_ref(pool.item(index)?)?;
        let width = if matches!(&*member.descriptor, "J" | "D") { 2 } else { 1 };
        let field = self.context.resolve_field(&member);
        match (is_static, is_write) {
            (true, false) => {
                let op = fold_constant_field(&member).map(Op::Constant).or(field.map(Op::GetStatic));
                self.frame.apply_op(op.unwrap_or(Op::Unresolved), &[], width)
            }
            (true, true) => self.frame.apply_op(field.map_or(Op::Unknown, Op::PutStatic), &[width], 0),
            (false, false) => self.frame.apply_op(field.map_or(Op::Unknown, Op::GetField), &[1], width),
            (false, true) => self.frame.apply_op(field.map_or(Op::Unknown, Op::PutField), &[1, width], 0),
        }
    }
}

/// The value of a constant that compilers emit as a static field read. Assertions are disabled, as by default.
fn fold_constant_field(field: &MemberRef) -> Option<Constant> {
    match &*field.name {
        "$assertionsDisabled" => Some(Constant::boolean(true)),
        "TYPE" => {
            let index =
                WRAPPER_CLASSES.iter().position(|&name| field.owner.strip_prefix("java/lang/") == Some(name))?;
            Some(create_primitive_literal(Primitive::ALL.get(index).copied()))
        }
        _ => None,
    }
}

impl ClassContext<'_> {
    pub(super) fn resolve_field(self, field: &MemberRef) -> Option<FieldId> {
        self.linker.resolve_field(self.resolve_class(&field.owner)?, Name::from(&field.name))
    }

    /// Calls `method` with the arguments on the stack.
    pub(super) fn lower_call(self, frame: &mut Frame, kind: CallKind, method: &MemberRef) -> Result<(), ReadError> {
        if method.owner.starts_with('[') && method.name == "clone" {
            return frame.apply_op(Op::CloneArray, &[1], 1);
        }
        frame.charge_work(method.owner.len() + method.name.len() + method.descriptor.len())?;
        let signature = self.parse_descriptor(&method.descriptor)?;
        let mut widths: SmallVec<SlotCount, 8> = signature.parameters.iter().map(count_type_slots).collect();
        let mut callee = self.resolve_callee(method, &signature.parameters);
        if let Some(polymorphic) = self.resolve_signature_polymorphic(method, callee) {
            pack_arguments(frame, &widths)?;
            (callee, widths) = (polymorphic, [1].into());
        }
        if kind != CallKind::Static {
            widths.insert(0, 1);
        }
        frame.apply_op(Op::Call(kind, callee), &widths, count_type_slots(&signature.return_type))
    }

    pub(super) fn resolve_callee(self, method: &MemberRef, parameters: &[Type]) -> Callee {
        let owner =
            if method.owner.starts_with('[') { "java.lang.Object".into() } else { method.owner.replace('/', ".") };
        let name = Name::from(&method.name);
        let resolved =
            self.linker.resolve_class(&owner).and_then(|owner| self.linker.resolve_method(owner, name, parameters));
        resolved.map_or_else(|| Callee::Missing { owner: Some(Name::from(&owner)), name }, Callee::Method)
    }

    /// The declaration of a handle's method that takes any arguments (JVMS 2.9.3), for a call that matched none.
    fn resolve_signature_polymorphic(self, method: &MemberRef, callee: Callee) -> Option<Callee> {
        let is_handle_method = matches!(&*method.owner, "java/lang/invoke/MethodHandle" | "java/lang/invoke/VarHandle");
        if !is_handle_method || matches!(callee, Callee::Method(_)) {
            return None;
        }
        let declared =
            self.resolve_callee(method, &[Type::raw(self.linker.resolve_class("java.lang.Object")?).into_array()]);
        matches!(declared, Callee::Method(_)).then_some(declared)
    }
}

/// Replaces the arguments on the stack with an array of them.
fn pack_arguments(frame: &mut Frame, widths: &[SlotCount]) -> Result<(), ReadError> {
    let number = |value: usize| Op::Constant(Constant::Int(value as i64));
    let arguments = frame.pop_all(widths)?;
    frame.apply_op(number(arguments.len()), &[], 1)?;
    frame.apply_op(Op::NewArray(Type::Unknown.into_array()), &[1], 1)?;
    for (index, argument) in arguments.into_iter().enumerate() {
        frame.duplicate_slots(1, 0)?;
        frame.apply_op(number(index), &[], 1)?;
        frame.push(argument, 1);
        frame.apply_op(Op::PutElement, &[1, 1, 1], 0)?;
    }
    Ok(())
}
