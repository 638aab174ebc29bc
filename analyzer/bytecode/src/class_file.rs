//! Reads the declarations of a class file.

use super::annotations;
use super::annotations::Attributes;
use super::lower::{self, ClassContext, LineNumberTable};
use super::pool::{Pool, replace_overlong_characters, split_member_ref};
use super::signature::SignatureParser;
use crate::error::ReadError;
use clinit_ir::{AccessFlags, ClassHeader, Constant, Field, Linker, MethodCode, MethodSignature, Name, Op, Span, Type};
use noak::reader::attributes::{self, BootstrapMethod, FromAttribute};
use noak::reader::cpool::Item;
use noak::reader::{Class, Method};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// A compiled class. Members are decoded on demand.
pub struct ClassFile(ClassFileCell);

self_cell::self_cell!(
    struct ClassFileCell {
        owner: Vec<u8>,
        #[covariant]
        dependent: ParsedClass,
    }
);

struct ParsedClass<'a> {
    class: Class<'a>,
    name: String,
    methods: Vec<(Name, Method<'a>)>,
    bootstraps: Vec<BootstrapMethod<'a>>,
}

impl ClassFile {
    pub fn parse(mut bytes: Vec<u8>) -> Result<Self, String> {
        replace_overlong_characters(&mut bytes);
        let cell = ClassFileCell::try_new(bytes, |bytes| ParsedClass::new(bytes));
        cell.map(Self).map_err(|error| format!("not a valid class file: {error}"))
    }

    /// The binary name, with dots.
    pub fn name(&self) -> String {
        self.parsed().name.clone()
    }

    pub fn read_source_file_name(&self) -> Option<String> {
        let attribute: attributes::SourceFile = self.find_attribute(&self.class().attributes())?;
        self.pool().read_utf8(attribute.source_file()).ok().map(Cow::into_owned)
    }

    /// The binary names of the classes whose fields or methods this one refers to.
    pub fn list_referenced_classes(&self) -> impl Iterator<Item = String> {
        let mut owners: Vec<_> = self.class().pool().iter().filter_map(split_member_ref).map(|parts| parts.0).collect();
        owners.sort_unstable();
        owners.dedup();
        owners.into_iter().flat_map(|owner| self.pool().read_binary_name(owner)).filter(|name| !name.starts_with('['))
    }

