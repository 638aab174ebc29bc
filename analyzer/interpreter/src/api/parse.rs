//! Reads the table's text.

use super::action::{ACTIONS, Closure, ClosureId, Expr, KINDS, SOURCES};
use super::model::{ApiModel, Selector};

pub enum Line {
    Classes(Vec<String>),
    Entry(Vec<Selector>, ApiModel),
}

const MAX_NESTING_DEPTH: u32 = 16;

/// The variables of one entry, and the closures of the table.
struct Scope<'s> {
    variables: Vec<String>,
    closures: &'s mut Vec<Closure>,
}

pub fn parse_line(text: &str, closures: &mut Vec<Closure>) -> Result<Line, String> {
    if let Some(classes) = text.strip_prefix('[') {
        let classes = classes.strip_suffix(']').ok_or("a `]` is missing")?;
        let mut package = "";
        let qualified = classes.split_whitespace().map(|class| match class.rsplit_once('.') {
            Some((own, _)) => {
                package = own;
                class.to_owned()
            }
            None if package.is_empty() => class.to_owned(),
            None => format!("{package}.{class}"),
        });
        return Ok(Line::Classes(qualified.collect()));
    }
    let (selectors, mut rest) = text.split_once('=').ok_or("expected `[classes]` or `methods = actions`")?;
    let mut scope = Scope { variables: Vec::new(), closures };
    let mut steps = vec![parse_expr(&mut rest, &mut scope, 0)?];
    while consume(&mut rest, ';') {
        steps.push(parse_expr(&mut rest, &mut scope, 0)?);
    }
    if !rest.trim().is_empty() {
        return Err(format!("unexpected `{}`", rest.trim()));
    }
    Ok(Line::Entry(
        selectors.split_whitespace().map(parse_selector).collect::<Result<_, _>>()?,
        ApiModel { steps, variable_count: scope.variables.len() },
    ))
}

fn parse_selector(text: &str) -> Result<Selector, String> {
    let Some((name, parameters)) = text.split_once('(') else {
        return Ok(Selector { name: text.into(), parameters: None });
    };
    let parameters =
        parameters.strip_suffix(')').ok_or_else(|| format!("`{text}` lacks a `)`, or has a space in it"))?;
    Ok(Selector { name: name.into(), parameters: Some(parameters.split_terminator(',').map(Into::into).collect()) })
}

fn consume(rest: &mut &str, symbol: char) -> bool {
    rest.trim_start().strip_prefix(symbol).map(|after| *rest = after).is_some()
}

fn parse_expr(rest: &mut &str, scope: &mut Scope, depth: u32) -> Result<Expr, String> {
    if consume(rest, '"') {
        let (text, after) = rest.split_once('"').ok_or("a `\"` is missing")?;
        *rest = after;
        return Ok(Expr::Text(text.into()));
    }
    let is_variable = consume(rest, '$');
    let trimmed = rest.trim_start();
    let word;
    (word, *rest) =
        trimmed.split_at(trimmed.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(trimmed.len()));
    if is_variable {
        let index = scope.variables.iter().position(|known| known == word).unwrap_or(scope.variables.len());
        scope.variables.extend((index == scope.variables.len()).then(|| word.to_owned()));
        return Ok(Expr::Variable(index));
    }
    if !consume(rest, '(') {
        let kind = || KINDS.iter().find(|kind| kind.0 == word).map(|kind| Expr::Kind(kind.1));
        let source = || SOURCES.iter().find(|source| source.0 == word).map(|source| Expr::Source(source.1.clone()));
        return match word {
            "this" => Ok(Expr::This),
            "last" => Ok(Expr::LastArgument),
            "args" => Ok(Expr::Arguments),
            _ => word
                .parse()
                .ok()
                .map(Expr::Argument)
                .or_else(kind)
                .or_else(source)
                .ok_or_else(|| format!("unknown word `{word}`")),
        };
    }
    let known = ACTIONS.iter().find(|action| action.0 == word);
    if known.is_none() && word != "lambda" {
        return Err(format!("unknown action `{word}`"));
    }
    if depth == MAX_NESTING_DEPTH {
        return Err(format!("actions are nested more than {MAX_NESTING_DEPTH} deep"));
    }
    let mut operands = Vec::new();
    while !consume(rest, ')') {
        if !operands.is_empty() && !consume(rest, ',') {
            return Err(format!("`{word}` lacks a `,` or `)`"));
        }
        operands.push(parse_expr(rest, scope, depth + 1)?);
    }
    let Some(&(_, action, shape)) = known else { return create_closure(scope, operands) };
    let letter = |operand: &Expr| match operand {
        Expr::Text(_) | Expr::Source(_) => 't',
        Expr::Kind(_) => 'k',
        _ => 'v',
    };
    let given: String = operands.iter().map(letter).collect();
    let extra = given.strip_prefix(shape.trim_end_matches('*'));
    if !extra
        .is_some_and(|extra| extra.is_empty() || (shape.ends_with('*') && extra.chars().all(|letter| letter == 'v')))
    {
        let words = shape.chars().map(|letter| match letter {
            't' => "\"text\"",
            'k' => "kind",
            '*' => "...",
            _ => "value",
        });
        return Err(format!("expected `{word}({})`", words.collect::<Vec<_>>().join(", ")));
    }
    Ok(Expr::Action(action, operands.into()))
}

/// The operands of `lambda` are its parameters and then its body.
fn create_closure(scope: &mut Scope, mut operands: Vec<Expr>) -> Result<Expr, String> {
    let body = operands.pop();
    let parameters: Option<Vec<usize>> =
        operands.iter().map(|operand| if let Expr::Variable(index) = operand { Some(*index) } else { None }).collect();
    let (body, parameters) = body.zip(parameters).ok_or("expected `lambda($parameter, ..., value)`")?;
    let mut captured = Vec::new();
    body.collect_operands(scope.closures, &mut captured);
    captured.retain(|operand| !operands.contains(operand));
    scope.closures.push(Closure { captured, parameters, variable_count: scope.variables.len(), body });
    Ok(Expr::Closure(ClosureId(scope.closures.len() as u32 - 1)))
}
