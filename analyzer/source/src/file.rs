//! A source file, whose declarations are parsed on demand.

use super::grammar::{FieldName, NodeKind};
use super::outline::{MemberExtent, MemberKind, Outline, TypeKind};
use super::scan::{scan_constant_declarator, scan_outline, scan_words, tokenize, translate_unicode_escapes};
use super::syntax::{Node, ParseContext, TokenBuffer, Tree, count_error_nodes};
use clinit_ir::{Name, Span};
use clinit_text::{LineIndex, Location};
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::borrow::Cow;
use std::hash::BuildHasher;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

pub struct SourceFile {
    pub text: String,
    /// The result of [`code`](Self::code), if it differs from `text`.
    expanded: Option<String>,
    pub outline: Outline,
    headers: OnceLock<FileHeaders>,
    line_index: OnceLock<LineIndex>,
    word_hashes: OnceLock<Box<[u64]>>,
    /// The offset of the first syntax error in what has been parsed, or `u32::MAX`.
    first_error: AtomicU32,
}

/// The imports and the headers of all types.
struct FileHeaders {
    imports: Vec<Import>,
    tree: Tree,
    /// For each type of the outline, its node in `tree`.
    type_nodes: Vec<Option<u32>>,
}

#[derive(Debug, PartialEq)]
pub struct Import {
    /// The package, class or module that is imported from.
    pub qualifier: String,
    /// `None` for an import on demand.
    pub name: Option<Name>,
    pub is_static: bool,
    pub is_module: bool,
}

impl SourceFile {
    /// The file as it is written, without generated code.
    pub(crate) fn from_written_text(text: String) -> Self {
        let translated = match translate_unicode_escapes(&text) {
            Cow::Owned(translated) => Some(translated),
            Cow::Borrowed(_) => None,
        };
        let outline = scan_outline(translated.as_ref().unwrap_or(&text));
        Self {
            text,
            expanded: translated,
            outline,
            headers: OnceLock::new(),
            line_index: OnceLock::new(),
            word_hashes: OnceLock::new(),
            first_error: u32::MAX.into(),
        }
    }

    /// Replaces the code with the result of `extend`, which adds the new declarations to the outline.
    pub(crate) fn extend_code(&mut self, extend: impl FnOnce(&mut Outline) -> String) {
        self.expanded = Some(extend(&mut self.outline));
        self.headers.take();
    }

    /// `text` with its Unicode escapes translated and its offsets preserved, then the generated code.
    pub fn code(&self) -> &str {
        self.expanded.as_ref().unwrap_or(&self.text)
    }

    /// The binary name of each type in the outline. `file_stem` names the class of a compact source file.
    pub fn binary_names(&self, file_stem: &str) -> Vec<String> {
        self.outline.compute_binary_names(self.code(), file_stem)
    }

    /// The location of `span` in this file at `path`. Generated code is located at its annotation or field.
    pub fn locate(&self, path: PathBuf, span: Span) -> Location {
        let line_index = self.line_index.get_or_init(|| LineIndex::new(&self.text));
        line_index.locate(path, &self.text, self.outline.map_to_written_span(span).range())
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.code()[span.range()]
    }

    /// The first error of the scanner or, if it has none, the first in the declarations parsed so far.
    pub fn syntax_error(&self) -> Option<(u32, &'static str)> {
        let parsed = self.first_error.load(Ordering::Relaxed);
        self.outline.syntax_error.or((parsed != u32::MAX).then_some((parsed, "this is not valid Java")))
    }

    /// The identifiers and keywords outside comments and literals. Nothing is parsed.
    pub fn scan_identifiers(&self) -> impl Iterator<Item = (&str, Span)> {
        let code = self.code();
        scan_words(code, Span { start: 0, end: code.len() as u32 }).filter_map(|word| {
            let start = code.as_bytes().element_offset(word.first()?)?;
            Some((code.get(start..start + word.len())?, Span { start: start as u32, end: (start + word.len()) as u32 }))
        })
    }

