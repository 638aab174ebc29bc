//! The header, fields and method signatures of each class, read from its front end once.

use crate::class_cache::{ClassCache, get_or_init_acyclic};
use crate::class_table::ClassTable;
use crate::loader::{FrontEnd, Loader};
use clinit_ir::{
    AccessFlags, Annotation, ClassHeader, ClassId, CodeLocation, Constant, Field, FieldId, LoweredMethod, MethodId,
    MethodOrigin, MethodSignature, Name, Type, name,
};
use clinit_source::SourceClass;
use std::sync::{Mutex, OnceLock};
use ustr::UstrMap;

#[derive(Clone, Copy)]
pub struct Declarations<'p> {
    pub(crate) loader: Loader<'p>,
    pub(crate) cache: &'p ClassCache<ClassData>,
}

#[derive(Default)]
pub(crate) struct ClassData {
    pub header: OnceLock<ClassHeader>,
    pub fields: OnceLock<FieldTable>,
    pub methods: OnceLock<UstrMap<Vec<MethodData>>>,
    /// The resolution of each simple type name in the class's body.
    type_names: Mutex<UstrMap<Option<Type>>>,
}

pub(crate) struct FieldTable {
    pub fields: Box<[Field]>,
    index_by_name: UstrMap<u32>,
    /// Parallel to `fields`.
    pub constants: Box<[OnceLock<FieldConstant>]>,
}

/// A field's constant value, and the member names that it depends on.
type FieldConstant = (Option<Constant>, Box<[Name]>);

pub(crate) struct MethodData {
    pub origin: MethodOrigin,
    pub signature: OnceLock<Box<MethodSignature>>,
    pub lowered: OnceLock<Option<Box<LoweredMethod>>>,
}

