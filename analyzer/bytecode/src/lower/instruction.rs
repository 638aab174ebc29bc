//! Decodes JVM instructions into the few kinds that lowering distinguishes.

use clinit_ir::{CallKind, Constant, Operator, Primitive, Type};
use noak::reader::attributes::{ArrayType, RawInstruction};

/// An offset into a method's code.
pub type Pc = u32;

/// How many stack slots a value takes: two for `long` and `double`, else one.
pub type SlotCount = usize;

/// A `u16` is a local variable, or else an index into the constant pool.
pub enum StackInstruction {
    Nop,
    Push(Constant, SlotCount),
    LoadConstant(u16, SlotCount),
    Load(u16, SlotCount),
    Store(u16, SlotCount),
    Increment(u16, i16),
    GetElement(SlotCount),
    PutElement(SlotCount),
    Pop(SlotCount),
    /// Copies the `top` slots to below the next `under`.
    Duplicate {
        top: usize,
        under: usize,
    },
    Swap,
    MonitorEnter,
    MonitorExit,

    /// The widths of the operands and of the result.
    Binary(Operator, [SlotCount; 3]),
    Negate(Primitive),
    Convert(SlotCount, Primitive),
    Field {
        index: u16,
        is_static: bool,
        is_write: bool,
    },
    Call(CallKind, u16),
    InvokeDynamic(u16),
    New(u16),
    NewPrimitiveArray(Primitive),
    /// The index of the element type.
    NewReferenceArray(u16),
    /// The index of the array type, and the number of dimensions to allocate.
    NewMultiArray(u16, u8),
    CheckCast(u16),
    ArrayLength,
    InstanceOf(u16),
    Jump(Jump),
}

/// An instruction that ends a block.
pub enum Jump {
    Goto(Pc),
    /// Falls through if the comparison holds, and otherwise jumps. Without a constant it compares two stack values.
    IfNot(Operator, Option<Constant>, Pc),
    Switch(Vec<(i32, Pc)>, Pc),
    CallSubroutine(Pc),
    ReturnFromSubroutine(u16),
    Return(SlotCount),
    Throw,
}

pub fn count_slots(primitive: Primitive) -> SlotCount {
    if matches!(primitive, Primitive::Long | Primitive::Double) { 2 } else { 1 }
}

pub fn count_type_slots(ty: &Type) -> SlotCount {
    match ty {
        Type::Void => 0,
        Type::Primitive(primitive) => count_slots(*primitive),
        _ => 1,
    }
}

