//! Lowers `invokedynamic` and dynamic constants by what their bootstrap methods link.

use super::context::{ClassContext, MethodLowerer};
use super::frame::{Frame, Operands};
use super::instruction::{SlotCount, count_type_slots};
use crate::error::ReadError;
use crate::pool::{MemberRef, create_class_literal};
use clinit_ir::{Body, CallKind, Constant, Op, Operator, Primitive, Register, Terminator, Type};
use noak::reader::cpool::{Index, InvokeDynamic, Item, MethodKind};

/// In a recipe of `StringConcatFactory`, the placeholders for the next argument and of the next constant.
const ARGUMENT_TAG: char = '\u{1}';
const CONSTANT_TAG: char = '\u{2}';

pub struct Bootstrap<'a> {
    pub method: MemberRef<'a>,
    pub arguments: Vec<&'a Item<'a>>,
}

impl<'a> ClassContext<'a> {
    pub(super) fn read_bootstrap(self, index: u16) -> Result<Bootstrap<'a>, ReadError> {
        let pool = self.pool;
        let bootstrap = self.bootstraps.get(usize::from(index)).ok_or("a bootstrap method is missing")?;
        let (_, method) = pool.read_method_handle(pool.0.get(bootstrap.method_ref())?)?;
        let arguments = bootstrap.arguments().into_iter().map(|argument| pool.0.get(argument?));
        Ok(Bootstrap { method, arguments: arguments.collect::<Result<_, _>>()? })
    }
}

impl<'a> MethodLowerer<'a> {
    pub(super) fn lower_invokedynamic(&mut self, index: u16) -> Result<(), ReadError> {
        let pool = self.context.pool;
        let site: &InvokeDynamic = pool.0.get(Index::new(index)?)?;
        let (bootstrap, descriptor) =
            (self.load_bootstrap(site.bootstrap_method_attr)?, pool.read_descriptor(site.name_and_type)?);
        self.frame.charge_work(descriptor.len())?;
        let signature = self.context.parse_descriptor(&descriptor)?;
        let widths: Vec<SlotCount> = signature.parameters.iter().map(count_type_slots).collect();
        let op = match &*bootstrap.method.owner {
            "java/lang/invoke/StringConcatFactory" => {
                let arguments = self.frame.pop_all(&widths)?;
                return self.lower_concatenation(&bootstrap.arguments, arguments, &signature.parameters);
            }
            "java/lang/invoke/LambdaMetafactory" => {
                let body = self.lower_lambda_body(&bootstrap.arguments, widths.len())?;
                self.lambdas.push(body);
                Op::Lambda { interface: signature.return_type.class(), body: self.lambdas.len() as u32 }
            }
            "java/lang/runtime/SwitchBootstraps" => Op::MatchLabel(
                bootstrap.arguments.iter().map(|label| self.read_switch_label(label)).collect::<Result<_, _>>()?,
            ),
            "java/lang/runtime/ObjectMethods" if !signature.parameters.is_empty() => {
                let (name, descriptor) = match signature.return_type {
                    Type::BOOLEAN => ("equals", "(Ljava/lang/Object;)Z"),
                    Type::INT => ("hashCode", "()I"),
                    _ => ("toString", "()Ljava/lang/String;"),
                };
                let method =
                    MemberRef { owner: "java/lang/Record".into(), name: name.into(), descriptor: descriptor.into() };
                return self.context.lower_call(&mut self.frame, CallKind::Special, &method);
            }
            _ => self.link_bootstrap(&bootstrap.method)?,
        };
        self.frame.apply_op(op, &widths, count_type_slots(&signature.return_type))
    }

    /// An enum constant is described by a dynamic constant whose last argument is its name. `null` is an unknown label.
    fn read_switch_label(&mut self, label: &'a Item<'a>) -> Result<Constant, ReadError> {
        let ClassContext { pool, linker, .. } = self.context;
        let literal = match label {
            Item::Class(class) => return Ok(create_class_literal(&pool.read_utf8(class.name)?, linker)),
            Item::Dynamic(constant) => {
                self.load_bootstrap(constant.bootstrap_method_attr)?.arguments.pop().unwrap_or(label)
            }
            literal => literal,
        };
        Ok(pool.read_literal(literal)?.unwrap_or(Constant::Null))
    }

    pub(super) fn lower_dynamic_constant(&mut self, bootstrap: u16) -> Result<Op, ReadError> {
        let bootstrap = self.load_bootstrap(bootstrap)?;
        self.link_bootstrap(&bootstrap.method)
    }

    fn link_bootstrap(&self, bootstrap: &MemberRef) -> Result<Op, ReadError> {
        Ok(match &*bootstrap.owner {
            "java/lang/runtime/ObjectMethods" | "java/lang/invoke/ConstantBootstraps" => Op::Unknown,
            _ => Op::InvokeDynamic(
                self.context
                    .resolve_callee(bootstrap, &self.context.parse_descriptor(&bootstrap.descriptor)?.parameters),
            ),
        })
    }

