//! Scans the declarations of a file.

use super::code::EndCondition;
use super::cursor::{Cursor, is_word_byte};
use crate::outline::GeneratedFragment;
use crate::outline::{MemberExtent, MemberKind, Outline, TypeExtent, TypeKind};
use clinit_ir::{AccessFlags, Span};

const MAX_TYPE_DEPTH: u32 = 100;

pub fn scan_outline(text: &str) -> Outline {
    let mut scanner = Scanner::new(text);
    scanner.scan_members(None);
    if scanner.has_top_level_members {
        scanner = Scanner::new(text);
        let implicit = scanner.declare_type(TypeKind::Implicit, Span::default(), Span::default(), None, None);
        scanner.scan_members(Some(implicit));
        scanner.outline.types[0].body.end = text.len() as u32;
    }
    Outline { syntax_error: scanner.cursor.first_error, ..scanner.outline }
}

/// Adds the declarations in `fragments` of `code` to `outline`.
pub fn scan_generated_code(code: &str, fragments: &[GeneratedFragment], outline: &mut Outline) {
    let mut scanner = Scanner { outline: std::mem::take(outline), ..Scanner::new(code) };
    for fragment in fragments {
        scanner.cursor = Cursor::new(&code.as_bytes()[..fragment.span.end as usize], fragment.span.start as usize);
        scanner.scan_members(fragment.owner);
    }
    *outline = scanner.outline;
}

/// The identifiers, keywords and numbers in `span`, excluding comments and quoted literals.
pub fn scan_words(text: &str, span: Span) -> impl Iterator<Item = &[u8]> {
    let mut cursor = Cursor::new(text.as_bytes(), span.start as usize);
    std::iter::from_fn(move || cursor.next_word(span.end as usize))
}

/// The extent of the declarator at `start`. `None` if it has a call, an instantiation or braces, which no constant
/// expression has, and which alone can contain a comma.
pub fn scan_constant_declarator(text: &str, start: u32) -> Option<Span> {
    let mut cursor = Cursor::new(text.as_bytes(), start as usize);
    loop {
        match cursor.peek()? {
            b',' | b';' => return Some(Span::new(start as usize, cursor.offset)),
            b'{' => return None,
            b'"' | b'\'' => cursor.skip_literal(),
            byte if is_word_byte(byte) => {
                let word = cursor.read_word();
                if matches!(cursor.slice(word), b"new" | b"instanceof") || cursor.peek() == Some(b'(') {
                    return None;
                }
            }
            byte => {
                cursor.offset += 1;
                // Type arguments follow the dot of a generic call.
                if byte == b'.' && cursor.peek() == Some(b'<') {
                    return None;
                }
            }
        }
    }
}

/// The parameter count of the method whose name is at `name`, and whether it has variable arity.
pub fn scan_arity(text: &str, name: Span) -> (usize, bool) {
    let mut cursor = Cursor::new(text.as_bytes(), name.end as usize);
    let (mut depth, mut comma_count, mut is_empty, mut is_varargs) = (0, 0, true, false);
    while let Some(byte) = cursor.peek() {
        match byte {
            b'"' | b'\'' => {
                cursor.skip_literal();
                continue;
            }
            b')' | b'{' | b';' if depth <= 1 => break,
            b'(' | b'<' => depth += 1,
            b')' | b'>' => depth -= 1,
            b',' if depth == 1 => comma_count += 1,
            b'.' => is_varargs |= text[cursor.offset..].starts_with("..."),
            _ if is_word_byte(byte) => {
                let word = cursor.read_word();
                // A receiver parameter takes no argument.
                comma_count -= i32::from(cursor.slice(word) == b"this");
                is_empty = false;
                continue;
            }
            _ => {}
        }
        cursor.offset += 1;
    }
    (if is_empty { 0 } else { (comma_count + 1).max(0) as usize }, is_varargs)
}

pub struct Scanner<'t> {
    pub cursor: Cursor<'t>,
    outline: Outline,
    depth: u32,
    /// A top-level method, in a file without other errors, makes it a compact source file.
    has_top_level_members: bool,
}

/// The start of a declaration, up to the token that determines its kind.
#[derive(Default)]
pub struct DeclarationPrefix {
    pub kind: Option<TypeKind>,
    pub name_span: Span,
    is_static: bool,
    has_parameters: bool,
    /// One of `{`, `=`, `;` and `}`, or `None` at the end of the file.
    delimiter: Option<u8>,
}

impl<'t> Scanner<'t> {
    fn new(text: &'t str) -> Self {
        Self {
            cursor: Cursor::new(text.as_bytes(), 0),
            outline: Outline::default(),
            depth: 0,
            has_top_level_members: false,
        }
    }

