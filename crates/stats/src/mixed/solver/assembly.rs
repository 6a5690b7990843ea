//! Forms the cross-products, once: gives each part of the dissection a front, and adds up its rows.

use std::ops::Range;

use nalgebra::DMatrix;

use super::dissection::{Cut, Dissector, Part};
use super::fronts::{Node, Pivot, Products, Siblings, Tree};
use crate::FitError;
use crate::mixed::model::Model;

/// The widest front, which takes 130 MB.
const MAX_WIDTH: usize = 4000;
/// Millions of multiplications per factorisation: about as many as the widest front needs.
const MAX_WORK: usize = 100_000;
/// Levels of a wide front are eliminated several at once, in blocks of up to this many columns.
const MAX_PIVOT: usize = 24;
/// Below this width, one level at a time is faster.
const MIN_BLOCKED_WIDTH: usize = 48;
/// From this width on, copying a front costs more than eliminating a few levels from it.
const MIN_AMALGAMATED_WIDTH: usize = 128;
/// An amalgamated front has at most one column of its own for this many of its parent's.
const BOUNDARY_PER_OWN: usize = 6;

impl Tree {
    pub fn new(model: &Model) -> Result<(Self, Products), FitError> {
        let width = model.shared_columns();
        let mut builder = Builder {
            model,
            dissector: Dissector::new(model),
            rank: (0..model.columns())
                .map(|column| (column < width).then_some(column))
                .collect(),
            ranked: (0..width).collect(),
            panels: Vec::new(),
            seen: vec![false; model.columns()],
            work: 0,
            tree: Self {
                max_width: width,
                ..Self::default()
            },
        };
        let rows: Vec<usize> = (0..model.rows).collect();
        let mut groups: Vec<usize> = (0..model.groups.len()).collect();
        groups.retain(|&group| model.groups[group].width > 0);
        let parts = builder.dissector.split(&rows, &groups);
        let ranks: Vec<usize> = (0..width).collect();
        let (products, roots) = builder.assemble(&rows, &parts, &ranks, 0)?;
        let products = Products {
            shared: DMatrix::from_vec(width, width, products),
            panels: builder.panels,
        };
        builder.tree.roots = roots;
        Ok((builder.tree, products))
    }
}

struct Builder<'a> {
    model: &'a Model,
    dissector: Dissector<'a>,
    /// The order in which columns were given to fronts. Every front is sorted by it.
    rank: Vec<Option<usize>>,
    /// The column that has each rank.
    ranked: Vec<usize>,
    panels: Vec<f64>,
    /// By rank; all false between uses.
    seen: Vec<bool>,
    work: usize,
    tree: Tree,
}

