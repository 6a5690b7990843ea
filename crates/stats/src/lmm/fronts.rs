//! Forms the cross-products of all columns, once, as a tree of small dense matrices.
//!
//! A *front* is the matrix in which some levels are eliminated. Its first columns are its
//! *boundary*: the columns of its parent that its rows touch. Its own columns follow. Matrices are
//! stored by columns, and only their upper triangles count.

use nalgebra::DMatrix;

use super::dissection::{Dissector, Part};
use super::model::Model;
use crate::FitError;

/// The widest front, which takes 130 MB.
const MAX_WIDTH: usize = 4000;
/// Millions of multiplications per factorisation: about as many as the widest front needs.
const MAX_WORK: usize = 100_000;
/// Levels of a wide front are eliminated several at once, in blocks of up to this many columns.
const MAX_PIVOT: usize = 24;
/// Below this width, one level at a time is faster.
const MIN_BLOCKED_WIDTH: usize = 48;

/// All the cross-products of a model.
pub(super) struct Tree {
    /// Those of the fixed columns and the response: the boundary of `roots`.
    pub shared: DMatrix<f64>,
    pub roots: Vec<Front>,
    /// How many numbers a factorisation stores.
    pub storage: usize,
    /// How many numbers the deepest path of fronts holds.
    pub stack: usize,
    pub max_width: usize,
    pub max_pivot: usize,
}

pub(super) struct Front {
    pub width: usize,
    /// Where each boundary column is in the parent, ascending.
    pub boundary: Vec<usize>,
    /// The model's column for each of its own.
    pub own: Vec<usize>,
    /// Its own columns of the cross-products.
    pub panel: Vec<f64>,
    /// From left to right. They are eliminated from right to left, after the children.
    pub pivots: Vec<Pivot>,
    pub children: Vec<Front>,
}

/// Adjacent columns of a front, from whole levels of one group, that are eliminated together.
#[derive(Clone, Copy)]
pub(super) struct Pivot {
    pub group: usize,
    pub start: usize,
    pub size: usize,
    /// Where its share of a factorisation begins.
    pub offset: usize,
}

impl Pivot {
    pub fn end(self) -> usize {
        self.start + self.size
    }
}

impl Front {
    /// Calls `visit` with the position in this front and in its parent of each boundary entry on or
    /// above the diagonal.
    #[inline(always)]
    pub fn for_upper_boundary(&self, parent_width: usize, mut visit: impl FnMut(usize, usize)) {
        for (column, &parent_column) in self.boundary.iter().enumerate() {
            for (row, &parent_row) in self.boundary[..=column].iter().enumerate() {
                let in_parent = parent_column * parent_width + parent_row;
                visit(column * self.width + row, in_parent);
            }
        }
    }
}

impl Tree {
    pub fn new(model: &Model) -> Result<Self, FitError> {
        let width = model.shared_columns();
        let mut builder = Builder {
            model,
            dissector: Dissector::new(model),
            rank: (0..model.columns())
                .map(|column| (column < width).then_some(column))
                .collect(),
            next_rank: width,
            seen: vec![false; model.columns()],
            work: 0,
            tree: Self {
                shared: DMatrix::zeros(0, 0),
                roots: Vec::new(),
                storage: 0,
                stack: 0,
                max_width: width,
                max_pivot: 0,
            },
        };
        let rows: Vec<usize> = (0..model.rows).collect();
        let mut groups: Vec<usize> = (0..model.groups.len()).collect();
        groups.retain(|&group| model.groups[group].width > 0);
        let parts = builder.dissector.split(&rows, &groups);
        let ranks: Vec<usize> = (0..width).collect();
        let (products, roots) = builder.assemble(&rows, &parts, &ranks, 0)?;
        Ok(Self {
            shared: DMatrix::from_vec(width, width, products),
            roots,
            ..builder.tree
        })
    }
}

struct Builder<'a> {
    model: &'a Model<'a>,
    dissector: Dissector<'a>,
    /// The order in which columns were given to fronts. Every front is sorted by it.
    rank: Vec<Option<usize>>,
    next_rank: usize,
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
    ) -> Result<(Vec<f64>, Vec<Front>), FitError> {
        let width = ranks.len();
        let mut products = vec![0.0; width * width];
        if parts.is_empty() {
            self.add_rows(rows, ranks, &mut products);
        }
        let fronts = parts
            .iter()
            .map(|part| self.front(part, ranks, &mut products, stack))
            .collect::<Result<_, _>>()?;
        Ok((products, fronts))
    }

    /// Builds the front of `part`, and adds the cross-products of its boundary to its parent's.
    fn front(
        &mut self,
        part: &Part,
        parent_ranks: &[usize],
        parent_products: &mut [f64],
        stack: usize,
    ) -> Result<Front, FitError> {
        let mut ranks = self.placed_ranks(&part.rows);
        let boundary = ranks.iter().map(|&r| position(parent_ranks, r)).collect();
        let (separator, pieces) = self.dissector.cut(part);
        let mut own = Vec::new();
        let mut runs = Vec::new();
        for group in separator {
            let levels = self.dissector.levels(&part.rows, group);
            runs.push((group, levels.len()));
            let columns = |level| self.model.groups[group].columns(level);
            own.extend(levels.into_iter().flat_map(columns));
        }
        let start = ranks.len();
        for &column in &own {
            self.rank[column] = Some(self.next_rank);
            ranks.push(self.next_rank);
            self.next_rank += 1;
        }
        let width = ranks.len();
        self.check_size(width, own.len())?;
        let stack = stack + width * width;
        self.tree.stack = self.tree.stack.max(stack);
        self.tree.max_width = self.tree.max_width.max(width);

        let (products, children) = self.assemble(&part.rows, &pieces, &ranks, stack)?;
        let front = Front {
            width,
            boundary,
            own,
            panel: products[start * width..].to_vec(),
            pivots: self.pivots(&runs, start, width),
            children,
        };
        front.for_upper_boundary(parent_ranks.len(), |here, there| {
            parent_products[there] += products[here];
        });
        Ok(front)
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