    fn declare_type(
        &mut self,
        kind: TypeKind,
        name_span: Span,
        header: Span,
        outer: Option<u32>,
        enclosing_member: Option<u32>,
    ) -> u32 {
        let body = Span::new(self.cursor.offset, self.cursor.offset);
        self.outline.types.push(TypeExtent {
            kind,
            name_span,
            header,
            body,
            outer,
            enclosing_member,
            members: Vec::new(),
            added_flags: AccessFlags::empty(),
        });
        self.outline.types.len() as u32 - 1
    }

    /// At the opening brace of a type's body.
    pub fn scan_type_body(&mut self, kind: TypeKind, word: Span, start: usize, outer: Option<u32>, is_local: bool) {
        let brace = self.cursor.offset;
        if self.depth == MAX_TYPE_DEPTH {
            self.cursor.report_error(brace, "classes are nested more than 100 deep");
            self.skip_code(None, EndCondition::MatchingBracket);
            return;
        }
        let enclosing_member =
            outer.filter(|_| is_local).map(|outer| self.outline.types[outer as usize].members.len() as u32);
        let index = self.declare_type(kind, word, Span::new(start, brace), outer, enclosing_member);
        self.cursor.offset += 1;
        self.depth += 1;
        if kind == TypeKind::Enum {
            self.scan_enum_constants(index);
        }
        self.scan_members(Some(index));
        self.depth -= 1;
        if !self.cursor.eat(b'}') {
            self.cursor.report_error(brace, "a `{` is not closed");
        }
        self.outline.types[index as usize].body.end = self.cursor.offset as u32;
    }

    fn scan_members(&mut self, owner: Option<u32>) {
        while let Some(byte) = self.cursor.peek() {
            match byte {
                b'}' if self.depth > 0 => return,
                b'}' => {
                    self.cursor.report_error(self.cursor.offset, "a `}` is unmatched");
                    self.cursor.offset += 1;
                }
                b';' => self.cursor.offset += 1,
                _ if self.depth == 0 && self.scan_preamble() => {}
                _ => self.scan_member(owner),
            }
        }
    }

    fn scan_preamble(&mut self) -> bool {
        let start = self.cursor.offset;
        let keyword = self.cursor.read_word();
        let keyword = self.cursor.slice(keyword);
        if keyword != b"package" && keyword != b"import" {
            self.cursor.offset = start;
            return false;
        }
        // The qualified name ends the declaration even without a semicolon, so that the next class is still scanned.
        loop {
            let word = self.cursor.read_word();
            let word = self.cursor.slice(word);
            if keyword == b"package" {
                self.outline.package.push_str(&String::from_utf8_lossy(word));
            }
            let dot = self.cursor.eat(b'.');
            if dot && keyword == b"package" {
                self.outline.package.push('.');
            }
            if !dot && word != b"static" && word != b"module" {
                break;
            }
        }
        self.cursor.eat(b'*');
        if !self.cursor.eat(b';') {
            self.cursor.report_error(start, "a `;` is missing");
        }
        self.outline.preamble.push(Span::new(start, self.cursor.offset));
        true
    }

    fn scan_member(&mut self, owner: Option<u32>) {
        let start = self.cursor.offset;
        let prefix = self.scan_declaration_prefix();
        let code_start = self.cursor.offset;
        if let (Some(kind), Some(b'{')) = (prefix.kind, prefix.delimiter) {
            return self.scan_type_body(kind, prefix.name_span, start, owner, false);
        }
        let mut may_have_multiple_declarators = false;
        match prefix.delimiter {
            Some(b'{') => _ = self.skip_code(owner, EndCondition::MatchingBracket),
            Some(b'=') => may_have_multiple_declarators = self.skip_code(owner, EndCondition::Semicolon),
            Some(b';') => self.cursor.offset += 1,
            _ => return self.cursor.report_error(start, "a declaration is incomplete"),
        }
        let Some(owner) = owner else {
            self.has_top_level_members |=
                self.cursor.first_error.is_none() && prefix.has_parameters && prefix.delimiter == Some(b'{');
            if !self.has_top_level_members && prefix.delimiter == Some(b'{') {
                self.cursor.report_error(start, "a block is outside any class");
            }
            return;
        };
        let extent = &mut self.outline.types[owner as usize];
        let is_named_as_type = self.cursor.slice(prefix.name_span) == self.cursor.slice(extent.name_span);
        let kind = match (prefix.has_parameters, prefix.delimiter) {
            (true, _) if is_named_as_type && !extent.kind.is_anonymous() => MemberKind::Constructor,
            (true, _) => MemberKind::Method,
            (false, Some(b'{')) if is_named_as_type && extent.kind == TypeKind::Record => {
                MemberKind::CompactConstructor
            }
            (false, Some(b'{')) => MemberKind::Initializer,
            (false, _) => MemberKind::Field,
        };
        let end = self.cursor.offset;
        extent.members.push(MemberExtent {
            kind,
            span: Span::new(start, end),
            code_start: code_start as u32,
            name_span: prefix.name_span,
            is_static: prefix.is_static || (kind == MemberKind::Field && extent.kind.is_interface()),
            may_have_multiple_declarators,
            has_nonliteral_code: kind != MemberKind::Field || contains_nonliteral(self.cursor.bytes, code_start, end),
            added_flags: AccessFlags::empty(),
            is_initializer_moved: false,
        });
    }

