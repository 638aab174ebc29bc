//! The facts that follow from one fact, apart from virtual dispatch.

use super::folding::{BranchFolder, Operation};
use super::is_in_scope;
use super::{Fact, ImageModel, Node, Phase, Scope};
use clinit_database::{ClassOrigin, Program};
use clinit_ir::{AccessFlags, CallKind, Callee, ClassId, Constant, MethodId, Name, Op, Span, Type, name};

pub struct Successors<'a> {
    program: &'a Program,
    model: &'a dyn ImageModel,
    scope: Scope,
    folder: BranchFolder<'a>,
}

impl<'a> Successors<'a> {
    pub fn new(program: &'a Program, model: &'a dyn ImageModel, scope: Scope) -> Self {
        Self { program, model, scope, folder: BranchFolder::new(program, model) }
    }

    /// Each with its span in the method, if `fact` is a direct call.
    pub fn list(&self, (fact, phase): Node) -> Vec<(Node, Span)> {
        if !fact.class().is_some_and(|class| is_in_scope(self.program, self.scope, class)) {
            return Vec::new();
        }
        let implicit = |facts: Vec<Fact>, phase| facts.into_iter().map(move |fact| ((fact, phase), Span::default()));
        match fact {
            Fact::Initialize(class) if phase == Phase::Image && self.model.is_initialized_at_build_time(class) => {
                implicit(vec![fact], Phase::Builder).collect()
            }
            Fact::Initialize(class) => {
                let supertypes = self.program.hierarchy().list_initialized_supertypes(class);
                let initializer = self.program.declarations().static_initializer(class);
                let mut facts = Vec::from_iter(initializer.map(Fact::DirectCall));
                if phase == Phase::Builder && initializer.is_some() {
                    for (other, is_instantiated) in self.model.list_reflective_triggers(class) {
                        facts.push(Fact::Initialize(other));
                        facts.extend(
                            is_instantiated.then(|| self.list_instantiation_facts(other)).into_iter().flatten(),
                        );
                    }
                }
                let inherited = supertypes
                    .into_iter()
                    .map(|supertype| self.create_inherited_node(class, (Fact::Initialize(supertype), phase)));
                inherited.chain(implicit(facts, phase)).collect()
            }
            Fact::Instantiate(class) if self.scope != Scope::Dependencies => {
                // A library may call these at any time, also on an object from the image heap.
                let callbacks = implicit(self.list_callbacks(class), Phase::Image);
                let ancestors = self.program.hierarchy().ancestors(class).iter().copied();
                let inherited = ancestors.filter(|&ancestor| self.has_origin(ancestor, ClassOrigin::Dependency));
                callbacks
                    .chain(
                        inherited
                            .map(|ancestor| self.create_inherited_node(class, (Fact::Instantiate(ancestor), phase))),
                    )
                    .collect()
            }
            Fact::Instantiate(class) => implicit(self.list_callbacks(class), phase).collect(),
            Fact::Reflect(class) => {
                let mut facts = list_reflective_facts(self.program, class);
                if self.scope != Scope::Dependencies && self.model.generates_metadata() {
                    facts.extend(self.list_signature_classes(class).into_iter().map(Fact::Reflect));
                }
                implicit(facts, phase).collect()
            }
            Fact::DirectCall(method) if phase == Phase::Builder || !self.model.is_substituted(method) => {
                self.list_method_successors(method, phase)
            }
            _ => Vec::new(),
        }
    }

    /// The declaration of an application `class` is where it starts to use its supertypes.
    fn create_inherited_node(&self, class: ClassId, node: Node) -> (Node, Span) {
        (
            node,
            if self.scope == Scope::Dependencies {
                Span::default()
            } else {
                self.program.declarations().header(class).span
            },
        )
    }

    fn list_instantiation_facts(&self, class: ClassId) -> impl Iterator<Item = Fact> {
        let constructors = self.program.declarations().overloads(class, name!("<init>")).map(Fact::DirectCall);
        [Fact::Initialize(class), Fact::Instantiate(class)].into_iter().chain(constructors)
    }

    fn has_origin(&self, class: ClassId, origin: ClassOrigin) -> bool {
        self.program.classes().origin(class) == origin
    }

