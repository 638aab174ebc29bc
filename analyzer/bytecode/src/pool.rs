//! Lookups in a constant pool.

use crate::error::ReadError;
use clinit_ir::{Constant, Linker, Primitive};
use noak::reader::cpool::{Class, ConstantPool, Index, Item, MethodHandle, MethodKind, NameAndType, Utf8};
use std::borrow::Cow;

/// A symbolic reference to a field or method.
pub struct MemberRef<'a> {
    /// An internal name, with slashes, or the descriptor of an array.
    pub owner: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
}

#[derive(Clone, Copy)]
pub struct Pool<'a>(pub &'a ConstantPool<'a>);

impl<'a> Pool<'a> {
    pub fn item(self, index: u16) -> Result<&'a Item<'a>, ReadError> {
        Ok(self.0.get(Index::new(index)?)?)
    }

    pub fn read_utf8(self, index: Index<Utf8<'a>>) -> Result<Cow<'a, str>, ReadError> {
        let text = self.0.get(index)?.content;
        Ok(text.to_str().map_or_else(|| text.chars_lossy().collect(), Cow::Borrowed))
    }

    pub fn read_internal_name(self, index: Index<Class<'a>>) -> Result<Cow<'a, str>, ReadError> {
        self.read_utf8(self.0.get(index)?.name)
    }

    pub fn read_binary_name(self, index: Index<Class<'a>>) -> Result<String, ReadError> {
        Ok(self.read_internal_name(index)?.replace('/', "."))
    }

    pub fn read_descriptor(self, index: Index<NameAndType<'a>>) -> Result<Cow<'a, str>, ReadError> {
        self.read_utf8(self.0.get(index)?.descriptor)
    }

    pub fn read_member_ref(self, item: &Item<'a>) -> Result<MemberRef<'a>, ReadError> {
        let (owner, name_and_type) = split_member_ref(item).ok_or("a field or method reference is malformed")?;
        let name = self.read_utf8(self.0.get(name_and_type)?.name)?;
        Ok(MemberRef { owner: self.read_internal_name(owner)?, name, descriptor: self.read_descriptor(name_and_type)? })
    }

    pub fn read_method_handle(self, handle: &MethodHandle<'a>) -> Result<(MethodKind, MemberRef<'a>), ReadError> {
        Ok((handle.kind, self.read_member_ref(self.0.get(handle.reference)?)?))
    }

    /// A number or string; `None` for any other item.
    pub fn read_literal(self, item: &Item<'a>) -> Result<Option<Constant>, ReadError> {
        Ok(Some(match item {
            Item::Integer(number) => Constant::Int(number.value.into()),
            Item::Long(number) => Constant::Int(number.value),
            Item::Float(number) => Constant::Float(f64::from(number.value).to_bits()),
            Item::Double(number) => Constant::Float(number.value.to_bits()),
            Item::String(string) => Constant::Str(self.read_utf8(string.string)?.into()),
            _ => return Ok(None),
        }))
    }
}

/// The owner, name and type of a field or method reference.
pub fn split_member_ref<'a>(item: &Item<'a>) -> Option<(Index<Class<'a>>, Index<NameAndType<'a>>)> {
    match item {
        Item::FieldRef(member) => Some((member.class, member.name_and_type)),
        Item::MethodRef(member) => Some((member.class, member.name_and_type)),
        Item::InterfaceMethodRef(member) => Some((member.class, member.name_and_type)),
        _ => None,
    }
}

/// The literal of a class, or of an array by its descriptor.
pub fn create_class_literal(internal_name: &str, linker: &dyn Linker) -> Constant {
    let name = internal_name.replace('/', ".");
    Constant::Class(name.as_str().into(), linker.resolve_class(&name))
}

/// The class literal of `primitive`, or of `void` for `None`.
pub fn create_primitive_literal(primitive: Option<Primitive>) -> Constant {
    Constant::Class(primitive.map_or("void", Primitive::keyword).into(), None)
}

/// Some early compilers encode two-byte characters in three bytes, which the JVM accepts up to Java 1.3 and noak
/// rejects. Replaces each with U+FFFD, which has the same length. Stops at a malformed entry, which noak reports.
pub fn replace_overlong_characters(class: &mut [u8]) -> Option<()> {
    const JAVA_1_3: u16 = 47;
    let read_u16 = |class: &[u8], offset: usize| class.get(offset..)?.first_chunk().copied().map(u16::from_be_bytes);
    let count = read_u16(class, 8).filter(|_| read_u16(class, 6) <= Some(JAVA_1_3))?;
    let (mut slot, mut offset) = (1, 10);
    while slot < u32::from(count) {
        // The tags and sizes of JVMS 4.4.
        let tag = *class.get(offset)?;
        let (slots, size) = match tag {
            1 => (1, 3 + usize::from(read_u16(class, offset + 1)?)),
            3 | 4 | 9..=12 => (1, 5),
            5 | 6 => (2, 9),
            7 | 8 => (1, 3),
            _ => return None,
        };
        for start in (offset + 3..offset + size - 2).filter(|_| tag == 1) {
            if let character @ [0xe0, 0x80..0xa0, _] = class.get_mut(start..start + 3)? {
                char::REPLACEMENT_CHARACTER.encode_utf8(character);
            }
        }
        (slot, offset) = (slot + slots, offset + size);
    }
    Some(())
}
