//! Builds the syntax tree of a declaration from the parsed templates of its fragments.
//!
//! A fragment is parsed with its braces, argument lists and parameter lists empty, and one name for each condition.
//! The node kind of each pair of brackets then determines how its contents are split.

use super::context::ParseContext;
use super::template::parse_template;
use super::tree::{NodeData, Tree};
use crate::grammar::NodeKind;
use crate::scan::{Token, is_word_byte};
use clinit_ir::Span;
use smallvec::SmallVec;
use std::ops::Range;

/// The tokens of one declaration.
#[derive(Default)]
pub struct TokenBuffer<'t> {
    tokens: Vec<Token<'t>>,
    /// For each token, the index of the next one in its fragment.
    next_indices: Vec<u32>,
    open_brackets: Vec<OpenBracket>,
    /// A record pattern looks like a call, but its parentheses hold no expressions.
    may_be_in_pattern: bool,
}

struct OpenBracket {
    is_brace: bool,
    /// The token that the closing bracket follows in the fragment. `None` if the contents belong to the fragment.
    last_kept_index: Option<usize>,
}

/// The indices of a fragment's tokens.
type Fragment = SmallVec<u32, 64>;

impl<'t> TokenBuffer<'t> {
    #[inline]
    pub fn push(&mut self, token: Token<'t>) {
        match token.placeholder {
            b"(" => return self.push_opening_parenthesis(token),
            b"{" => {
                self.open_brackets.push(OpenBracket { is_brace: true, last_kept_index: Some(self.tokens.len()) });
                self.may_be_in_pattern = false;
            }
            b")" => self.close_bracket(false),
            b"}" => {
                while self.open_brackets.pop_if(|bracket| !bracket.is_brace).is_some() {}
                self.close_bracket(true);
            }
            b"case" | b"instanceof" => self.may_be_in_pattern = true,
            b";" | b":" | b"-" | b"&" | b"|" => self.may_be_in_pattern = false,
            _ => {}
        }
        self.append(token);
    }

    fn append(&mut self, token: Token<'t>) {
        self.tokens.push(token);
        self.next_indices.push(self.tokens.len() as u32);
    }

    fn push_opening_parenthesis(&mut self, token: Token<'t>) {
        let mut preceding = self.tokens.iter().rev().map(|token| token.placeholder);
        let (is_list, is_condition) = match preceding.next() {
            // The name that stands for a condition has no text.
            _ if self.tokens.last().is_some_and(|last| last.span.range().is_empty()) => (false, false),
            Some(b"a") => (!self.may_be_in_pattern && !is_annotation_name(preceding), false),
            Some(b">") => (preceding.next() == Some(b"<"), false),
            Some(b"this" | b"super") => (true, false),
            Some(b"if" | b"while" | b"switch") => (false, true),
            _ => (false, false),
        };
        self.append(token);
        if is_condition {
            self.append(Token { placeholder: b"a", span: Span { start: token.span.end, end: token.span.end } });
        }
        let last_kept_index = (is_list || is_condition).then_some(self.tokens.len() - 1);
        self.open_brackets.push(OpenBracket { is_brace: false, last_kept_index });
    }

    fn close_bracket(&mut self, is_brace: bool) {
        let closed = self.open_brackets.pop_if(|bracket| bracket.is_brace == is_brace);
        if let Some(index) = closed.and_then(|bracket| bracket.last_kept_index) {
            self.next_indices[index] = self.tokens.len() as u32;
        }
    }

