//! Finds the names within a small edit distance of a query, without comparing the query with every name.

/// Names in the order of their lowercase form. Those with a common prefix are adjacent, so the list serves as a trie.
pub struct NameIndex<'n>(Vec<(Vec<char>, &'n str)>);

impl<'n> NameIndex<'n> {
    pub fn new(names: impl Iterator<Item = &'n str>) -> Self {
        let mut entries: Vec<_> = names.map(|name| (to_lowercase_letters(name), name)).collect();
        entries.sort_unstable();
        Self(entries)
    }

    /// Each name within `max_distance` insertions, deletions, substitutions and adjacent transpositions of `query`,
    /// ignoring case, with its distance.
    pub fn find_similar_names(&self, query: &str, max_distance: usize) -> Vec<(usize, &'n str)> {
        let query = to_lowercase_letters(query);
        // `rows[i][j]` is the distance between the first `i` letters of `previous` and the first `j` of `query`.
        let mut rows = vec![Vec::from_iter(0..=query.len())];
        let (mut similar, mut previous, mut rest) = (Vec::new(), &[][..], &self.0[..]);
        while let Some((letters, name)) = rest.first() {
            rows.truncate(1 + letters.iter().zip(previous).take_while(|(a, b)| a == b).count());
            previous = letters;
            let can_match = |rows: &[Vec<usize>]| rows[rows.len() - 1].iter().any(|&it| it <= max_distance);
            while rows.len() <= letters.len() && can_match(&rows) {
                rows.push(compute_row(&rows, letters, &query));
            }
            if can_match(&rows) {
                let distance = rows[letters.len()][query.len()];
                similar.extend((distance <= max_distance).then_some((distance, *name)));
                rest = &rest[1..];
            } else {
                let prefix = &letters[..rows.len() - 1];
                rest = &rest[rest.partition_point(|(other, _)| other.starts_with(prefix))..];
            }
        }
        similar
    }
}

fn to_lowercase_letters(name: &str) -> Vec<char> {
    name.chars().flat_map(char::to_lowercase).collect()
}

/// The next row of the optimal string alignment matrix of `letters` and `query`.
fn compute_row(rows: &[Vec<usize>], letters: &[char], query: &[char]) -> Vec<usize> {
    let (i, above) = (rows.len(), &rows[rows.len() - 1]);
    let mut row = vec![i; query.len() + 1];
    for j in 1..=query.len() {
        let substitution = above[j - 1] + usize::from(letters[i - 1] != query[j - 1]);
        row[j] = substitution.min(above[j] + 1).min(row[j - 1] + 1);
        if i > 1 && j > 1 && (letters[i - 1], letters[i - 2]) == (query[j - 2], query[j - 1]) {
            row[j] = row[j].min(rows[i - 2][j - 2] + 1);
        }
    }
    row
}

#[cfg(test)]
mod tests {
    use super::NameIndex;

    #[test]
    fn search_equals_comparing_every_name() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut generate_name =
            || String::from_iter((0..random.usize(..8)).map(|_| ['a', 'A', 'b', 'é', '.'][random.usize(..5)]));
        let names = Vec::from_iter(std::iter::repeat_with(&mut generate_name).take(300));
        let index = NameIndex::new(names.iter().map(String::as_str));
        for query in std::iter::repeat_with(generate_name).take(100) {
            let measure_distance = |name: &str| strsim::osa_distance(&name.to_lowercase(), &query.to_lowercase());
            let distances = names.iter().map(|name| (measure_distance(name), name.as_str()));
            let mut expected = Vec::from_iter(distances.filter(|(distance, _)| *distance <= 2));
            let mut found = index.find_similar_names(&query, 2);
            expected.sort_unstable();
            found.sort_unstable();
            assert_eq!(found, expected, "{query}");
        }
    }
}