    /// The names of the methods that this class declares or references, with duplicates.
    pub fn list_method_names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let pool = self.pool();
        let methods = pool.0.iter().filter(|item| !matches!(item, Item::FieldRef(_))).filter_map(split_member_ref);
        let referenced = methods.filter_map(move |(_, member)| pool.read_utf8(pool.0.get(member).ok()?.name).ok());
        self.parsed().methods.iter().map(|method| method.0.as_str().into()).chain(referenced)
    }

    /// Whether some `invokedynamic` or dynamic constant has a bootstrap method from outside the JDK.
    pub fn has_custom_bootstrap(&self) -> bool {
        let pool = self.pool();
        let handles = self.parsed().bootstraps.iter().filter_map(|bootstrap| pool.0.get(bootstrap.method_ref()).ok());
        handles
            .filter_map(|handle| Some(pool.read_method_handle(handle).ok()?.1.owner))
            .any(|owner| !owner.starts_with("java/"))
    }

    pub fn read_header(&self, linker: &dyn Linker) -> ClassHeader {
        let (class, pool, scope) = (self.class(), self.pool(), SignatureParser::new(linker));
        let supertype = |index| pool.read_internal_name(index).ok().map(|name| scope.resolve_class(&name));
        let superclass = class.super_class().and_then(supertype);
        let interfaces: Vec<Type> = class.interfaces().iter().flatten().filter_map(supertype).collect();
        let mut header = ClassHeader { superclass, interfaces, ..ClassHeader::default() };
        let generic = self.read_generic_signature(&class.attributes());
        if let Some(generic) = generic.as_deref().and_then(|generic| SignatureParser::new(linker).parse_header(generic))
        {
            // Shading and obfuscation can leave a stale signature that names other supertypes.
            for erased in header.superclass.iter_mut().chain(&mut header.interfaces) {
                let matching = |ty: &&Type| matches!(ty, Type::Class(class, _) if Some(*class) == erased.class());
                if let Some(matching) = generic.superclass.iter().chain(&generic.interfaces).find(matching) {
                    *erased = matching.clone();
                }
            }
            header.type_parameters = generic.type_parameters;
        }
        let (flags, outer) = self.read_nesting();
        let lines = self.parsed().methods.iter().map(|method| self.find_first_line(&method.1));
        ClassHeader {
            flags,
            outer: outer.and_then(|outer| linker.resolve_class(&outer)),
            annotations: annotations::read_annotations(&class.attributes(), pool, linker),
            span: lines.filter(|line| line.start > 0).min().unwrap_or_default(),
            ..header
        }
    }

    pub fn read_fields(&self, linker: &dyn Linker) -> Vec<Field> {
        let (pool, generic) = (self.pool(), self.read_generic_signature(&self.class().attributes()));
        let scope = SignatureParser::for_class(generic.as_deref().unwrap_or_default(), linker);
        let fields = self.class().fields().into_iter().flatten().map(|field| {
            let descriptor = pool.read_utf8(field.descriptor()).unwrap_or_default();
            Field {
                name: Name::from(&pool.read_utf8(field.name()).unwrap_or_default()),
                flags: convert_flags(field.access_flags()),
                ty: scope.parse_field_type(&descriptor, self.read_generic_signature(&field.attributes()).as_deref()),
                annotations: annotations::read_annotations(&field.attributes(), pool, linker),
                span: Span::default(),
            }
        });
        fields.collect()
    }

    /// The value that the JVM gives a static field before the class's initializer runs.
    pub fn read_constant(&self, field: Name) -> Option<Constant> {
        let pool = self.pool();
        let mut fields = self.class().fields().into_iter().flatten();
        let field = fields.find(|candidate| pool.read_utf8(candidate.name()).is_ok_and(|name| field == *name))?;
        let attribute: attributes::ConstantValue = self.find_attribute(&field.attributes())?;
        let constant = pool.read_literal(pool.0.get(attribute.value()).ok()?).ok()?;
        constant.filter(|_| field.access_flags().contains(noak::AccessFlags::STATIC))
    }

    /// In order of declaration, without the bridges that differ from another method only in what they return.
    pub fn method_names(&self) -> Vec<Name> {
        self.parsed().methods.iter().map(|method| method.0).collect()
    }

    /// The name and descriptor of each method, in the order of [`method_names`](Self::method_names).
    pub fn list_method_descriptors(&self) -> impl ExactSizeIterator<Item = (Name, Cow<'_, str>)> {
        let methods = self.parsed().methods.iter();
        methods.map(|(name, method)| (*name, self.pool().read_utf8(method.descriptor()).unwrap_or_default()))
    }

    /// Whether the method at `index` is `synchronized` or has such a block.
    pub fn has_monitor(&self, index: usize) -> bool {
        let method = &self.parsed().methods[index].1;
        let code: Option<attributes::Code> = self.find_attribute(&method.attributes());
        let mut instructions = code.iter().flat_map(|code| code.raw_instructions().map_while(Result::ok));
        method.access_flags().contains(noak::AccessFlags::SYNCHRONIZED)
            || instructions.any(|(_, instruction)| matches!(instruction, attributes::RawInstruction::MonitorEnter))
    }

    /// `index` is an index into [`method_names`](Self::method_names).
    pub fn read_signature(&self, index: usize, linker: &dyn Linker) -> MethodSignature {
        let (pool, method) = (self.pool(), &self.parsed().methods[index].1);
        let (flags, descriptor) =
            (convert_flags(method.access_flags()), pool.read_utf8(method.descriptor()).unwrap_or_default());
        let (class_signature, method_signature) = (
            self.read_generic_signature(&self.class().attributes()),
            self.read_generic_signature(&method.attributes()),
        );
        let scope = SignatureParser::for_class(class_signature.as_deref().unwrap_or_default(), linker);
        // `lower_method` reports a malformed descriptor.
        let (type_parameters, parameters, return_type) =
            match scope.parse_method(flags, &descriptor, method_signature.as_deref()) {
                Some(signature) => (signature.type_parameters, signature.parameters, signature.return_type),
                None => (Vec::new(), Vec::new(), Type::Unknown),
            };
        let annotations = annotations::read_annotations(&method.attributes(), pool, linker);
        MethodSignature {
            flags,
            type_parameters,
            parameters,
            return_type,
            annotations,
            span: self.find_first_line(method),
        }
    }

    /// `None` for an abstract or native method.
    pub fn lower_method(&self, index: usize, linker: &dyn Linker) -> Result<Option<MethodCode>, String> {
        let (name, method) = &self.parsed().methods[index];
        lower::lower_method(method, self.context(linker))
            .map_err(|error| format!("cannot read the method `{name}`: {error}"))
    }

    /// The instructions of [`lower_method`](Self::lower_method) that name a class, a member or a constant, without their operands.
    pub fn list_references(&self, index: usize, linker: &dyn Linker) -> Result<Vec<(Op, Span)>, String> {
        let (name, method) = &self.parsed().methods[index];
        let Some(code) = self.find_attribute(&method.attributes()) else { return Ok(Vec::new()) };
        lower::list_references(&code, self.context(linker))
            .map_err(|error| format!("cannot read the method `{name}`: {error}"))
    }

    fn context<'a>(&'a self, linker: &'a dyn Linker) -> ClassContext<'a> {
        ClassContext { pool: self.pool(), bootstraps: &self.parsed().bootstraps, linker }
    }

    /// The source-level access flags of the class, and the name of its enclosing class.
    fn read_nesting(&self) -> (AccessFlags, Option<String>) {
        let (class, pool) = (self.class(), self.pool());
        let inner_classes: Option<attributes::InnerClasses> = self.find_attribute(&class.attributes());
        let mut inner_classes = inner_classes.into_iter().flat_map(|attribute| attribute.classes()).flatten();
        let inner_entry = inner_classes.find(|inner| inner.inner_class() == class.this_class());
        let enclosing: Option<attributes::EnclosingMethod> = self.find_attribute(&class.attributes());
        let declared_in = inner_entry.as_ref().and_then(|inner_entry| inner_entry.outer_class());
        let mut flags = match &inner_entry {
            Some(inner_entry) => convert_flags(inner_entry.inner_access_flags()),
            // On a class, the bit of `SYNCHRONIZED` is `ACC_SUPER`.
            None => (convert_flags(class.access_flags()) - AccessFlags::SYNCHRONIZED) | AccessFlags::STATIC,
        };
        flags.set(AccessFlags::INTERFACE, class.access_flags().contains(noak::AccessFlags::INTERFACE));
        flags.set(AccessFlags::LOCAL, enclosing.is_some() || (inner_entry.is_some() && declared_in.is_none()));
        let superclass = class.super_class().and_then(|index| pool.read_internal_name(index).ok());
        flags.set(AccessFlags::RECORD, superclass.is_some_and(|name| name == "java/lang/Record"));
        let outer = declared_in.or(enclosing.map(|attribute| attribute.class()));
        (flags, outer.and_then(|outer| pool.read_binary_name(outer).ok()).filter(|outer| *outer != self.parsed().name))
    }

    fn find_first_line<'a>(&'a self, method: &Method<'a>) -> Span {
        self.find_attribute(&method.attributes())
            .map(|code| LineNumberTable::read(&code, self.pool()).first_span())
            .unwrap_or_default()
    }

    fn read_generic_signature<'a>(&'a self, attributes: &Attributes<'a>) -> Option<Cow<'a, str>> {
        self.pool().read_utf8(self.find_attribute::<attributes::Signature>(attributes)?.signature()).ok()
    }

    fn find_attribute<'a, A: FromAttribute<'a>>(&'a self, attributes: &Attributes<'a>) -> Option<A> {
        attributes.find_attribute(self.class().pool()).ok()?
    }

    fn pool(&self) -> Pool<'_> {
        Pool(self.class().pool())
    }

    fn class(&self) -> &Class<'_> {
        &self.parsed().class
    }

    fn parsed(&self) -> &ParsedClass<'_> {
        self.0.borrow_dependent()
    }
}

