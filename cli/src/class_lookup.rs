//! Resolves the class name that a user gives on the command line.

use clinit_rules::describe_unknown_name;

/// The binary name in `names` that `query` denotes: `a.Outer$Inner`, `a.Outer.Inner`, or a suffix such as `Inner`.
pub fn find_class<'a>(kind: &str, query: &str, names: &[&'a str]) -> Result<&'a str, String> {
    if let Some(name) = names.iter().find(|&&name| name == query) {
        return Ok(name);
    }
    match names.iter().copied().filter(|name| has_name_suffix(query, name)).collect::<Vec<_>>()[..] {
        [] => Err(describe_unknown_name(kind, query, find_closest_suffix(query, names))),
        [name] => Ok(name),
        [one, other, ..] => Err(format!("`{query}` is ambiguous between `{one}` and `{other}`; use a longer suffix")),
    }
}

pub fn has_name_suffix(query: &str, name: &str) -> bool {
    let normalize_name = |name: &str| format!(".{}", name.replace('$', "."));
    normalize_name(name).ends_with(&normalize_name(query))
}

/// Compares only as many segments as `query` has, so that a long package does not outweigh a similar simple name.
fn find_closest_suffix<'a>(query: &str, names: &[&'a str]) -> Option<&'a str> {
    let split_segments = |name: &str| name.rsplit(['.', '$']).map(str::to_lowercase).collect::<Vec<_>>();
    let query = split_segments(query);
    let measure_distance = |name: &&str| {
        let name = split_segments(name);
        strsim::osa_distance(&query.join("."), &name[..query.len().min(name.len())].join("."))
    };
    names.iter().copied().min_by_key(measure_distance)
}