    fn load_bootstrap(&mut self, index: u16) -> Result<Bootstrap<'a>, ReadError> {
        let bootstrap = self.context.read_bootstrap(index)?;
        self.frame.charge_work(bootstrap.arguments.len() + bootstrap.method.descriptor.len())?;
        Ok(bootstrap)
    }

    /// Passes the captured values, and then the lambda's arguments, to its implementation method.
    fn lower_lambda_body(
        &mut self,
        bootstrap_arguments: &[&Item<'a>],
        capture_count: usize,
    ) -> Result<Body, ReadError> {
        let context = self.context;
        let [Item::MethodType(interface_type), Item::MethodHandle(handle), ..] = bootstrap_arguments else {
            return Err("a lambda has no implementation method handle".into());
        };
        let interface_type = context.pool.read_utf8(interface_type.descriptor)?;
        let parameters = context.parse_descriptor(&interface_type)?.parameters.len();
        let (kind, method) = context.pool.read_method_handle(handle)?;
        let mut frame = Frame::new(std::iter::repeat_n(1, parameters));
        frame.span = self.frame.span;
        let mut widths: Vec<SlotCount> =
            context.parse_descriptor(&method.descriptor)?.parameters.iter().map(count_type_slots).collect();
        let call = to_call_kind(kind);
        if kind == MethodKind::NewInvokeSpecial {
            frame.apply_op(context.resolve_class(&method.owner).map_or(Op::Unknown, Op::New), &[], 1)?;
            frame.duplicate_slots(1, 0)?;
        } else if call != CallKind::Static {
            widths.insert(0, 1);
        }
        if widths.len() != capture_count + parameters {
            return Err("a lambda's argument count differs from its implementation method's".into());
        }
        for (index, width) in widths.into_iter().enumerate() {
            match index.checked_sub(capture_count) {
                Some(parameter) => frame.push(Register(parameter as u32), width),
                None => frame.apply_op(Op::Captured(index as u32), &[], width)?,
            }
        }
        context.lower_call(&mut frame, call, &method)?;
        frame.set_terminator(Terminator::Return(frame.stack.last().copied()));
        self.frame.charge_work(interface_type.len() + frame.work_units())?;
        Ok(frame.finish())
    }

    fn lower_concatenation(
        &mut self,
        constants: &[&Item<'a>],
        mut arguments: Operands,
        types: &[Type],
    ) -> Result<(), ReadError> {
        for (argument, ty) in arguments.iter_mut().zip(types) {
            if let Type::Primitive(ty @ (Primitive::Char | Primitive::Boolean)) = ty {
                *argument = self.frame.emit_value(Op::Compute(Operator::ToString(*ty)), &[*argument])?;
            }
        }
        let parts = match constants {
            [Item::String(recipe), constants @ ..] => {
                self.expand_recipe(&self.context.pool.read_utf8(recipe.string)?, constants, &arguments)?
            }
            _ => arguments,
        };
        let result = self.frame.emit_value(Op::Compute(Operator::Concat), &parts)?;
        self.frame.push(result, 1);
        Ok(())
    }

    fn expand_recipe(
        &mut self,
        recipe: &str,
        constants: &[&Item<'a>],
        arguments: &[Register],
    ) -> Result<Operands, ReadError> {
        const MISSING_OPERAND: &str = "a string concatenation has fewer operands than its recipe";
        let (mut constants, mut arguments, mut parts) = (constants.iter(), arguments.iter(), Operands::new());
        for segment in recipe.split_inclusive([ARGUMENT_TAG, CONSTANT_TAG]) {
            let text = segment.trim_end_matches([ARGUMENT_TAG, CONSTANT_TAG]);
            if !text.is_empty() {
                parts.push(self.frame.emit_value(Op::Constant(Constant::Str(text.into())), &[])?);
            }
            if segment.ends_with(ARGUMENT_TAG) {
                parts.push(*arguments.next().ok_or(MISSING_OPERAND)?);
            } else if segment.ends_with(CONSTANT_TAG) {
                let constant = self.context.pool.read_literal(constants.next().ok_or(MISSING_OPERAND)?)?;
                parts.push(self.frame.emit_value(constant.map_or(Op::Unknown, Op::Constant), &[])?);
            }
        }
        Ok(parts)
    }
}

pub fn to_call_kind(handle: MethodKind) -> CallKind {
    match handle {
        MethodKind::InvokeStatic => CallKind::Static,
        MethodKind::InvokeSpecial | MethodKind::NewInvokeSpecial => CallKind::Special,
        _ => CallKind::Virtual,
    }
}
