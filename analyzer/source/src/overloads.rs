//! Overload resolution (JLS 15.12.2) and type argument inference, tolerant of unknown types.

use clinit_ir::{AccessFlags, Assignability, ClassId, MethodId, MethodSignature, Name, Resolver, Type};
use smallvec::SmallVec;

#[derive(Clone, Debug)]
pub enum ArgumentType {
    Value(Type),
    /// A lambda or method reference, with the properties that do not depend on its target type.
    Function {
        arity: Option<usize>,
        returns_value: Option<bool>,
    },
}

#[derive(Clone, Copy)]
pub struct ResolvedOverload {
    pub method: MethodId,
    /// The trailing arguments go into an array.
    pub is_variable_arity: bool,
    /// Another overload may be applicable, since an argument's type is unknown.
    pub is_ambiguous: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Strict,
    Loose,
    VariableArity,
}

/// `candidates` has overriding methods before the ones that they override. If `is_complete`, the code
/// compiles only by calling one of them.
pub fn resolve_overload(
    resolver: &dyn Resolver,
    candidates: &[MethodId],
    arguments: &[ArgumentType],
    is_complete: bool,
) -> Option<ResolvedOverload> {
    let mut visible: SmallVec<(MethodId, &MethodSignature), 4> = SmallVec::new();
    for &method in candidates {
        let signature = resolver.signature(method);
        if !visible.iter().any(|&(overriding, _)| resolver.overrides(overriding, method)) {
            visible.push((method, signature));
        }
    }
    if let (true, [(method, signature)]) = (is_complete, &visible[..])
        && !signature.flags.contains(AccessFlags::VARARGS)
    {
        return (signature.parameters.len() == arguments.len()).then_some(ResolvedOverload {
            method: *method,
            is_variable_arity: false,
            is_ambiguous: false,
        });
    }
    [Phase::Strict, Phase::Loose, Phase::VariableArity].into_iter().find_map(|phase| {
        let results = visible.iter().map(|&(method, signature)| {
            (method, signature, check_applicability(resolver, signature, arguments, phase))
        });
        let applicable: SmallVec<_, 4> =
            results.filter(|(_, _, applicability)| *applicability != Assignability::No).collect();
        let is_as_specific = |this: &MethodSignature, other: &MethodSignature| {
            (0..arguments.len().max(this.parameters.len())).all(|index| {
                let (this_type, other_type) = (
                    get_parameter_type(this, index, phase == Phase::VariableArity),
                    get_parameter_type(other, index, phase == Phase::VariableArity),
                );
                match arguments.get(index) {
                    Some(ArgumentType::Function { .. })
                        if resolver.check_assignability(this_type, other_type, false) != Assignability::Yes =>
                    {
                        has_non_void_result(resolver, this_type) >= has_non_void_result(resolver, other_type)
                    }
                    _ => resolver.check_assignability(this_type, other_type, false) != Assignability::No,
                }
            })
        };
        let most_specific =
            applicable.iter().find(|this| applicable.iter().all(|other| is_as_specific(this.1, other.1)));
        let certain = applicable.iter().find(|(_, _, applicability)| *applicability == Assignability::Yes);
        let &(method, _, applicability) = most_specific.or(certain).or(applicable.first())?;
        Some(ResolvedOverload {
            method,
            is_variable_arity: phase == Phase::VariableArity,
            is_ambiguous: applicability != Assignability::Yes && applicable.len() > 1,
        })
    })
}

/// The type that the argument at `index` is converted to.
pub fn get_parameter_type(signature: &MethodSignature, index: usize, is_variable_arity: bool) -> &Type {
    match signature.parameters.split_last() {
        Some((last, fixed)) if is_variable_arity && index >= fixed.len() => last.element_type().unwrap_or(last),
        _ => signature.parameters.get(index).unwrap_or(&Type::Unknown),
    }
}

