//! Items that share a key. Within a group they keep their order.

use std::collections::BTreeMap;
use std::hash::Hash;

/// The groups, in the order of their keys.
pub fn group_by<T, K: Ord + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl FnMut(&T) -> K,
) -> BTreeMap<K, Vec<T>> {
    group(items, key).into_iter().collect()
}

/// The groups, in the order in which their keys first occur.
pub fn group_in_order<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl FnMut(&T) -> K,
) -> Vec<Vec<T>> {
    group(items, key).into_values().collect()
}

fn group<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    mut key: impl FnMut(&T) -> K,
) -> indexmap::IndexMap<K, Vec<T>, foldhash::fast::RandomState> {
    let mut groups = indexmap::IndexMap::<_, Vec<_>, _>::default();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_come_by_key_or_by_first_occurrence() {
        let (words, length) = (["bb", "c", "aa"], |word: &&str| word.len());
        assert_eq!(group_in_order(words, length), [vec!["bb", "aa"], vec!["c"]]);
        let sorted = Vec::from_iter(group_by(words, length));
        assert_eq!(sorted, [(1, vec!["c"]), (2, vec!["bb", "aa"])]);
    }
}
