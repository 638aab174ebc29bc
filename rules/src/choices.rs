//! Looks up a name among fixed choices, and suggests the closest one.

/// The choice called `name`, or an error that suggests the closest one.
pub fn find_choice<T: Clone>(kind: &str, name: &str, choices: &[(&str, T)]) -> Result<T, String> {
    match choices.iter().find(|&&(known, _)| known == name) {
        Some((_, choice)) => Ok(choice.clone()),
        None => Err(describe_unknown_name(kind, name, choices.iter().map(|&(known, _)| known))),
    }
}

/// An error message that `name` is not in `known`, with the closest match.
pub fn describe_unknown_name<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let lowercase_name = name.to_lowercase();
    let compute_similarity = |known: &str| {
        let known = known.to_lowercase();
        strsim::normalized_damerau_levenshtein(&known, &lowercase_name) + strsim::sorensen_dice(&known, &lowercase_name)
    };
    let closest = known.into_iter().map(|known| (compute_similarity(known), known)).max_by(|a, b| a.0.total_cmp(&b.0));
    match closest {
        Some((_, closest)) => format!("unknown {kind} `{name}`; the closest match is `{closest}`"),
        None => format!("unknown {kind} `{name}`"),
    }
}
