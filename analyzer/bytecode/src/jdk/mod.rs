//! The public API of the JDK, embedded so that linting needs no JDK. `scripts/jdk-index` generates `index.txt`.
//!
//! The index starts with a line `name length` for each class. After an empty line come their records, in the same
//! order and of those lengths in bytes. Flags are hexadecimal, and types are written as in a class file:
//!
//! ```text
//! flags outer-or-dash [signature]        the class
//! flags name type [constant]             each field
//! flags name [descriptor] signature      each method
//! ```

use crate::signature::SignatureParser;
use clinit_ir::{AccessFlags, ClassHeader, Constant, Field, Linker, MethodSignature, Name, Span};

const INDEX: &str = include_str!("index.txt");

/// Every class of the index, without reading any member.
pub fn list_classes() -> impl Iterator<Item = JdkClass> {
    let table_end = memchr::memmem::find(INDEX.as_bytes(), b"\n\n").expect("the index has a table") + 1;
    let (mut line_start, mut record_start) = (0, table_end + 1);
    memchr::memchr_iter(b'\n', &INDEX.as_bytes()[..table_end]).map(move |line_end| {
        let line = &INDEX[std::mem::replace(&mut line_start, line_end + 1)..line_end];
        let space = line.bytes().rposition(|byte| byte == b' ').expect("a length follows the name");
        let length: usize = line[space + 1..].parse().expect("a length is a number");
        record_start += length;
        JdkClass { name: &line[..space], record_range: (record_start - length, record_start) }
    })
}

#[derive(Clone, Copy, Debug)]
pub struct JdkClass {
    name: &'static str,
    /// Offsets, since slicing a string reads the bytes at its ends.
    record_range: (usize, usize),
}

impl JdkClass {
    /// The binary name, with dots.
    pub fn name(&self) -> &'static str {
        self.name
    }

    pub fn read_header(&self, linker: &dyn Linker) -> ClassHeader {
        let line = self.class_line();
        let header =
            SignatureParser::new(linker).parse_header(line.descriptor).expect("the index has valid signatures");
        ClassHeader {
            flags: line.flags,
            outer: (line.name != "-").then(|| linker.resolve_class(line.name)).flatten(),
            ..header
        }
    }

    pub fn read_fields(&self, linker: &dyn Linker) -> Vec<Field> {
        let scope = SignatureParser::for_class(self.class_line().descriptor, linker);
        let field = |line: IndexLine| Field {
            name: line.name.into(),
            flags: line.flags,
            ty: scope.parse_field_type(line.descriptor, None),
            annotations: Vec::new(),
            span: Span::default(),
        };
        self.member_lines().filter(|line| !line.is_method()).map(field).collect()
    }

    /// The value of a static field that is a compile-time constant.
    pub fn read_constant(&self, field: Name) -> Option<Constant> {
        let line = self.member_lines().find(|line| field == line.name && !line.is_method())?;
        let literal = line.suffix.filter(|_| line.flags.contains(AccessFlags::STATIC))?;
        match line.descriptor {
            "F" | "D" => literal.parse().ok().map(|number: f64| Constant::Float(number.to_bits())),
            "Ljava/lang/String;" => serde_json::from_str(literal).ok().map(|text: String| Constant::Str(text.into())),
            _ => literal.parse().ok().map(Constant::Int),
        }
    }

    pub fn read_method_names(&self) -> Vec<Name> {
        self.member_lines().filter(IndexLine::is_method).map(|line| line.name.into()).collect()
    }

    /// `index` is an index into [`read_method_names`](Self::read_method_names).
    pub fn read_signature(&self, index: usize, linker: &dyn Linker) -> MethodSignature {
        let line = self.member_lines().filter(IndexLine::is_method).nth(index).expect("the class has this method");
        let scope = SignatureParser::for_class(self.class_line().descriptor, linker);
        scope.parse_method(line.flags, line.descriptor, line.suffix).expect("the index has valid descriptors")
    }

    fn class_line(&self) -> IndexLine {
        self.lines().next().expect("a record starts with its class")
    }

    fn member_lines(&self) -> impl Iterator<Item = IndexLine> {
        self.lines().skip(1)
    }

    fn lines(&self) -> impl Iterator<Item = IndexLine> {
        INDEX[self.record_range.0..self.record_range.1].lines().map(IndexLine::parse)
    }
}

struct IndexLine {
    flags: AccessFlags,
    name: &'static str,
    descriptor: &'static str,
    suffix: Option<&'static str>,
}

impl IndexLine {
    fn parse(text: &'static str) -> Self {
        let mut columns = text.splitn(4, ' ');
        let mut read_next_column = || columns.next().unwrap_or_default();
        let flags = AccessFlags::from_bits_truncate(
            u32::from_str_radix(read_next_column(), 16).expect("flags are hexadecimal"),
        );
        Self { flags, name: read_next_column(), descriptor: read_next_column(), suffix: columns.next() }
    }

    fn is_method(&self) -> bool {
        self.descriptor.starts_with(['(', '<'])
    }
}