impl<'p> Declarations<'p> {
    pub(crate) fn classes(&self) -> &'p ClassTable {
        self.loader.classes
    }

    /// Empty while the header itself is being resolved, which cyclic inheritance causes.
    pub fn header(&self, class: ClassId) -> &'p ClassHeader {
        static EMPTY: OnceLock<ClassHeader> = OnceLock::new();
        let read_header = || match self.loader.select_front_end(class) {
            FrontEnd::Jdk(indexed) => indexed.read_header(&self.loader.create_linker(class)),
            FrontEnd::Source(source) => source.resolve_header(),
            FrontEnd::Bytecode(file) => file.read_header(&self.loader.create_linker(class)),
            FrontEnd::Unreadable => ClassHeader { superclass: Some(Type::Unknown), ..ClassHeader::default() },
        };
        get_or_init_acyclic(&self.cache.get(class).header, read_header)
            .unwrap_or_else(|| EMPTY.get_or_init(ClassHeader::default))
    }

    /// The location of the name of `class` in its declaration.
    pub fn class_location(&self, class: ClassId) -> CodeLocation {
        CodeLocation { class, span: self.header(class).span }
    }

    pub fn read_class_annotations(&self, class: ClassId) -> Vec<Annotation> {
        let source = self.loader.source_class(class);
        source.map_or_else(|| self.header(class).annotations.clone(), SourceClass::evaluate_annotations)
    }

    pub fn read_field_annotations(&self, class: ClassId, field: &Field) -> Vec<Annotation> {
        let source = self.loader.source_class(class);
        source.map_or_else(|| field.annotations.clone(), |source| source.evaluate_member_annotations(field.span))
    }

    pub fn read_method_annotations(&self, method: MethodId) -> Vec<Annotation> {
        let (signature, source) = (self.signature(method), self.loader.source_class(method.class));
        source
            .map_or_else(|| signature.annotations.clone(), |source| source.evaluate_member_annotations(signature.span))
    }

    pub fn fields(&self, class: ClassId) -> &'p [Field] {
        &self.field_table(class).fields
    }

    /// `None` also for the synthetic fields of inner classes in source.
    pub fn field(&self, id: FieldId) -> Option<&'p Field> {
        let table = (id.class != ClassId::UNKNOWN).then(|| self.field_table(id.class))?;
        table.index_by_name.get(&id.name).map(|&index| &table.fields[index as usize])
    }

    /// Whether the modifiers and type of `field` are those of a static constant variable (JLS 4.12.4).
    pub fn may_be_constant(&self, field: &Field) -> bool {
        let is_string = |class| self.classes().name(class) == name!("java.lang.String");
        field.flags.contains(AccessFlags::STATIC | AccessFlags::FINAL)
            && (matches!(field.ty, Type::Primitive(_)) || field.ty.class().is_some_and(is_string))
    }

    /// The value of a static constant variable, whose use does not initialize its class.
    pub fn constant(&self, id: FieldId) -> Option<&'p Constant> {
        let table = self.field_table(id.class);
        let index = *table.index_by_name.get(&id.name)? as usize;
        let field = Some(&table.fields[index]).filter(|field| self.may_be_constant(field))?;
        let read_constant = || match self.loader.select_front_end(id.class) {
            FrontEnd::Jdk(indexed) => (indexed.read_constant(id.name), Box::default()),
            FrontEnd::Source(source) => source.evaluate_constant(field),
            FrontEnd::Bytecode(file) => (file.read_constant(id.name), Box::default()),
            FrontEnd::Unreadable => FieldConstant::default(),
        };
        get_or_init_acyclic(&table.constants[index], read_constant)?.0.as_ref()
    }

    /// The methods that `class` declares, sorted by name.
    pub fn methods(&self, class: ClassId) -> impl Iterator<Item = MethodId> + use<'p> {
        let (declarations, mut names) = (*self, Vec::from_iter(self.method_table(class).keys().copied()));
        names.sort_unstable();
        names.into_iter().flat_map(move |name| declarations.overloads(class, name))
    }

    /// The methods with this `name` that `class` declares.
    pub fn overloads(&self, class: ClassId, name: Name) -> impl Iterator<Item = MethodId> + use<> {
        let count = self.method_table(class).get(&name).map_or(0, Vec::len);
        (0..count as u32).map(move |overload_index| MethodId { class, name, overload_index })
    }

    pub fn static_initializer(&self, class: ClassId) -> Option<MethodId> {
        self.overloads(class, name!("<clinit>")).next()
    }

    pub fn find_method_by_origin(&self, class: ClassId, name: Name, origin: MethodOrigin) -> Option<MethodId> {
        self.overloads(class, name).find(|&method| self.method_data(method).origin == origin)
    }

    pub fn signature(&self, id: MethodId) -> &'p MethodSignature {
        let method = self.method_data(id);
        method.signature.get_or_init(|| {
            let linker = self.loader.create_linker(id.class);
            Box::new(match (self.loader.select_front_end(id.class), method.origin) {
                (FrontEnd::Source(source), origin) => source.resolve_signature(origin),
                (FrontEnd::Jdk(jdk), MethodOrigin::Declared(index)) => jdk.read_signature(index as usize, &linker),
                (FrontEnd::Bytecode(file), MethodOrigin::Declared(index)) => {
                    file.read_signature(index as usize, &linker)
                }
                _ => unreachable!("only a source class has implicit methods, and an unreadable class has no methods"),
            })
        })
    }

    /// Memoizes `resolve`, which resolves the simple type `name` in the body of `class`.
    pub(crate) fn resolve_type_name_cached(
        &self,
        class: ClassId,
        name: Name,
        resolve: &dyn Fn() -> Option<Type>,
    ) -> Option<Type> {
        let data = self.cache.get(class);
        let lock_names = || data.type_names.lock().expect("the lock is not poisoned");
        if let Some(cached) = lock_names().get(&name) {
            return cached.clone();
        }
        let resolved = resolve();
        // While the header is being resolved, inherited member types are not in scope yet.
        if data.header.get().is_some() {
            lock_names().insert(name, resolved.clone());
        }
        resolved
    }

    pub(crate) fn method_data(&self, id: MethodId) -> &'p MethodData {
        &self.method_table(id.class)[&id.name][id.overload_index as usize]
    }

    fn field_table(&self, class: ClassId) -> &'p FieldTable {
        self.cache.get(class).fields.get_or_init(|| {
            let fields = match self.loader.select_front_end(class) {
                FrontEnd::Jdk(indexed) => indexed.read_fields(&self.loader.create_linker(class)),
                FrontEnd::Source(source) => source.resolve_fields(),
                FrontEnd::Bytecode(file) => file.read_fields(&self.loader.create_linker(class)),
                FrontEnd::Unreadable => Vec::new(),
            };
            FieldTable {
                index_by_name: fields.iter().map(|field| field.name).zip(0..).collect(),
                constants: fields.iter().map(|_| OnceLock::new()).collect(),
                fields: fields.into(),
            }
        })
    }

    fn method_table(&self, class: ClassId) -> &'p UstrMap<Vec<MethodData>> {
        self.cache.get(class).methods.get_or_init(|| {
            let add_origins = |names: Vec<Name>| names.into_iter().zip((0..).map(MethodOrigin::Declared)).collect();
            let methods: Vec<(Name, MethodOrigin)> = match self.loader.select_front_end(class) {
                FrontEnd::Jdk(indexed) => add_origins(indexed.read_method_names()),
                FrontEnd::Source(source) => source.list_methods(),
                FrontEnd::Bytecode(file) => add_origins(file.method_names()),
                FrontEnd::Unreadable => Vec::new(),
            };
            let mut table: UstrMap<Vec<MethodData>> = UstrMap::default();
            for (name, origin) in methods {
                let method = MethodData { origin, signature: OnceLock::new(), lowered: OnceLock::new() };
                table.entry(name).or_insert_with(|| Vec::with_capacity(1)).push(method);
            }
            table
        })
    }
}