impl<'a> ParsedClass<'a> {
    fn new(bytes: &'a [u8]) -> Result<Self, ReadError> {
        let class = Class::new(bytes)?;
        let pool = Pool(class.pool());
        let name = pool.read_binary_name(class.this_class())?;
        for supertype in class.super_class().map(Ok).into_iter().chain(class.interfaces()) {
            pool.read_internal_name(supertype?)?;
        }
        let mut methods = Vec::new();
        for method in class.methods() {
            let method = method?;
            methods.push((Name::from(&pool.read_utf8(method.name())?), method));
        }
        drop_return_type_bridges(&mut methods, &class);
        methods.shrink_to_fit();
        let bootstraps: Option<attributes::BootstrapMethods> = class.attributes().find_attribute(class.pool())?;
        let bootstraps = bootstraps.into_iter().flat_map(|attribute| attribute.methods()).collect::<Result<_, _>>()?;
        Ok(Self { class, name, methods, bootstraps })
    }
}

/// Methods are linked by name and parameter types, so such a bridge would resolve as recursive.
fn drop_return_type_bridges<'a>(methods: &mut Vec<(Name, Method<'a>)>, class: &Class<'a>) {
    let is_bridge = |method: &Method| method.access_flags().contains(noak::AccessFlags::BRIDGE);
    if methods.iter().any(|method| is_bridge(&method.1)) {
        let key = |(name, method): &(Name, Method<'a>)| {
            let descriptor = class.pool().get(method.descriptor()).map(|text| text.content.as_bytes());
            (*name, descriptor.unwrap_or_default().split(|&byte| byte == b')').next())
        };
        let non_bridges: FxHashSet<_> = methods.iter().filter(|method| !is_bridge(&method.1)).map(key).collect();
        methods.retain(|method| !is_bridge(&method.1) || !non_bridges.contains(&key(method)));
    }
}

fn convert_flags(access: noak::AccessFlags) -> AccessFlags {
    AccessFlags::from_bits_truncate(access.bits().into())
}