    /// The methods of `class` that code outside the scope may call.
    fn list_callbacks(&self, class: ClassId) -> Vec<Fact> {
        let (hierarchy, members) = (self.program.hierarchy(), self.program.members());
        let declarations = self.program.declarations();
        let (inside, outside): (Vec<ClassId>, Vec<ClassId>) =
            hierarchy.ancestors(class).iter().partition(|&&ancestor| is_in_scope(self.program, self.scope, ancestor));
        let has_unknown_supertype = self.scope != Scope::Dependencies && !hierarchy.is_complete(class);
        let is_callback = |&method: &MethodId| {
            let mut inherited = outside.iter().flat_map(|&ancestor| declarations.overloads(ancestor, method.name));
            let is_virtual =
                || !declarations.signature(method).flags.intersects(AccessFlags::STATIC | AccessFlags::PRIVATE);
            ((has_unknown_supertype && is_virtual()) || inherited.any(|other| members.overrides(method, other)))
                && members.resolve_virtual_call(class, method) == Some(method)
        };
        let methods = inside.into_iter().flat_map(|ancestor| declarations.methods(ancestor));
        let methods = methods.filter(|method| !method.name.starts_with('<') && method.name != name!("finalize"));
        methods.filter(is_callback).map(Fact::DirectCall).collect()
    }

    /// The application classes in the member signatures of `class`, which a framework may bind data to.
    fn list_signature_classes(&self, class: ClassId) -> Vec<ClassId> {
        let declarations = self.program.declarations();
        let methods = declarations.methods(class).filter(|method| !method.name.starts_with('<'));
        let signatures = methods.map(|method| declarations.signature(method));
        let fields = declarations.fields(class).iter().filter(|field| !field.flags.contains(AccessFlags::STATIC));
        let mut types: Vec<&Type> = fields.map(|field| &field.ty).collect();
        for signature in
            signatures.filter(|signature| !signature.flags.intersects(AccessFlags::PRIVATE | AccessFlags::STATIC))
        {
            types.extend(signature.parameters.iter().chain([&signature.return_type]));
        }
        let mut classes = Vec::new();
        while let Some(ty) = types.pop() {
            types.extend(ty.element_type());
            if let Type::Class(class, arguments) = ty {
                types.extend(arguments.iter().flat_map(|arguments| arguments.iter()));
                classes.extend(self.has_origin(*class, ClassOrigin::Main).then_some(*class));
            }
        }
        classes
    }

    fn list_method_successors(&self, method: MethodId, phase: Phase) -> Vec<(Node, Span)> {
        let operations = self.folder.list_live_operations(method, phase);
        let reflection = ReflectiveCalls::find(&operations);
        let mut successors = Vec::new();
        for Operation { op, span, is_deferred } in &operations {
            let mut add = |fact: Fact| {
                let fact = match fact.class() {
                    Some(class) if self.program.classes().is_platform(class) && !is_tracked_in_jdk(fact) => {
                        Fact::Reference(class)
                    }
                    _ => fact,
                };
                successors.push(((fact, phase), *span));
                if *is_deferred && phase == Phase::Builder {
                    successors.push(((fact, Phase::Image), *span));
                }
            };
            match op {
                Op::Constant(constant) => self.visit_constant(method, constant, &reflection, &mut add),
                _ => self.visit_operation(method, op, &mut add),
            }
        }
        successors
    }

    fn visit_operation(&self, caller: MethodId, op: &Op, add: &mut impl FnMut(Fact)) {
        let is_application = self.scope != Scope::Dependencies;
        match *op {
            Op::New(class) => [Fact::Initialize(class), Fact::Instantiate(class)].into_iter().for_each(add),
            Op::Initialize(class) => add(Fact::Initialize(class)),
            Op::PutStatic(field) => add(Fact::Initialize(field.class)),
            Op::GetStatic(field) => [Fact::Initialize(field.class), Fact::Read(field)].into_iter().for_each(add),
            Op::Call(CallKind::Static, Callee::Method(callee)) | Op::InvokeDynamic(Callee::Method(callee)) => {
                [Fact::Initialize(callee.class), Fact::DirectCall(callee)].into_iter().for_each(add);
            }
            Op::Call(CallKind::Special, Callee::Method(callee)) => add(Fact::DirectCall(callee)),
            Op::Call(CallKind::Virtual, Callee::Method(callee)) => {
                let flags = self.program.declarations().signature(callee).flags;
                let is_bound = flags.intersects(AccessFlags::PRIVATE | AccessFlags::FINAL);
                // Injection and generated code give the application objects whose creation is not visible.
                if is_bound || is_application {
                    add(Fact::DirectCall(callee));
                }
                if !is_bound {
                    add(Fact::VirtualCall(callee));
                }
            }
            Op::Call(_, Callee::Missing { owner, name }) if is_application => {
                let owner = owner.and_then(|owner| self.program.classes().find(&owner, caller.class));
                // A generated member, such as Lombok's, may use any other.
                match owner.filter(|&owner| self.has_origin(owner, ClassOrigin::Main)) {
                    Some(owner) => add(Fact::Reflect(owner)),
                    None if name != name!("<init>") => add(Fact::UnresolvedCall(name)),
                    None => {}
                }
            }
            Op::Lambda { interface: Some(interface), .. } => add(Fact::Instantiate(interface)),
            _ => {}
        }
    }