fn check_applicability(
    resolver: &dyn Resolver,
    signature: &MethodSignature,
    arguments: &[ArgumentType],
    phase: Phase,
) -> Assignability {
    let count = signature.parameters.len();
    let is_varargs = signature.flags.contains(AccessFlags::VARARGS);
    if if phase == Phase::VariableArity { !is_varargs || arguments.len() + 1 < count } else { arguments.len() != count }
    {
        return Assignability::No;
    }
    let results = arguments.iter().enumerate().map(|(index, argument)| {
        let parameter = get_parameter_type(signature, index, phase == Phase::VariableArity);
        match argument {
            // A last argument of unknown type is far more often an element than the array.
            ArgumentType::Value(Type::Unknown) if is_varargs && phase != Phase::VariableArity && index + 1 == count => {
                Assignability::No
            }
            ArgumentType::Value(ty) => resolver.check_assignability(ty, parameter, phase != Phase::Strict),
            ArgumentType::Function { arity, returns_value } => {
                check_function_compatibility(resolver, parameter, *arity, *returns_value)
            }
        }
    });
    results.min().unwrap_or(Assignability::Yes)
}

fn check_function_compatibility(
    resolver: &dyn Resolver,
    parameter: &Type,
    arity: Option<usize>,
    returns_value: Option<bool>,
) -> Assignability {
    let Type::Class(class, _) = parameter else {
        return if matches!(parameter, Type::Primitive(_) | Type::Array(_)) {
            Assignability::No
        } else {
            Assignability::Maybe
        };
    };
    match resolver.functional_method(*class).map(|method| resolver.signature(method)) {
        Some(function) if arity.is_some_and(|arity| arity != function.parameters.len()) => Assignability::No,
        Some(function) if returns_value == Some(function.return_type == Type::Void) => Assignability::No,
        Some(_) => Assignability::Yes,
        None if resolver.header(*class).flags.contains(AccessFlags::INTERFACE)
            && !resolver.is_hierarchy_complete(*class) =>
        {
            Assignability::Maybe
        }
        None => Assignability::No,
    }
}

fn has_non_void_result(resolver: &dyn Resolver, function: &Type) -> bool {
    function
        .class()
        .and_then(|class| resolver.functional_method(class))
        .is_some_and(|method| resolver.signature(method).return_type != Type::Void)
}

/// The type arguments of a class and one of its methods at one use.
#[derive(Default)]
pub struct TypeBindings(SmallVec<(Name, Option<Type>), 4>);

impl TypeBindings {
    /// The bindings for the members that `receiver` inherits from `declaring`.
    pub fn for_member(resolver: &dyn Resolver, receiver: &Type, declaring: ClassId) -> Self {
        let mut bindings = Self::default();
        let variables = &resolver.header(declaring).type_parameters;
        if !variables.is_empty() {
            bindings.declare_variables(variables);
            let supertype = resolver.as_supertype(receiver, declaring).unwrap_or(Type::Unknown);
            variables
                .iter()
                .zip(supertype.type_arguments())
                .for_each(|(variable, ty)| bindings.infer_bindings(resolver, variable, ty));
        }
        bindings
    }

    pub fn declare_variables(&mut self, variables: &[Type]) {
        self.0.extend(variables.iter().filter_map(|variable| match variable {
            Type::Variable(name, _) => Some((*name, None)),
            _ => None,
        }));
    }

    /// Binds the unbound variables in `pattern` to the matching parts of `actual`.
    pub fn infer_bindings(&mut self, resolver: &dyn Resolver, pattern: &Type, actual: &Type) {
        if self.0.iter().all(|(_, bound)| bound.is_some()) || matches!(actual, Type::Unknown | Type::Null | Type::Void)
        {
            return;
        }
        match (pattern, actual) {
            (Type::Variable(name, _), _) => {
                if let Some((_, unbound @ None)) = self.0.iter_mut().rfind(|(declared, _)| declared == name) {
                    *unbound = Some(resolver.box_type(actual).truncate_arguments());
                }
            }
            (Type::Array(pattern), Type::Array(actual)) => self.infer_bindings(resolver, pattern, actual),
            (Type::Class(class, Some(patterns)), _) => {
                let supertype = resolver.as_supertype(actual, *class).unwrap_or(Type::Unknown);
                patterns
                    .iter()
                    .zip(supertype.type_arguments())
                    .for_each(|(pattern, actual)| self.infer_bindings(resolver, pattern, actual));
            }
            _ => {}
        }
    }

    /// An unbound variable becomes its bound, or unknown.
    pub fn substitute(&self, ty: &Type) -> Type {
        if self.0.is_empty() {
            return ty.clone();
        }
        ty.substitute(&|name, bound| {
            let (_, binding) = self.0.iter().rfind(|(declared, _)| *declared == name)?;
            Some(binding.clone().unwrap_or(bound.map_or(Type::Unknown, Type::raw)))
        })
    }
}