    /// The distinct [`hash_word`] of the identifiers, and of their parts between `$` signs.
    pub fn word_hashes(&self) -> &[u64] {
        self.word_hashes.get_or_init(|| {
            let words = scan_words(self.code(), Span::new(0, self.code().len()));
            let hashes: FxHashSet<u64> =
                words.flat_map(|word| word.split(|&byte| byte == b'$')).map(hash_word).collect();
            hashes.into_iter().collect()
        })
    }

    pub fn imports(&self) -> &[Import] {
        &self.headers().imports
    }

    /// The declaration of a type, with an empty body. An anonymous class is declared as extending what it creates.
    pub fn header_node(&self, index: usize) -> Option<Node<'_>> {
        let headers = self.headers();
        headers.type_nodes[index].map(|node| headers.tree.node(self.code(), node))
    }

    /// Parses members without their bodies, initializers and arguments.
    pub fn parse_declarations<'m>(&self, members: impl Iterator<Item = &'m MemberExtent>) -> Tree {
        self.parse_each(members, |buffer, member| {
            if member.may_have_multiple_declarators {
                self.push_tokens(buffer, member.span);
            } else {
                self.push_tokens(buffer, Span { start: member.span.start, end: member.code_start });
                let ending: &[&str] = match member.kind {
                    MemberKind::EnumConstant => &[],
                    MemberKind::Constructor | MemberKind::CompactConstructor => &["{", "}"],
                    _ => &[";"],
                };
                buffer.push_synthetic_tokens(ending, member.code_start);
            }
            get_parse_context(member)
        })
    }

    pub fn parse_members<'m>(&self, members: impl Iterator<Item = &'m MemberExtent>) -> Tree {
        self.parse_each(members, |buffer, member| {
            self.push_tokens(buffer, member.span);
            get_parse_context(member)
        })
    }

    /// Parses the declarator at `start` as a field of its own, since one declaration can have hundreds. The tree is
    /// empty if the declarator is evidently no constant.
    pub fn parse_constant_declarator(&self, start: u32) -> Tree {
        self.parse_each(scan_constant_declarator(self.code(), start).into_iter(), |buffer, span| {
            buffer.push_synthetic_tokens(&["int"], span.start);
            self.push_tokens(buffer, span);
            buffer.push_synthetic_tokens(&[";"], span.end);
            ParseContext::Class
        })
    }

    fn push_tokens<'t>(&'t self, buffer: &mut TokenBuffer<'t>, span: Span) {
        tokenize(self.code(), &self.outline, span, |token| buffer.push(token));
    }

    fn parse_each<'t, T>(
        &'t self,
        declarations: impl Iterator<Item = T>,
        fill_buffer: impl Fn(&mut TokenBuffer<'t>, T) -> ParseContext,
    ) -> Tree {
        let (mut tree, mut buffer) = (Tree::default(), TokenBuffer::default());
        for declaration in declarations {
            let context = fill_buffer(&mut buffer, declaration);
            buffer.parse_into(&mut tree, context);
        }
        if let Some(offset) = tree.first_error {
            self.first_error.fetch_min(offset, Ordering::Relaxed);
        }
        tree
    }

    fn headers(&self) -> &FileHeaders {
        self.headers.get_or_init(|| {
            let types = self.outline.types.iter();
            let declared =
                types.filter(|extent| !matches!(extent.kind, TypeKind::Implicit | TypeKind::EnumConstantBody));
            let tree = self.parse_each(declared, |buffer, extent| {
                if extent.kind == TypeKind::Anonymous {
                    buffer.push_synthetic_tokens(&["class", "a", "extends"], extent.name_span.start);
                    self.push_tokens(buffer, extent.name_span);
                } else {
                    self.push_tokens(buffer, extent.header);
                }
                buffer.push_synthetic_tokens(&["{", "}"], extent.body.start);
                ParseContext::File
            });
            let root = tree.root(self.code());
            let mut headers = vec![None; self.outline.types.len()];
            for node in root.children() {
                if let Some(index) =
                    node.child_by_field(FieldName::Body).and_then(|body| self.outline.find_type_at(body.span().start))
                {
                    headers[index] = Some(node.index);
                }
            }
            let mut imports: Vec<Import> =
                self.outline.preamble.iter().filter_map(|&statement| parse_import(self.code(), statement)).collect();
            if self.outline.types.first().is_some_and(|first| first.kind == TypeKind::Implicit) {
                imports.push(Import { qualifier: "java.base".into(), name: None, is_static: false, is_module: true });
            }
            FileHeaders { imports, tree, type_nodes: headers }
        })
    }
}