    /// The builder resolves a reflective call whose arguments are constants. This pairs all constants of a method.
    fn visit_constant(
        &self,
        caller: MethodId,
        constant: &Constant,
        calls: &ReflectiveCalls,
        add: &mut impl FnMut(Fact),
    ) {
        let (hierarchy, declarations) = (self.program.hierarchy(), self.program.declarations());
        let class = match constant {
            Constant::Class(_, class) => *class,
            Constant::Str(name) if calls.loads_class => self.program.classes().find(name, caller.class),
            _ => None,
        };
        let Some(class) = class else { return };
        add(if matches!(constant, Constant::Str(_)) { Fact::Initialize(class) } else { Fact::Reference(class) });
        if self.model.generates_metadata()
            && self.has_origin(class, ClassOrigin::Main)
            && hierarchy.top_level_class(class) != hierarchy.top_level_class(caller.class)
        {
            add(Fact::Reflect(class));
        }
        if calls.instantiates && !declarations.header(class).flags.contains(AccessFlags::ABSTRACT) {
            self.list_instantiation_facts(class).for_each(&mut *add);
        }
        for &name in &calls.member_names {
            let field = self.program.members().find_field(class, name).map(Fact::Read);
            for fact in declarations.overloads(class, name).map(Fact::DirectCall).chain(field) {
                [Fact::Initialize(class), fact].into_iter().for_each(&mut *add);
            }
        }
    }
}

/// Of other facts about the JDK only the class matters. An image that looks up an MBean server contains the builder's.
fn is_tracked_in_jdk(fact: Fact) -> bool {
    matches!(fact, Fact::VirtualCall(_))
        || matches!(fact, Fact::DirectCall(method) if method.name.ends_with("MBeanServer"))
}

/// The kinds of reflection that one method uses.
struct ReflectiveCalls {
    loads_class: bool,
    instantiates: bool,
    /// Its string constants, if it looks up a method or field.
    member_names: Vec<Name>,
}

impl ReflectiveCalls {
    fn find(operations: &[Operation]) -> Self {
        let calls_any = |names: &[Name]| {
            operations
                .iter()
                .any(|operation| matches!(operation.op, Op::Call(_, callee) if names.contains(&callee.name())))
        };
        let lookups = [
            name!("getMethod"),
            name!("getDeclaredMethod"),
            name!("getField"),
            name!("getDeclaredField"),
            name!("findStatic"),
            name!("findVirtual"),
        ];
        let strings = operations.iter().filter_map(|operation| match &operation.op {
            Op::Constant(Constant::Str(text)) => Some(Name::from(text)),
            _ => None,
        });
        Self {
            loads_class: calls_any(&[name!("forName"), name!("loadClass"), name!("findClass")]),
            instantiates: calls_any(&[name!("newInstance"), name!("findConstructor")]),
            member_names: if calls_any(&lookups) { strings.collect() } else { Vec::new() },
        }
    }
}

/// The uses of `class` by code that is not visible: of every member that is not private, or has an annotation.
fn list_reflective_facts(program: &Program, class: ClassId) -> Vec<Fact> {
    let declarations = program.declarations();
    let is_exposed = |&method: &MethodId| match method.name.as_str() {
        "<clinit>" | "<fields>" => false,
        // A lambda's body is reached through the method that creates it.
        name if name.starts_with("lambda$") => false,
        "<init>" | "readObject" | "writeObject" | "readResolve" | "writeReplace" => true,
        _ => {
            !declarations.signature(method).flags.intersects(AccessFlags::PRIVATE | AccessFlags::SYNTHETIC)
                || !declarations.read_method_annotations(method).is_empty()
        }
    };
    let methods = declarations.methods(class).filter(is_exposed).map(Fact::DirectCall);
    let superclass =
        program.hierarchy().superclass(class).filter(|&it| program.classes().origin(it) == ClassOrigin::Main);
    let own = [Fact::Initialize(class), Fact::Instantiate(class)];
    own.into_iter().chain(methods).chain(superclass.map(Fact::Reflect)).collect()
}
