//! Flattens a script into statements, so that nested blocks and dotted chains have one representation.

use super::lexer::{self, Token, TokenKind};
use crate::spanned_string::{MAX_DEPTH, Source, Span};
use clinit_text::Problem;
use std::sync::Arc;

const CONTROL_KEYWORDS: [&str; 9] = ["if", "else", "for", "while", "when", "switch", "try", "catch", "finally"];
/// Calls whose block may run zero or more times.
const CONDITIONAL_CALLS: [&str; 8] = ["each", "forEach", "let", "ifPresent", "matching", "filter", "findAll", "onlyIf"];
/// Calls that only look up or configure an object, and are omitted from a statement's path.
const TRANSPARENT_CALLS: [&str; 18] = [
    "named",
    "getByName",
    "findByName",
    "create",
    "maybeCreate",
    "register",
    "configure",
    "get",
    "it",
    "this",
    "with",
    "run",
    "extensions",
    "getByType",
    "the",
    "afterEvaluate",
    "getting",
    "creating",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Call,
    Declare,
    Assign,
    /// `+=` or `<<`.
    Append,
}

#[derive(Debug)]
pub struct Statement {
    /// The names of the enclosing blocks, then its own: `a { b.named("c").d(1) }` has `a b c d`.
    pub path: Vec<String>,
    /// The number of `path` segments that come from enclosing blocks.
    pub scope_depth: usize,
    pub operation: Operation,
    pub arguments: Vec<Token>,
    pub tokens: Vec<Token>,
    pub span: Span,
    pub is_conditional: bool,
}

pub fn parse(source: &Arc<Source>) -> Result<Vec<Statement>, Problem> {
    let mut statements = Vec::new();
    parse_block(&lexer::tokenize(source)?, &[], false, &mut statements);
    Ok(statements)
}

fn parse_block(tokens: &[Token], scope: &[String], is_conditional: bool, statements: &mut Vec<Statement>) {
    let mut line: Vec<Token> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.is_symbol('>') && line.last().is_some_and(|last| last.is_symbol('-')) {
            // The preceding tokens are lambda parameters or a branch condition.
            line.clear();
        } else if !token.is_symbol('\n') && !token.is_symbol(';') {
            line.push(token.clone());
        } else if token.is_symbol(';') || !continues_on_next_line(&line, tokens.get(index + 1)) {
            parse_statement(&std::mem::take(&mut line), scope, is_conditional, statements);
        }
    }
    parse_statement(&line, scope, is_conditional, statements);
}

fn continues_on_next_line(line: &[Token], next: Option<&Token>) -> bool {
    let is_any = |token: &Token, symbols: &str| symbols.chars().any(|symbol| token.is_symbol(symbol));
    let expects_body = match line {
        [.., keyword, condition] if condition.as_group('(').is_some() => {
            keyword.as_word().is_some_and(|word| CONTROL_KEYWORDS.contains(&word))
        }
        [.., last] => last.as_word() == Some("else"),
        _ => false,
    };
    expects_body
        || line.last().is_some_and(|last| is_any(last, ",+=.?:&|<"))
        || next
            .is_some_and(|next| is_any(next, ".?:\n") || next.as_group('{').is_some() || next.as_word() == Some("else"))
}