    /// Adds `tokens` that are not in the file, with empty spans at `offset`.
    pub fn push_synthetic_tokens(&mut self, tokens: &[&'static str], offset: u32) {
        tokens.iter().for_each(|text| {
            self.push(Token { placeholder: text.as_bytes(), span: Span { start: offset, end: offset } })
        });
    }

    /// Adds the declaration to the root of `tree`, and clears the buffer.
    pub fn parse_into(&mut self, tree: &mut Tree, context: ParseContext) {
        self.add_fragments(tree, context, 0..self.tokens.len() as u32);
        tree.close_node(0);
        self.tokens.clear();
        self.next_indices.clear();
        self.open_brackets.clear();
        self.may_be_in_pattern = false;
    }

    fn add_fragments(&self, tree: &mut Tree, context: ParseContext, mut rest: Range<u32>) {
        while !rest.is_empty() {
            let fragment = self.take_fragment(context, &mut rest);
            self.add_fragment(tree, context, &fragment);
        }
    }

    /// Splits only where a statement, case or element certainly starts, since a fragment may hold several.
    fn take_fragment(&self, context: ParseContext, rest: &mut Range<u32>) -> Fragment {
        let (mut fragment, mut depth, mut has_do, mut has_angle) = (Fragment::new(), 0, false, false);
        loop {
            let text = self.tokens[rest.start as usize].placeholder;
            fragment.push(rest.start);
            rest.start = self.next_indices[rest.start as usize];
            if rest.start >= rest.end {
                return fragment;
            }
            match text {
                b"(" => depth += 1,
                b")" => depth -= 1,
                b"do" => has_do = true,
                b"<" => has_angle = true,
                b";" | b"}" | b"," if depth == 0 => {
                    let is_boundary = match (context, text, self.tokens[rest.start as usize].placeholder) {
                        (ParseContext::Expressions | ParseContext::Parameters | ParseContext::Annotation, b",", _) => {
                            !has_angle
                        }
                        (_, b",", _) | (_, _, b"else" | b"catch" | b"finally" | b"instanceof") => false,
                        (ParseContext::Block | ParseContext::Constructor, _, b"while") => !has_do,
                        (ParseContext::Block | ParseContext::Constructor, _, next) => {
                            text == b";" || is_word_byte(next[0])
                        }
                        (ParseContext::Switch, _, next) => matches!(next, b"case" | b"default"),
                        _ => false,
                    };
                    if is_boundary {
                        // A parameter list allows no trailing comma.
                        if context == ParseContext::Parameters && fragment.len() > 1 {
                            fragment.pop();
                        }
                        return fragment;
                    }
                }
                _ => {}
            }
        }
    }

    fn add_fragment(&self, tree: &mut Tree, context: ParseContext, fragment: &[u32]) {
        let template = parse_template(context, fragment.iter().map(|&index| self.tokens[index as usize]));
        let span_of = |token: u32| self.tokens[fragment[token as usize] as usize].span;
        tree.first_error =
            template.first_error.map(|token| span_of(token).start).into_iter().chain(tree.first_error).min();
        let mut open_nodes = SmallVec::<usize, 16>::new();
        for node in &template.nodes {
            open_nodes.drain(node.depth as usize..).for_each(|index| tree.close_node(index));
            let first_index = fragment[node.first_token as usize];
            let omitted = first_index + 1..self.next_indices[first_index as usize];
            if node.kind == NodeKind::Identifier && !omitted.is_empty() {
                clinit_ir::ensure_stack(|| self.add_fragments(tree, ParseContext::Expressions, omitted));
                continue;
            }
            open_nodes.push(tree.nodes.len());
            let span = Span { start: span_of(node.first_token).start, end: span_of(node.last_token).end };
            tree.nodes.push(NodeData { kind: node.kind, field_name: node.field_name, span, subtree_end: 0 });
            if let Some(inner) = ParseContext::for_contents_of(node.kind).filter(|_| !omitted.is_empty()) {
                clinit_ir::ensure_stack(|| self.add_fragments(tree, inner, omitted));
            }
        }
        open_nodes.into_iter().for_each(|index| tree.close_node(index));
    }
}

/// `preceding` are the tokens before the last part of a qualified name, the nearest first.
fn is_annotation_name<'t>(preceding: impl Iterator<Item = &'t [u8]>) -> bool {
    preceding.step_by(2).find(|&separator| separator != b".") == Some(b"@")
}
