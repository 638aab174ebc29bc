//! Relates the assignment of a static field to the code in its initializer that leads to an uninitialized read.

use crate::graph::InitializationGraph;
use crate::simulation::UninitializedRead;
use clinit_database::Program;
use clinit_ir::{AccessFlags, Body, CallKind, ClassId, FieldId, Op, Span};
use rustc_hash::FxHashSet;

/// Why the assignment of a field follows a read of it. Only [`Self::Independent`] can be fixed by moving it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LateAssignmentCause {
    Independent,
    /// The code that leads to the read computes the value of the field.
    ComputedByReader,
    /// It computes the value of another field, from which that of the field is computed.
    DependsOnReader,
    /// The initializer of this supertype leads to the read, and precedes all code of the field's class.
    AfterSupertype(ClassId),
    /// The construction of an enum constant leads to the read, and precedes all other static fields.
    AfterEnumConstants,
}

pub fn classify_assignment_order(graph: &InitializationGraph, read: &UninitializedRead) -> LateAssignmentCause {
    let (program, field) = (graph.program(), read.field);
    let Some((owner, body)) = graph.find_class_node(field.class).zip(find_initializer_body(program, field.class))
    else {
        return LateAssignmentCause::Independent;
    };
    let summary = &graph.node(owner).summary;
    let point = match read.path.iter().find(|edge| edge.from == owner) {
        None => read.read.1,
        Some(edge) => match (edge.event_index, graph.node(edge.to).class()) {
            (Some(index), _) => summary.events[index as usize].point,
            (None, supertype) => {
                return supertype.map_or(LateAssignmentCause::Independent, LateAssignmentCause::AfterSupertype);
            }
        },
    };
    let span = summary.get_call_stack(point).first().map_or(point, |call| call.point).location.span;
    let is_enum_constant =
        |field| program.declarations().field(field).is_some_and(|it| it.flags.contains(AccessFlags::ENUM));
    let following = body.instructions.iter().skip_while(|instruction| instruction.span != span);
    let mut assigned_fields =
        following.filter_map(|it| if let Op::PutStatic(field) = it.op { Some(field) } else { None });
    if !is_enum_constant(field) && assigned_fields.next().is_some_and(is_enum_constant) {
        return LateAssignmentCause::AfterEnumConstants;
    }
    match find_dependent_field(body, field, span) {
        Some(dependent) if dependent == field => LateAssignmentCause::ComputedByReader,
        Some(_) => LateAssignmentCause::DependsOnReader,
        None => LateAssignmentCause::Independent,
    }
}

/// The field in the backward slice of `field` whose assignment uses the result of an instruction at `span`.
fn find_dependent_field(body: &Body, field: FieldId, span: Span) -> Option<FieldId> {
    let (mut fields, mut registers, mut current) = (FxHashSet::from_iter([field]), FxHashSet::default(), field);
    for instruction in body.instructions.iter().rev() {
        let operands = body.operands(instruction);
        let defined = match instruction.op {
            Op::PutStatic(assigned) if fields.contains(&assigned) => {
                current = assigned;
                registers.extend(operands.iter().copied());
                continue;
            }
            Op::Call(CallKind::Special, _) | Op::PutElement => operands.first().copied(),
            _ => instruction.result,
        };
        if defined.is_some_and(|register| registers.contains(&register)) {
            if instruction.span == span {
                return Some(current);
            }
            if let Op::GetStatic(source) = instruction.op {
                fields.insert(source);
            }
            registers.extend(operands.iter().copied());
        }
    }
    None
}

/// The operation in the initializer of its class that produces the value of `field`.
pub fn find_assigned_value_op(program: &Program, field: FieldId) -> Option<&Op> {
    let body = find_initializer_body(program, field.class)?;
    let mut instructions = body.instructions.iter().rev();
    let mut user = instructions.find(|instruction| instruction.op == Op::PutStatic(field))?;
    loop {
        let value = body.operands(user).first().copied();
        user = instructions.find(|instruction| instruction.result.is_some() && instruction.result == value)?;
        if !matches!(user.op, Op::Copy | Op::Cast(_) | Op::Box(_)) {
            return Some(&user.op);
        }
    }
}

fn find_initializer_body(program: &Program, class: ClassId) -> Option<&Body> {
    Some(&program.bodies().code(program.declarations().static_initializer(class)?)?.bodies[0])
}