fn parse_statement(tokens: &[Token], scope: &[String], mut is_conditional: bool, statements: &mut Vec<Statement>) {
    let Some(span) = lexer::join_spans(tokens) else { return };
    if let Some(bodies) = split_branches(tokens) {
        for body in bodies {
            match body {
                [only] if only.as_group('{').is_some() => {
                    parse_block(only.as_group('{').unwrap_or_default(), scope, true, statements)
                }
                _ => parse_statement(body, scope, true, statements),
            }
        }
        return;
    }
    let mut path = scope.to_vec();
    let (mut operation, mut arguments) = (Operation::Call, &tokens[..0]);
    let mut rest = tokens;
    if let Some((name, value)) = parse_declaration(tokens) {
        path.push(name.to_owned());
        (operation, arguments, rest) = (Operation::Declare, value, &[]);
    }
    let mut blocks: Vec<(Vec<String>, &[Token], bool)> = Vec::new();
    let mut expects_name = true;
    while let Some((token, following)) = rest.split_first().filter(|_| path.len() + blocks.len() < MAX_DEPTH) {
        let is_chained = following.first().is_some_and(|next| {
            next.is_symbol('.') || next.is_symbol('?') || next.is_symbol('=') || next.as_group('{').is_some()
        });
        match &token.kind {
            TokenKind::Symbol('.' | '?' | '!' | '>') => {}
            TokenKind::Symbol('=') => (operation, arguments) = (Operation::Assign, following),
            TokenKind::Symbol('+' | '<')
                if following.first().is_some_and(|next| next.is_symbol('=') || next.is_symbol('<')) =>
            {
                (operation, arguments) = (Operation::Append, &following[1..]);
            }
            TokenKind::Symbol('<') => {}
            TokenKind::Word | TokenKind::Template(_) if expects_name => {
                let name = token.as_word().or(token.as_string_constant()).unwrap_or_default();
                is_conditional |= CONDITIONAL_CALLS.contains(&name);
                path.extend((!TRANSPARENT_CALLS.contains(&name)).then(|| name.to_owned()));
            }
            TokenKind::Group('(' | '[', inner) => {
                arguments = inner;
                let is_name_argument = is_chained
                    || path.len() == scope.len()
                    || inner.last().is_some_and(|last| last.as_group('{').is_some());
                path.extend(
                    inner.first().and_then(Token::as_string_constant).filter(|_| is_name_argument).map(str::to_owned),
                );
                if tokens[0].as_word() == Some("configure") && path.len() == scope.len() && mentions_projects(inner) {
                    path.push("subprojects".to_owned());
                    is_conditional |= inner.len() > 1 || inner[0].as_word().is_none();
                }
            }
            TokenKind::Group(_, body) => blocks.push((path.clone(), body, is_conditional)),
            _ => {
                arguments = rest;
                break;
            }
        }
        expects_name = token.is_symbol('.') || token.is_symbol('<');
        rest = if operation == Operation::Call { following } else { &[] };
    }
    // A closure argument or a function body runs only if it is called.
    let is_delegate = arguments.first().is_some_and(|first| matches!(first.as_word(), Some("getting" | "creating")));
    let closure_arguments = arguments.iter().filter_map(|token| token.as_group('{'));
    blocks.extend(closure_arguments.map(|body| (path.clone(), body, is_conditional || !is_delegate)));
    let (arguments, tokens) = (arguments.to_vec(), tokens.to_vec());
    statements.push(Statement { path, scope_depth: scope.len(), operation, arguments, tokens, span, is_conditional });
    blocks.into_iter().for_each(|(path, body, is_conditional)| parse_block(body, &path, is_conditional, statements));
}

/// The bodies of a control-flow statement; `None` for any other statement.
pub fn split_branches(tokens: &[Token]) -> Option<Vec<&[Token]>> {
    let is_keyword = |token: &Token| {
        token.as_word().is_some_and(|word| CONTROL_KEYWORDS.contains(&word) || matches!(word, "case" | "default"))
    };
    is_keyword(tokens.first()?).then(|| {
        let bodies = tokens.split(is_keyword).map(|body| match body {
            [condition, rest @ ..] if condition.as_group('(').is_some() => rest,
            [colon, rest @ ..] | [_, colon, rest @ ..] if colon.is_symbol(':') => rest,
            _ => body,
        });
        bodies.filter(|body| !body.is_empty()).collect()
    })
}

fn mentions_projects(tokens: &[Token]) -> bool {
    lexer::join_spans(tokens).is_some_and(|span| span.text().to_lowercase().contains("project"))
}

/// The name and value in `def a = …`, `val a: T = …`, `val a by …` or `List<String> a = …`.
fn parse_declaration(tokens: &[Token]) -> Option<(&str, &[Token])> {
    let operator_index = tokens.iter().position(|token| token.is_symbol('=') || token.as_word() == Some("by"))?;
    let left = tokens[..operator_index].split(|token| token.is_symbol(':')).next()?;
    let [.., previous, name] = left else { return None };
    let is_type = previous.as_word().is_some() || previous.is_symbol('>') || previous.as_group('[').is_some();
    Some((name.as_word().filter(|_| is_type)?, &tokens[operator_index + 1..]))
}

impl Statement {
    pub fn get_segments(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }
}
