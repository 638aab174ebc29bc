//! Models of library methods. The API table composes them, and names which method uses which.

mod actions;
mod api_model;
mod classes;
mod equality;
pub mod hazards;
pub mod items;
mod iterators;
mod lists;
pub mod maps;
mod numbers;
mod patterns;
mod reflection;
mod streams;
mod strings;
mod threads;
mod tracking;

pub use api_model::{apply_api, enter_model, invoke_closure};
pub use classes::create_literal as create_class_literal;

pub use tracking::record_tracked_call;

use crate::domain::{ObjectId, ObjectKind, Slot, ValueId};
use crate::interpreter::{Interpreter, Outcome};
use crate::transfer::memory;
use clinit_ir::{Callee, Type, name};
use smallvec::SmallVec;

const SETTER_PREFIXES: [&str; 10] =
    ["set", "add", "put", "append", "update", "write", "init", "load", "compareAndSet", "lazySet"];
/// The JDK's static methods with these prefixes do not return `null`.
const FACTORY_PREFIXES: [&str; 9] =
    ["of", "valueOf", "create", "getInstance", "new", "compile", "forName", "parse", "from"];

/// A call of a modelled method.
#[derive(Clone, Copy)]
pub struct Invocation<'c> {
    pub callee: Callee,
    pub receiver: Option<ValueId>,
    pub arguments: &'c [ValueId],
}

impl<'c> Invocation<'c> {
    pub fn new(callee: Callee, receiver: Option<ValueId>, arguments: &'c [ValueId]) -> Self {
        Self { callee, receiver, arguments }
    }

    pub fn from_operands(callee: Callee, has_receiver: bool, operands: &'c [ValueId]) -> Self {
        match operands.split_first().filter(|_| has_receiver) {
            Some((&receiver, arguments)) => Self::new(callee, Some(receiver), arguments),
            None => Self::new(callee, None, operands),
        }
    }

    fn list_operands(&self) -> SmallVec<ValueId, 4> {
        self.receiver.iter().chain(self.arguments).copied().collect()
    }

    fn get_return_type<'a>(&self, cx: &Interpreter<'a>) -> &'a Type {
        match self.callee {
            Callee::Method(method) => &cx.program.declarations().signature(method).return_type,
            Callee::Missing { .. } => &Type::Unknown,
        }
    }

    fn get_parameter_types<'a>(&self, cx: &Interpreter<'a>) -> &'a [Type] {
        match self.callee {
            Callee::Method(method) => &cx.program.declarations().signature(method).parameters,
            Callee::Missing { .. } => &[],
        }
    }
}

/// A new object of the callee's return type that holds `contents`.
fn create_result(cx: &mut Interpreter, invocation: &Invocation, contents: &[ValueId]) -> ObjectId {
    let return_type = invocation.get_return_type(cx);
    let object = memory::allocate(cx, return_type.element_type().unwrap_or(return_type).class(), ObjectKind::Library);
    contents.iter().for_each(|&item| memory::add_to_slot(cx, object, Slot::Items, item));
    object
}

/// A method of the JDK without an entry: a constructor retains its arguments, a setter their data, and the result is
/// computed from all operands. No callback runs.
pub fn apply_default_model(cx: &mut Interpreter, invocation: &Invocation) -> Outcome {
    let (program, name) = (cx.program, invocation.callee.name());
    let is_constructor = name == name!("<init>");
    cx.budget.spend(4);
    cx.record_may_throw();
    let data = memory::derive_unknown(cx, &invocation.list_operands());
    for receiver in cx.get_points_to_set(invocation.receiver.unwrap_or_default()) {
        if is_constructor {
            invocation.arguments.iter().for_each(|&argument| items::add_item(cx, receiver, argument));
        } else if SETTER_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) {
            let written = memory::derive_unknown(cx, invocation.arguments);
            items::add_item(cx, receiver, written);
        }
    }
    // It may fill a buffer or an empty collection that it is given.
    for argument in invocation
        .arguments
        .iter()
        .filter(|_| !is_constructor)
        .flat_map(|&it| cx.get_points_to_set(it))
        .collect::<Vec<_>>()
    {
        let object = cx.heap.object(argument);
        let is_empty = object.container.is_some() && object.get(Slot::Length) == Some(ValueId::ZERO);
        if object.origin.is_none() && (is_empty || matches!(object.kind, ObjectKind::Array { primitive: Some(_), .. }))
        {
            let written = if invocation.receiver.is_some() {
                memory::derive_unknown(cx, invocation.receiver.as_slice())
            } else {
                ValueId::TOP
            };
            memory::havoc(cx, argument, written);
        }
    }
    let return_type = invocation.get_return_type(cx);
    let is_object = match return_type {
        &Type::Class(class, _) => {
            program.classes().is_platform(class)
                && !program.classes().is_object(class)
                && !program.typing().is_string(return_type)
                && program.typing().unbox_type(return_type).is_none()
        }
        Type::Array(element) => matches!(**element, Type::Primitive(_)),
        _ => false,
    };
    if !is_object {
        return Ok(data);
    }
    let result = create_result(cx, invocation, &[data]);
    let is_factory = invocation.receiver.is_none() && FACTORY_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    Ok(cx.values.join(cx.heap.object(result).value, if is_factory { ValueId::BOTTOM } else { ValueId::NULL }))
}
