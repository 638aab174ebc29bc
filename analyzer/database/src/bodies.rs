//! The code of each method, lowered once on demand.

use crate::declarations::Declarations;
use crate::loader::FrontEnd;
use clinit_ir::{Callee, LoweredMethod, MethodCode, MethodId, MethodOrigin, Op, Span};

/// The limit on blocks times live-in registers, the cost of one pass over a body. About what fits in a JVM method.
const MAX_JOIN_COUNT: usize = 50_000_000;

#[derive(Clone, Copy)]
pub struct Bodies<'p> {
    pub(crate) declarations: Declarations<'p>,
}

impl<'p> Bodies<'p> {
    /// `None` for a method that is abstract, native, skipped, or known only by its signature.
    pub fn code(&self, method: MethodId) -> Option<&'p MethodCode> {
        self.lowered_method(method).map(|lowered| &lowered.code)
    }

    pub fn lowered_method(&self, method: MethodId) -> Option<&'p LoweredMethod> {
        let data = self.declarations.method_data(method);
        let lower = || self.lower_method(method, data.origin).map_err(|cause| self.report_skipped(method, &cause));
        data.lowered.get_or_init(|| lower().ok().flatten().map(Box::new)).as_deref()
    }

    /// The operations in `method` and its lambdas that reference a class, member or constant, and possibly others.
    /// A compiled method is not lowered for this.
    pub fn list_references(&self, method: MethodId) -> Vec<(Op, Span)> {
        let (loader, origin) = (self.declarations.loader, self.declarations.method_data(method).origin);
        if let (Some(file), MethodOrigin::Declared(index)) = (loader.class_file(method.class), origin) {
            let references = file.list_references(index as usize, &loader.create_linker(method.class));
            return references.map_err(|cause| self.report_skipped(method, &cause)).unwrap_or_default();
        }
        let instructions = self.code(method).into_iter().flat_map(MethodCode::instructions);
        instructions.map(|instruction| (instruction.op.clone(), instruction.span)).collect()
    }

    /// The operations in `method` and its lambdas.
    pub fn ops(&self, method: MethodId) -> impl Iterator<Item = &'p Op> + use<'p> {
        self.code(method).into_iter().flat_map(MethodCode::instructions).map(|instruction| &instruction.op)
    }

    /// The declared targets of the calls in `method` and its lambdas.
    pub fn list_callees(&self, method: MethodId) -> impl Iterator<Item = Callee> + use<'p> {
        self.ops(method).filter_map(|op| match *op {
            Op::Call(_, callee) => Some(callee),
            _ => None,
        })
    }

    /// The string constants, and the names of the class literals, in `method` and its lambdas.
    pub fn list_name_constants(&self, method: MethodId) -> impl Iterator<Item = &'p str> + use<'p> {
        self.ops(method).filter_map(|op| match op {
            Op::Constant(constant) => constant.as_name(),
            _ => None,
        })
    }

    fn lower_method(&self, method: MethodId, origin: MethodOrigin) -> Result<Option<LoweredMethod>, String> {
        let loader = self.declarations.loader;
        let lowered = match (loader.select_front_end(method.class), origin) {
            (FrontEnd::Source(source), origin) => source.lower_method(origin),
            (FrontEnd::Bytecode(file), MethodOrigin::Declared(index)) => {
                file.lower_method(index as usize, &loader.create_linker(method.class))?.map(LoweredMethod::from)
            }
            _ => None,
        };
        if lowered.as_ref().is_none_or(|lowered| is_within_size_limit(&lowered.code)) {
            Ok(lowered)
        } else {
            Err("it has more branches and variables than the limit".into())
        }
    }

    fn report_skipped(&self, method: MethodId, cause: &str) {
        let classes = self.declarations.classes();
        let message = format!("{}.{} is skipped: {cause}", classes.name(method.class), method.name);
        self.declarations.loader.problems.report(classes.path(method.class), message);
    }
}

fn is_within_size_limit(code: &MethodCode) -> bool {
    code.bodies.iter().all(|body| body.blocks.len() * body.live_in_registers.len() <= MAX_JOIN_COUNT)
}
