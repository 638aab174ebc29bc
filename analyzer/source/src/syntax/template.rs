//! Parses each distinct fragment template once: most declarations and statements differ only in names and literals.

use super::context::ParseContext;
use crate::grammar::{FieldName, GRAMMAR, NodeKind};
use crate::scan::{Token, is_word_byte};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use tree_sitter::Parser;

/// A longer fragment is unlikely to recur.
const MAX_CACHED_TEXT_LENGTH: usize = 200;
const MAX_CACHED_TEMPLATE_COUNT: usize = 30_000;

/// The syntax tree of a fragment, with token indices in place of offsets.
pub struct ParsedTemplate {
    /// Named nodes and binary operators, in preorder.
    pub nodes: Box<[TemplateNode]>,
    pub first_error: Option<u32>,
}

pub struct TemplateNode {
    pub kind: NodeKind,
    pub field_name: FieldName,
    /// 0 for the fragment's top-level nodes.
    pub depth: u32,
    pub first_token: u32,
    pub last_token: u32,
}

/// A fragment, wrapped for its context.
#[derive(Default)]
struct ParserInput {
    text: Vec<u8>,
    token_starts: Vec<usize>,
    fragment_end: usize,
}

/// `tokens` must not be empty.
pub fn parse_template<'t>(context: ParseContext, tokens: impl Iterator<Item = Token<'t>>) -> Rc<ParsedTemplate> {
    type TemplateCache = FxHashMap<Box<[u8]>, Rc<ParsedTemplate>>;
    thread_local! {
        static STATE: RefCell<(ParserInput, TemplateCache)> = RefCell::default();
    }
    STATE.with_borrow_mut(|(input, cache)| {
        input.write_fragment(context, tokens);
        if let Some(template) = cache.get(&*input.text) {
            return template.clone();
        }
        let template = Rc::new(input.parse());
        if cache.len() == MAX_CACHED_TEMPLATE_COUNT {
            cache.clear();
        }
        if input.text.len() <= MAX_CACHED_TEXT_LENGTH {
            cache.insert(input.text.as_slice().into(), template.clone());
        }
        template
    })
}

pub fn count_error_nodes(text: &str) -> usize {
    let tree = run_parser(text.as_bytes());
    let (mut pending, mut count) = (Vec::from_iter(Some(tree.root_node()).filter(|root| root.has_error())), 0);
    while let Some(node) = pending.pop() {
        let previous_length = pending.len();
        pending.extend(node.children(&mut node.walk()).filter(|child| child.has_error()));
        count += usize::from(node.is_error() || pending.len() == previous_length);
    }
    count
}

pub fn run_parser(text: &[u8]) -> tree_sitter::Tree {
    thread_local! {
        static PARSER: RefCell<Parser> = {
            let mut parser = Parser::new();
            parser.set_language(&GRAMMAR.language).expect("the grammar's ABI version is supported");
            RefCell::new(parser)
        };
    }
    PARSER.with_borrow_mut(|parser| parser.parse(text, None)).expect("a language is set")
}

impl ParserInput {
    fn write_fragment<'t>(&mut self, context: ParseContext, tokens: impl Iterator<Item = Token<'t>>) {
        let (prefix, suffix) = context.wrapper();
        self.token_starts.clear();
        self.text.clear();
        self.text.extend_from_slice(prefix.as_bytes());
        let mut previous_end = 0;
        for Token { placeholder, span } in tokens {
            let (last, next) = (self.text[self.text.len() - 1], placeholder[0]);
            let is_operator =
                |byte| matches!(byte, b'+' | b'-' | b'*' | b'/' | b'&' | b'|' | b'<' | b'>' | b'=' | b':');
            if (is_word_byte(last) && is_word_byte(next))
                || (previous_end != span.start && is_operator(last) && is_operator(next))
            {
                self.text.push(b' ');
            }
            self.token_starts.push(self.text.len());
            match placeholder {
                &[byte] => self.text.push(byte),
                longer => self.text.extend_from_slice(longer),
            }
            previous_end = span.end;
        }
        self.fragment_end = self.text.len();
        self.text.extend_from_slice(suffix.as_bytes());
    }

    fn find_token_at(&self, offset: usize) -> u32 {
        self.token_starts.partition_point(|&start| start <= offset).saturating_sub(1) as u32
    }

    fn parse(&self) -> ParsedTemplate {
        let parsed = run_parser(&self.text);
        let first_error = find_first_error(parsed.root_node()).map(|offset| self.find_token_at(offset));
        ParsedTemplate { nodes: self.flatten_tree(&parsed).into(), first_error }
    }

    /// Walking tree-sitter's nodes is costly, so it is done once.
    fn flatten_tree(&self, parsed: &tree_sitter::Tree) -> Vec<TemplateNode> {
        let grammar = &*GRAMMAR;
        let mut nodes = Vec::with_capacity(self.token_starts.len() * 2);
        let (mut cursor, mut parents) = (parsed.walk(), Vec::<NodeKind>::new());
        loop {
            let node = cursor.node();
            let (start, end) = (node.start_byte(), node.end_byte());
            let is_operator =
                matches!(parents.last(), Some(NodeKind::BinaryExpression | NodeKind::AssignmentExpression));
            if start >= self.fragment_end {
                return nodes;
            } else if start < self.token_starts[0] {
                // One of the wrapper's nodes.
                if end > self.token_starts[0] && cursor.goto_first_child() {
                    continue;
                }
            } else if let Some(kind) = grammar.node_kind(node.kind_id()).or(is_operator.then_some(NodeKind::Other)) {
                let (field_name, depth) = (grammar.field_name(cursor.field_id()), parents.len() as u32);
                let (first_token, last_token) = (self.find_token_at(start), self.find_token_at(start.max(end - 1)));
                // An empty node was inserted by the parser's error recovery.
                nodes.extend((start < end).then_some(TemplateNode {
                    kind,
                    field_name,
                    depth,
                    first_token,
                    last_token,
                }));
                if start < end && !is_leaf(kind) && cursor.goto_first_child() {
                    parents.push(kind);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                parents.pop();
                if !cursor.goto_parent() {
                    return nodes;
                }
            }
        }
    }
}

fn is_leaf(kind: NodeKind) -> bool {
    use NodeKind::*;
    matches!(
        kind,
        Identifier | TypeIdentifier | Modifier | Visibility | IntegralType | FloatingPointType | StringLiteral
    )
}

fn find_first_error(root: tree_sitter::Node) -> Option<usize> {
    let mut node = Some(root).filter(|root| root.has_error())?;
    while let Some(child) = node.children(&mut node.walk()).find(|child| child.has_error()) {
        node = child;
    }
    Some(node.start_byte())
}
