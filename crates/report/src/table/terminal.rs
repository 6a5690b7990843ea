//! A table as plain text.

use comfy_table::{CellAlignment, presets};

use super::{Cell, Table};
use crate::terminal::{WIDTH, harmless};

/// The width at which the smaller line of a heading wraps.
const DETAIL_WIDTH: usize = 11;

impl Table {
    /// The table for a terminal, without control characters.
    pub fn text(&self) -> String {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING);
        table.set_header(self.columns.iter().map(|column| {
            let detail = textwrap::fill(&column.heading.detail, DETAIL_WIDTH);
            harmless(&Cell::stacked(column.heading.text(), Some(detail)).lines())
        }));
        // Where names have a line indented under them, a blank line sets off a group instead.
        let is_spaced = (self.cells().filter_map(<[_]>::first)).any(|name| !name.detail.is_empty());
        for (group, rows) in self.groups() {
            let (above, indent) = match (group, is_spaced) {
                ("", _) => (None, ""),
                (_, true) => (Some("\n"), ""),
                (_, false) => (Some(""), "  "),
            };
            table.add_rows(above.map(|above| [harmless(&format!("{above}{group}"))]));
            table.add_rows(rows.iter().map(|row| {
                row.cells
                    .iter()
                    .enumerate()
                    .map(|(index, cell)| match index {
                        0 => harmless(&format!("{indent}{}", cell.lines().replace('\n', "\n  "))),
                        _ => harmless(&cell.lines()),
                    })
            }));
        }
        let widths = table.column_max_content_widths();
        let roomy = widths.iter().map(|&width| usize::from(width) + 2);
        let gap = if roomy.sum::<usize>() > WIDTH + 2 {
            1
        } else {
            2
        };
        for (shown, column) in table.column_iter_mut().zip(&self.columns) {
            shown.set_padding((0, gap));
            if !column.is_text {
                shown.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt()
    }
}
