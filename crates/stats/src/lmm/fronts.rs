//! The cross-products of all columns, as a tree of small dense matrices.
//!
//! A *front* is the matrix in which some levels are eliminated. Its first columns are its
//! *boundary*: the columns of its parent that its rows touch. Its own columns follow. Matrices are
//! stored by columns, and only their upper triangles count.

use std::ops::Range;

use nalgebra::DMatrix;

/// All the cross-products of a model.
///
/// The fronts share a few long arrays, in the order of elimination. With an allocation for each,
/// a large model spends much of its time waiting for memory.
#[derive(Default)]
pub(super) struct Tree {
    /// Those of the fixed columns and the response: the boundary of `roots`.
    pub shared: DMatrix<f64>,
    pub roots: Siblings,
    pub nodes: Vec<Node>,
    pub positions: Vec<usize>,
    pub panels: Vec<f64>,
    pub pivots: Vec<Pivot>,
    /// How many numbers a factorisation stores.
    pub storage: usize,
    /// How many numbers the fronts on one path from a root hold, at most.
    pub stack: usize,
    pub max_width: usize,
    pub max_pivot: usize,
}

/// The fronts that have the same parent, as a range of [`Tree::nodes`].
pub(super) type Siblings = Range<usize>;

/// Where the parts of a [`Front`] are in the tree's arrays.
pub(super) struct Node {
    pub boundary: Range<usize>,
    pub own: Range<usize>,
    pub panel: Range<usize>,
    pub pivots: Range<usize>,
    pub children: Siblings,
}

pub(super) struct Front<'a> {
    pub width: usize,
    /// Where each boundary column is in the parent, ascending.
    pub boundary: &'a [usize],
    /// The model's column for each of its own.
    own: &'a [usize],
    /// Its own columns of the cross-products.
    pub panel: &'a [f64],
    /// From left to right. They are eliminated from right to left, after the children.
    pub pivots: &'a [Pivot],
    pub children: Siblings,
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

impl Front<'_> {
    /// The model's columns that `pivot` stands for.
    #[inline(always)]
    pub fn columns(&self, pivot: Pivot) -> &[usize] {
        &self.own[pivot.start - self.boundary.len()..][..pivot.size]
    }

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
    #[inline(always)]
    pub fn fronts(&self, siblings: &Siblings) -> impl Iterator<Item = Front<'_>> {
        let nodes = self.nodes[siblings.clone()].iter();
        nodes.map(|node| self.front(node))
    }

    #[inline(always)]
    pub fn front(&self, node: &Node) -> Front<'_> {
        Front {
            width: node.boundary.len() + node.own.len(),
            boundary: &self.positions[node.boundary.clone()],
            own: &self.positions[node.own.clone()],
            panel: &self.panels[node.panel.clone()],
            pivots: &self.pivots[node.pivots.clone()],
            children: node.children.clone(),
        }
    }
}