pub fn hash_word(word: &[u8]) -> u64 {
    FxBuildHasher.hash_one(word)
}

fn get_parse_context(member: &MemberExtent) -> ParseContext {
    if member.kind == MemberKind::EnumConstant { ParseContext::Enum } else { ParseContext::Class }
}

/// The members in a tree from [`SourceFile::parse_members`] or [`SourceFile::parse_declarations`].
pub fn collect_members(root: Node<'_>) -> Vec<Node<'_>> {
    fn visit_children<'t>(parent: Node<'t>, depth: u32, members: &mut Vec<Node<'t>>) {
        for node in parent.children() {
            match node.kind() {
                // An error node may hold members that do parse.
                NodeKind::Other if depth < 2 => visit_children(node, depth + 1, members),
                NodeKind::FieldDeclaration
                | NodeKind::LocalVariableDeclaration
                | NodeKind::EnumConstant
                | NodeKind::MethodDeclaration
                | NodeKind::ConstructorDeclaration
                | NodeKind::CompactConstructorDeclaration
                | NodeKind::StaticInitializer
                | NodeKind::Block => members.push(node),
                _ => {}
            }
        }
    }
    let mut members = Vec::new();
    visit_children(root, 0, &mut members);
    members
}

fn parse_import(text: &str, statement: Span) -> Option<Import> {
    let identifiers: Vec<&str> = scan_words(text, statement).map(str::from_utf8).collect::<Result<_, _>>().ok()?;
    let mut path = identifiers.strip_prefix(&["import"])?;
    let after_keyword = |word: &str| {
        text[statement.range()].split_once(word).is_some_and(|(_, rest)| !rest.trim_start().starts_with('.'))
    };
    let (is_static, is_module) =
        (path.first() == Some(&"static"), path.first() == Some(&"module") && after_keyword("module"));
    path = &path[usize::from(is_static || is_module)..];
    let is_on_demand = is_module
        || text[statement.range()].trim_end_matches(|last: char| last == ';' || last.is_whitespace()).ends_with('*');
    let (name, qualifier) = if is_on_demand {
        (None, path)
    } else {
        path.split_last().map(|(last, qualifier)| (Some(Name::from(last)), qualifier))?
    };
    Some(Import { qualifier: qualifier.join("."), name, is_static, is_module })
}

/// A measure of how broken `text` is, which is 0 for valid Java and grows as a construct is left incomplete.
pub fn count_syntax_errors(text: &str) -> usize {
    const SCAN_ERROR_WEIGHT: usize = 1 << 20;
    let text = &*translate_unicode_escapes(text);
    // The scanner detects unclosed brackets and literals, from which the parser recovers slowly.
    if scan_outline(text).syntax_error.is_none() {
        return count_error_nodes(text);
    }
    let count = |character| text.matches(character).count();
    let imbalances = [('(', ')'), ('[', ']'), ('{', '}')].map(|(open, close)| count(open).abs_diff(count(close)));
    let open_string_count = text.lines().filter(|line| line.matches('"').count() % 2 == 1).count();
    SCAN_ERROR_WEIGHT + imbalances.iter().sum::<usize>() + open_string_count + count_unclosed_comments(text)
}

fn count_unclosed_comments(text: &str) -> usize {
    text.matches("/*").count().saturating_sub(text.matches("*/").count())
}