/// Decodes the `instruction` at `pc`. A negative jump target wraps around to an invalid offset.
pub fn decode_instruction(instruction: RawInstruction, pc: Pc) -> StackInstruction {
    use Operator::*;
    use Primitive::{Byte, Char, Double, Float, Int, Long, Short};
    use RawInstruction as I;
    let int = |value: i16| StackInstruction::Push(Constant::Int(value.into()), 1);
    let float = |value: f64, width| StackInstruction::Push(Constant::Float(value.to_bits()), width);
    let arithmetic =
        |operator: fn(Primitive) -> Operator, ty| StackInstruction::Binary(operator(ty), [count_slots(ty); 3]);
    let shift = |operator: fn(Primitive) -> Operator, ty| {
        StackInstruction::Binary(operator(ty), [count_slots(ty), 1, count_slots(ty)])
    };
    let target = |offset: i32| pc.wrapping_add_signed(offset);
    let if_not = |operator, constant, offset: i16| {
        StackInstruction::Jump(Jump::IfNot(operator, constant, target(offset.into())))
    };
    let (zero, null) = (Some(Constant::Int(0)), Some(Constant::Null));
    match instruction {
        I::Nop => StackInstruction::Nop,
        I::CheckCast { index } => StackInstruction::CheckCast(index.as_u16()),
        I::AConstNull => StackInstruction::Push(Constant::Null, 1),
        I::IConstM1 => int(-1),
        I::IConst0 => int(0),
        I::IConst1 => int(1),
        I::IConst2 => int(2),
        I::IConst3 => int(3),
        I::IConst4 => int(4),
        I::IConst5 => int(5),
        I::BIPush { value } => int(value.into()),
        I::SIPush { value } => int(value),
        I::LConst0 => StackInstruction::Push(Constant::Int(0), 2),
        I::LConst1 => StackInstruction::Push(Constant::Int(1), 2),
        I::FConst0 => float(0.0, 1),
        I::FConst1 => float(1.0, 1),
        I::FConst2 => float(2.0, 1),
        I::DConst0 => float(0.0, 2),
        I::DConst1 => float(1.0, 2),
        I::LdC { index } | I::LdCW { index } => StackInstruction::LoadConstant(index.as_u16(), 1),
        I::LdC2W { index } => StackInstruction::LoadConstant(index.as_u16(), 2),

        I::ALoad0 | I::ILoad0 | I::FLoad0 => StackInstruction::Load(0, 1),
        I::ALoad1 | I::ILoad1 | I::FLoad1 => StackInstruction::Load(1, 1),
        I::ALoad2 | I::ILoad2 | I::FLoad2 => StackInstruction::Load(2, 1),
        I::ALoad3 | I::ILoad3 | I::FLoad3 => StackInstruction::Load(3, 1),
        I::ALoad { index } | I::ILoad { index } | I::FLoad { index } => StackInstruction::Load(index.into(), 1),
        I::ALoadW { index } | I::ILoadW { index } | I::FLoadW { index } => StackInstruction::Load(index, 1),
        I::LLoad0 | I::DLoad0 => StackInstruction::Load(0, 2),
        I::LLoad1 | I::DLoad1 => StackInstruction::Load(1, 2),
        I::LLoad2 | I::DLoad2 => StackInstruction::Load(2, 2),
        I::LLoad3 | I::DLoad3 => StackInstruction::Load(3, 2),
        I::LLoad { index } | I::DLoad { index } => StackInstruction::Load(index.into(), 2),
        I::LLoadW { index } | I::DLoadW { index } => StackInstruction::Load(index, 2),
        I::AStore0 | I::IStore0 | I::FStore0 => StackInstruction::Store(0, 1),
        I::AStore1 | I::IStore1 | I::FStore1 => StackInstruction::Store(1, 1),
        I::AStore2 | I::IStore2 | I::FStore2 => StackInstruction::Store(2, 1),
        I::AStore3 | I::IStore3 | I::FStore3 => StackInstruction::Store(3, 1),
        I::AStore { index } | I::IStore { index } | I::FStore { index } => StackInstruction::Store(index.into(), 1),
        I::AStoreW { index } | I::IStoreW { index } | I::FStoreW { index } => StackInstruction::Store(index, 1),
        I::LStore0 | I::DStore0 => StackInstruction::Store(0, 2),
        I::LStore1 | I::DStore1 => StackInstruction::Store(1, 2),
        I::LStore2 | I::DStore2 => StackInstruction::Store(2, 2),
        I::LStore3 | I::DStore3 => StackInstruction::Store(3, 2),
        I::LStore { index } | I::DStore { index } => StackInstruction::Store(index.into(), 2),
        I::LStoreW { index } | I::DStoreW { index } => StackInstruction::Store(index, 2),
        I::IInc { index, value } => StackInstruction::Increment(index.into(), value.into()),
        I::IIncW { index, value } => StackInstruction::Increment(index, value),

        I::AALoad | I::BALoad | I::CALoad | I::SALoad | I::IALoad | I::FALoad => StackInstruction::GetElement(1),
        I::LALoad | I::DALoad => StackInstruction::GetElement(2),
        I::AAStore | I::BAStore | I::CAStore | I::SAStore | I::IAStore | I::FAStore => StackInstruction::PutElement(1),
        I::LAStore | I::DAStore => StackInstruction::PutElement(2),
        I::Pop => StackInstruction::Pop(1),
        I::MonitorExit => StackInstruction::MonitorExit,
        I::MonitorEnter => StackInstruction::MonitorEnter,
        I::Pop2 => StackInstruction::Pop(2),
        I::Dup => StackInstruction::Duplicate { top: 1, under: 0 },
        I::DupX1 => StackInstruction::Duplicate { top: 1, under: 1 },
        I::DupX2 => StackInstruction::Duplicate { top: 1, under: 2 },
        I::Dup2 => StackInstruction::Duplicate { top: 2, under: 0 },
        I::Dup2X1 => StackInstruction::Duplicate { top: 2, under: 1 },
        I::Dup2X2 => StackInstruction::Duplicate { top: 2, under: 2 },
        I::Swap => StackInstruction::Swap,

        I::IAdd => arithmetic(Add, Int),
        I::LAdd => arithmetic(Add, Long),
        I::FAdd => arithmetic(Add, Float),
        I::DAdd => arithmetic(Add, Double),
        I::ISub => arithmetic(Subtract, Int),
        I::LSub => arithmetic(Subtract, Long),
        I::FSub => arithmetic(Subtract, Float),
        I::DSub => arithmetic(Subtract, Double),
        I::IMul => arithmetic(Multiply, Int),
        I::LMul => arithmetic(Multiply, Long),
        I::FMul => arithmetic(Multiply, Float),
        I::DMul => arithmetic(Multiply, Double),
        I::IDiv => arithmetic(Divide, Int),
        I::LDiv => arithmetic(Divide, Long),
        I::FDiv => arithmetic(Divide, Float),
        I::DDiv => arithmetic(Divide, Double),
        I::IRem => arithmetic(Remainder, Int),
        I::LRem => arithmetic(Remainder, Long),
        I::FRem => arithmetic(Remainder, Float),
        I::DRem => arithmetic(Remainder, Double),
        I::INeg => StackInstruction::Negate(Int),
        I::LNeg => StackInstruction::Negate(Long),
        I::FNeg => StackInstruction::Negate(Float),
        I::DNeg => StackInstruction::Negate(Double),
        I::IShL => shift(ShiftLeft, Int),
        I::LShL => shift(ShiftLeft, Long),
        I::IShR => shift(ShiftRight, Int),
        I::LShR => shift(ShiftRight, Long),
        I::IUShR => shift(ShiftRightUnsigned, Int),
        I::LUShR => shift(ShiftRightUnsigned, Long),
        I::IAnd => StackInstruction::Binary(And, [1; 3]),
        I::LAnd => StackInstruction::Binary(And, [2; 3]),
        I::IOr => StackInstruction::Binary(Or, [1; 3]),
        I::LOr => StackInstruction::Binary(Or, [2; 3]),
        I::IXor => StackInstruction::Binary(Xor, [1; 3]),
        I::LXor => StackInstruction::Binary(Xor, [2; 3]),
        I::FCmpL | I::FCmpG => StackInstruction::Binary(Compare, [1; 3]),
        I::LCmp | I::DCmpL | I::DCmpG => StackInstruction::Binary(Compare, [2, 2, 1]),
        I::I2L => StackInstruction::Duplicate { top: 1, under: 0 },
        I::I2B => StackInstruction::Convert(1, Byte),
        I::I2C => StackInstruction::Convert(1, Char),
        I::I2S => StackInstruction::Convert(1, Short),
        I::I2F => StackInstruction::Convert(1, Float),
        I::I2D | I::F2D => StackInstruction::Convert(1, Double),
        I::F2I => StackInstruction::Convert(1, Int),
        I::F2L => StackInstruction::Convert(1, Long),
        I::L2I | I::D2I => StackInstruction::Convert(2, Int),
        I::L2F | I::D2F => StackInstruction::Convert(2, Float),
        I::L2D => StackInstruction::Convert(2, Double),
        I::D2L => StackInstruction::Convert(2, Long),

        I::GetStatic { index } => StackInstruction::Field { index: index.as_u16(), is_static: true, is_write: false },
        I::PutStatic { index } => StackInstruction::Field { index: index.as_u16(), is_static: true, is_write: true },
        I::GetField { index } => StackInstruction::Field { index: index.as_u16(), is_static: false, is_write: false },
        I::PutField { index } => StackInstruction::Field { index: index.as_u16(), is_static: false, is_write: true },
        I::InvokeStatic { index } => StackInstruction::Call(CallKind::Static, index.as_u16()),
        I::InvokeSpecial { index } => StackInstruction::Call(CallKind::Special, index.as_u16()),
        I::InvokeVirtual { index } => StackInstruction::Call(CallKind::Virtual, index.as_u16()),
        I::InvokeInterface { index, .. } => StackInstruction::Call(CallKind::Virtual, index.as_u16()),
        I::InvokeDynamic { index } => StackInstruction::InvokeDynamic(index.as_u16()),
        I::New { index } => StackInstruction::New(index.as_u16()),
        I::NewArray { atype } => StackInstruction::NewPrimitiveArray(match atype {
            ArrayType::Boolean => Primitive::Boolean,
            ArrayType::Char => Char,
            ArrayType::Float => Float,
            ArrayType::Double => Double,
            ArrayType::Byte => Byte,
            ArrayType::Short => Short,
            ArrayType::Int => Int,
            ArrayType::Long => Long,
        }),
        I::ANewArray { index } => StackInstruction::NewReferenceArray(index.as_u16()),
        I::MultiANewArray { index, dimensions } => StackInstruction::NewMultiArray(index.as_u16(), dimensions),
        I::ArrayLength => StackInstruction::ArrayLength,
        I::InstanceOf { index } => StackInstruction::InstanceOf(index.as_u16()),

        I::IfEq { offset } => if_not(NotEqual, zero, offset),
        I::IfNe { offset } => if_not(Equal, zero, offset),
        I::IfLt { offset } => if_not(GreaterOrEqual, zero, offset),
        I::IfGe { offset } => if_not(Less, zero, offset),
        I::IfGt { offset } => if_not(LessOrEqual, zero, offset),
        I::IfLe { offset } => if_not(Greater, zero, offset),
        I::IfICmpEq { offset } | I::IfACmpEq { offset } => if_not(NotEqual, None, offset),
        I::IfICmpNe { offset } | I::IfACmpNe { offset } => if_not(Equal, None, offset),
        I::IfICmpLt { offset } => if_not(GreaterOrEqual, None, offset),
        I::IfICmpGe { offset } => if_not(Less, None, offset),
        I::IfICmpGt { offset } => if_not(LessOrEqual, None, offset),
        I::IfICmpLe { offset } => if_not(Greater, None, offset),
        I::IfNull { offset } => if_not(NotEqual, null, offset),
        I::IfNonNull { offset } => if_not(Equal, null, offset),
        I::Goto { offset } => StackInstruction::Jump(Jump::Goto(target(offset.into()))),
        I::GotoW { offset } => StackInstruction::Jump(Jump::Goto(target(offset))),
        I::TableSwitch(table) => {
            // The keys end the iteration, since noak's own overflows after `Integer.MAX_VALUE`.
            let cases = (table.low()..=table.high()).zip(table.pairs()).map(|(key, case)| (key, target(case.offset())));
            StackInstruction::Jump(Jump::Switch(cases.collect(), target(table.default_offset())))
        }
        I::LookupSwitch(lookup) => {
            let cases = lookup.pairs().map(|case| (case.key(), target(case.offset())));
            StackInstruction::Jump(Jump::Switch(cases.collect(), target(lookup.default_offset())))
        }
        I::JSr { offset } => StackInstruction::Jump(Jump::CallSubroutine(target(offset.into()))),
        I::JSrW { offset } => StackInstruction::Jump(Jump::CallSubroutine(target(offset))),
        I::Ret { index } => StackInstruction::Jump(Jump::ReturnFromSubroutine(index.into())),
        I::RetW { index } => StackInstruction::Jump(Jump::ReturnFromSubroutine(index)),
        I::Return => StackInstruction::Jump(Jump::Return(0)),
        I::AReturn | I::IReturn | I::FReturn => StackInstruction::Jump(Jump::Return(1)),
        I::LReturn | I::DReturn => StackInstruction::Jump(Jump::Return(2)),
        I::AThrow => StackInstruction::Jump(Jump::Throw),
    }
}