    pub fn scan_declaration_prefix(&mut self) -> DeclarationPrefix {
        let mut prefix = DeclarationPrefix::default();
        while let Some(byte) = self.cursor.peek() {
            match byte {
                b'{' | b'=' | b';' | b'}' => return DeclarationPrefix { delimiter: Some(byte), ..prefix },
                b'@' => {
                    if !self.skip_annotation() {
                        (prefix.kind, prefix.name_span) = (Some(TypeKind::Annotation), self.cursor.read_word());
                    }
                }
                b'(' => {
                    prefix.has_parameters = true;
                    self.skip_code(None, EndCondition::MatchingBracket);
                }
                b'"' | b'\'' => self.cursor.skip_literal(),
                _ if is_word_byte(byte) => {
                    let word = self.cursor.read_word();
                    // A no-break space, common in pasted code, would merge a modifier with the next word.
                    if self.cursor.slice(word).windows(2).any(|pair| pair == "\u{a0}".as_bytes()) {
                        self.cursor.report_error(word.start as usize, "a no-break space is used as white space");
                    }
                    if prefix.has_parameters && self.cursor.slice(word) == b"default" {
                        // The default of an annotation element runs to the semicolon, as an initializer does.
                        self.cursor.offset = word.start as usize;
                        return DeclarationPrefix { delimiter: Some(b'='), ..prefix };
                    }
                    if prefix.kind.is_none() && !prefix.has_parameters {
                        prefix.is_static |= self.cursor.slice(word) == b"static";
                        prefix.kind = self.classify_type_keyword(word);
                        prefix.name_span = if prefix.kind.is_some() { self.cursor.read_word() } else { word };
                    }
                }
                _ => self.cursor.offset += 1,
            }
        }
        prefix
    }

    fn classify_type_keyword(&self, word: Span) -> Option<TypeKind> {
        let kind = match self.cursor.slice(word) {
            b"class" => TypeKind::Class,
            b"interface" => TypeKind::Interface,
            b"enum" => TypeKind::Enum,
            b"record" => TypeKind::Record,
            _ => return None,
        };
        let mut lookahead = Cursor::new(self.cursor.bytes, self.cursor.offset);
        let is_named = !lookahead.read_word().range().is_empty();
        (is_named && (kind != TypeKind::Record || matches!(lookahead.peek(), Some(b'(' | b'<')))).then_some(kind)
    }

    /// At an `@`. Skips an annotation, or returns false after `@interface`.
    fn skip_annotation(&mut self) -> bool {
        self.cursor.offset += 1;
        let first = self.cursor.read_word();
        if self.cursor.slice(first) == b"interface" {
            return false;
        }
        while self.cursor.eat(b'.') {
            self.cursor.read_word();
        }
        if self.cursor.peek() == Some(b'(') {
            self.skip_code(None, EndCondition::MatchingBracket);
        }
        true
    }

    fn scan_enum_constants(&mut self, owner: u32) {
        while self.cursor.peek().is_some() {
            let start = self.cursor.offset;
            while self.cursor.peek() == Some(b'@') {
                self.skip_annotation();
            }
            let word = self.cursor.read_word();
            if word.range().is_empty() {
                self.cursor.eat(b',');
                return;
            }
            let mut end = self.cursor.offset;
            if self.cursor.peek() == Some(b'(') {
                self.skip_code(Some(owner), EndCondition::MatchingBracket);
                end = self.cursor.offset;
            }
            if self.cursor.peek() == Some(b'{') {
                self.scan_type_body(TypeKind::EnumConstantBody, word, start, Some(owner), true);
                end = self.cursor.offset;
            }
            self.outline.types[owner as usize].members.push(MemberExtent {
                kind: MemberKind::EnumConstant,
                span: Span::new(start, end),
                code_start: word.end,
                name_span: word,
                is_static: true,
                may_have_multiple_declarators: false,
                has_nonliteral_code: end > word.end as usize,
                added_flags: AccessFlags::empty(),
                is_initializer_moved: false,
            });
            if !self.cursor.eat(b',') {
                return;
            }
        }
    }
}

fn contains_nonliteral(bytes: &[u8], start: usize, end: usize) -> bool {
    const LITERAL_WORDS: [&[u8]; 13] = [
        b"true", b"false", b"null", b"new", b"boolean", b"byte", b"short", b"char", b"int", b"long", b"float",
        b"double", b"String",
    ];
    let mut cursor = Cursor::new(bytes, start);
    std::iter::from_fn(|| cursor.next_word(end)).any(|word| !word[0].is_ascii_digit() && !LITERAL_WORDS.contains(&word))
}
