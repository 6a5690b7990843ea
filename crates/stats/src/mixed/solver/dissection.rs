//! Chooses the order of elimination, by cutting the rows into parts that share no level.
//!
//! With items nested in blocks and both crossed with a few raters, setting the raters aside leaves
//! one part per block. Each part is eliminated on its own, so the cost grows with the number of
//! blocks and not with its cube. Groupings with the most columns end up deepest, and go first.

use indexmap::IndexMap;

use crate::mixed::model::Model;

/// Rows that are connected through the levels of `groups`, which are still to be placed.
pub(crate) struct Part {
    pub rows: Vec<usize>,
    pub groups: Vec<usize>,
}

/// What one front eliminates, and the pieces that its rows then fall into.
pub(crate) struct Cut {
    pub rows: Vec<usize>,
    /// Each group with some of its levels.
    pub levels: IndexMap<usize, Vec<usize>>,
    /// The columns of those levels.
    pub width: usize,
    pub pieces: Vec<Part>,
}

impl Cut {
    /// Takes over another cut's levels and pieces, but not its rows.
    pub fn absorb(&mut self, other: Self) {
        for (group, levels) in other.levels {
            self.levels.entry(group).or_default().extend(levels);
        }
        self.width += other.width;
        self.pieces.extend(other.pieces);
    }
}

/// Finds connected parts with a union-find forest over all levels.
pub(crate) struct Dissector<'a> {
    model: &'a Model,
    first_level: Vec<usize>,
    parent: Vec<usize>,
    /// For the root of each tree, the position of its part, once it has one.
    part_of: Vec<Option<usize>>,
}

impl<'a> Dissector<'a> {
    pub fn new(model: &'a Model) -> Self {
        let mut first_level = Vec::new();
        let mut levels = 0;
        for group in &model.groups {
            first_level.push(levels);
            levels += group.levels;
        }
        Self {
            model,
            first_level,
            parent: vec![0; levels],
            part_of: vec![None; levels],
        }
    }

    /// The levels of `group` that occur in `rows`.
    fn levels(&self, rows: &[usize], group: usize) -> Vec<usize> {
        let codes = &self.model.groups[group].codes;
        let mut levels: Vec<usize> = rows.iter().map(|&row| codes[row]).collect();
        levels.sort_unstable();
        levels.dedup();
        levels
    }

    /// Sets groups aside until `part` falls to pieces.
    pub fn cut(&mut self, part: &Part) -> Cut {
        let rows = &part.rows;
        let mut rest = part.groups.clone();
        rest.sort_by_cached_key(|&group| {
            self.levels(rows, group).len() * self.model.groups[group].width
        });
        let mut separator = Vec::new();
        let mut pieces = Vec::new();
        while pieces.len() < 2 && !rest.is_empty() {
            separator.push(rest.remove(0));
            pieces = self.split(rows, &rest);
        }
        // A small group that was tried early may have had no share in the cut.
        for position in (0..separator.len().saturating_sub(1)).rev() {
            rest.push(separator[position]);
            let coarser = self.split(rows, &rest);
            if coarser.len() > 1 && !pieces.is_empty() {
                separator.remove(position);
                pieces = coarser;
            } else {
                rest.pop();
            }
        }
        let levels = separator
            .into_iter()
            .map(|group| (group, self.levels(rows, group)));
        let levels = IndexMap::from_iter(levels);
        let width =
            |(&group, levels): (&usize, &Vec<usize>)| levels.len() * self.model.groups[group].width;
        Cut {
            rows: rows.clone(),
            width: levels.iter().map(width).sum(),
            levels,
            pieces,
        }
    }

    /// The parts of `rows` that `groups` connect, in order of their first row.
    pub fn split(&mut self, rows: &[usize], groups: &[usize]) -> Vec<Part> {
        let Some((&first, others)) = groups.split_first() else {
            return Vec::new();
        };
        for &group in groups {
            for &row in rows {
                let level = self.level(group, row);
                self.parent[level] = level;
                self.part_of[level] = None;
            }
        }
        for &group in others {
            for &row in rows {
                let (left, right) = (self.root(first, row), self.root(group, row));
                self.parent[left.max(right)] = left.min(right);
            }
        }
        let mut parts: Vec<Part> = Vec::new();
        for &row in rows {
            let root = self.root(first, row);
            let position = *self.part_of[root].get_or_insert(parts.len());
            if position == parts.len() {
                parts.push(Part {
                    rows: Vec::new(),
                    groups: groups.to_vec(),
                });
            }
            parts[position].rows.push(row);
        }
        parts
    }

    fn level(&self, group: usize, row: usize) -> usize {
        self.first_level[group] + self.model.groups[group].codes[row]
    }

    fn root(&mut self, group: usize, row: usize) -> usize {
        let mut level = self.level(group, row);
        while self.parent[level] != level {
            self.parent[level] = self.parent[self.parent[level]];
            level = self.parent[level];
        }
        level
    }
}