impl Builder<'_> {
    /// The cross-products of `rows` in the columns `ranks`, and the fronts of `parts`.
    fn assemble(
        &mut self,
        rows: &[usize],
        parts: &[Part],
        ranks: &[usize],
        stack: usize,
    ) -> Result<(Vec<f64>, Siblings), FitError> {
        let width = ranks.len();
        let mut products = vec![0.0; width * width];
        if parts.is_empty() {
            self.add_rows(rows, ranks, &mut products);
            self.tree.rows.extend_from_slice(rows);
        }
        let nodes: Vec<Node> = (self.cuts(parts, width).into_iter())
            .map(|cut| self.front(cut, ranks, &mut products, stack))
            .collect::<Result<_, _>>()?;
        let first = self.tree.nodes.len();
        self.tree.nodes.extend(nodes);
        Ok((products, first..self.tree.nodes.len()))
    }

    /// A cut for each part, or for several at once where they touch most of a wide parent (supernode
    /// amalgamation). So it is when hundreds of people all translate the same text.
    fn cuts(&mut self, parts: &[Part], parent_width: usize) -> Vec<Cut> {
        let room = parent_width / BOUNDARY_PER_OWN;
        let (mut cuts, mut last_is_wide) = (Vec::<Cut>::new(), false);
        for part in parts {
            let mut cut = self.dissector.cut(part);
            let is_wide = self.is_wide(part, parent_width);
            while is_wide && self.deepen(&mut cut, parent_width) {}
            match cuts.last_mut().filter(|_| is_wide && last_is_wide) {
                Some(last)
                    if last.width + cut.width <= room
                        && last.pieces.is_empty() == cut.pieces.is_empty() =>
                {
                    last.rows.append(&mut cut.rows);
                    last.absorb(cut);
                }
                _ => cuts.push(cut),
            }
            last_is_wide = is_wide;
        }
        cuts
    }

    fn is_wide(&mut self, part: &Part, parent_width: usize) -> bool {
        parent_width >= MIN_AMALGAMATED_WIDTH
            && 4 * self.placed_ranks(&part.rows).len() >= 3 * parent_width
    }

    /// Takes the cuts of its pieces into a cut, if they are all wide and there is room. A front has either rows or children.
    fn deepen(&mut self, cut: &mut Cut, parent_width: usize) -> bool {
        let room = (parent_width / BOUNDARY_PER_OWN).saturating_sub(cut.width);
        if !(1..=room).contains(&cut.pieces.len())
            || !cut
                .pieces
                .iter()
                .all(|piece| self.is_wide(piece, parent_width))
        {
            return false;
        }
        let inner = Vec::from_iter(cut.pieces.iter().map(|piece| self.dissector.cut(piece)));
        let fits = inner.iter().map(|cut| cut.width).sum::<usize>() <= room
            && inner
                .iter()
                .all(|cut| cut.pieces.is_empty() == inner[0].pieces.is_empty());
        if fits {
            cut.pieces.clear();
            inner.into_iter().for_each(|other| cut.absorb(other));
        }
        fits
    }

    /// Builds the front of `cut`, and adds the cross-products of its boundary to its parent's.
    fn front(
        &mut self,
        cut: Cut,
        parent_ranks: &[usize],
        parent_products: &mut [f64],
        stack: usize,
    ) -> Result<Node, FitError> {
        let mut ranks = self.placed_ranks(&cut.rows);
        let boundary: Vec<_> = ranks.iter().map(|&r| position(parent_ranks, r)).collect();
        let mut own = Vec::new();
        let mut runs = Vec::new();
        for (group, levels) in cut.levels {
            runs.push((group, levels.len()));
            let columns = |level| self.model.groups[group].columns(level);
            own.extend(levels.into_iter().flat_map(columns));
        }
        let start = ranks.len();
        for &column in &own {
            self.rank[column] = Some(self.ranked.len());
            ranks.push(self.ranked.len());
            self.ranked.push(column);
        }
        let width = ranks.len();
        self.check_size(width, own.len())?;
        let stack = stack + width * width;
        self.tree.stack = self.tree.stack.max(stack);
        self.tree.max_width = self.tree.max_width.max(width);

        let (products, children) = self.assemble(&cut.rows, &cut.pieces, &ranks, stack)?;
        let pivots = self.pivots(&runs, start, width);
        let columns: Vec<usize> = ranks.iter().map(|&rank| self.ranked[rank]).collect();
        let rows = if cut.pieces.is_empty() {
            cut.rows.len()
        } else {
            0
        };
        let node = Node {
            rows: self.tree.rows.len() - rows..self.tree.rows.len(),
            boundary: append(&mut self.tree.positions, &boundary),
            columns: append(&mut self.tree.positions, &columns),
            panel: append(&mut self.panels, &products[start * width..]),
            pivots: append(&mut self.tree.pivots, &pivots),
            children,
        };
        let front = self.tree.front(&node);
        front.for_upper_boundary(parent_ranks.len(), |here, there| {
            parent_products[there] += products[here];
        });
        Ok(node)
    }

    /// The sorted ranks of the columns that `rows` touch and that some front already has.
    fn placed_ranks(&mut self, rows: &[usize]) -> Vec<usize> {
        let mut ranks = Vec::new();
        for &row in rows {
            self.model.entries(row).for_each(|(column, _)| {
                if let Some(rank) = self.rank[column].filter(|&rank| !self.seen[rank]) {
                    self.seen[rank] = true;
                    ranks.push(rank);
                }
            });
        }
        ranks.iter().for_each(|&rank| self.seen[rank] = false);
        ranks.sort_unstable();
        ranks
    }

    fn add_rows(&self, rows: &[usize], ranks: &[usize], products: &mut [f64]) {
        let mut entries = Vec::with_capacity(ranks.len());
        for &row in rows {
            entries.clear();
            self.model.entries(row).for_each(|(column, value)| {
                entries.extend(self.rank[column].map(|rank| (position(ranks, rank), value)));
            });
            for (index, &(first, left)) in entries.iter().enumerate() {
                for &(second, right) in &entries[..=index] {
                    products[first.max(second) * ranks.len() + first.min(second)] += left * right;
                }
            }
        }
    }

    /// Divides runs of levels, given as a group and a count, into pivots.
    fn pivots(&mut self, runs: &[(usize, usize)], mut start: usize, width: usize) -> Vec<Pivot> {
        let mut pivots = Vec::new();
        for &(group, levels) in runs {
            let level_width = self.model.groups[group].width;
            let end = start + levels * level_width;
            while start < end {
                let at_once = if width < MIN_BLOCKED_WIDTH {
                    1
                } else {
                    (width / 16).clamp(12, MAX_PIVOT) / level_width
                };
                let pivot = Pivot {
                    group,
                    start,
                    size: (at_once.max(1) * level_width).min(end - start),
                    offset: self.tree.storage,
                };
                self.tree.storage += (pivot.end() + pivot.size) * pivot.size;
                self.tree.max_pivot = self.tree.max_pivot.max(pivot.size);
                start = pivot.end();
                pivots.push(pivot);
            }
        }
        pivots
    }

    fn check_size(&mut self, width: usize, own: usize) -> Result<(), FitError> {
        FitError::check_size("crossed effects in one dense block", width, MAX_WIDTH)?;
        self.work = self
            .work
            .saturating_add((width * width).saturating_mul(own));
        FitError::check_size("million operations a step", self.work / 1_000_000, MAX_WORK)
    }
}

fn position(sorted: &[usize], value: usize) -> usize {
    sorted.partition_point(|&other| other < value)
}

fn append<T: Copy>(array: &mut Vec<T>, values: &[T]) -> Range<usize> {
    array.extend_from_slice(values);
    array.len() - values.len()..array.len()
}
