//! A chart in a page. One of categories is HTML rows with an SVG each.
//!
//! Labels then wrap, follow their own writing direction and stay the same size on a phone and on
//! paper. Positions are percentages of the row.

use askama::Template;

use super::scale::Scale;
use super::{Chart, Series, Style};

/// The axis holds zero and reaches this far, so that a share of 1% does not fill the row.
const SHORTEST_AXIS: f64 = 0.2;

#[derive(Template)]
#[template(path = "chart.html")]
struct Rows<'a> {
    chart: &'a Chart,
    scale: Scale,
    /// Those of each category.
    marks: Vec<Vec<Mark<'a>>>,
}

/// A point, or a line between two, within a row.
struct Mark<'a> {
    series: &'a Series,
    from: f64,
    to: f64,
    /// From the row's top, in percent.
    height: f64,
}

impl Chart {
    /// The chart for a page that has `report.css`.
    pub fn html(&self) -> String {
        if self.categories.is_empty() {
            return self.svg();
        }
        let mut marks = Vec::from_iter(self.categories.iter().map(|_| Vec::new()));
        for series in &self.series {
            for ends in (series.points).windows(1 + usize::from(series.style.is_a_line())) {
                let ((from, y), (to, _)) = (ends[0], ends[ends.len() - 1]);
                let height = (50.0 + 100.0 * (y - y.round())).round();
                if let Some(row) = marks.get_mut(y.round() as usize) {
                    row.push(Mark {
                        series,
                        from,
                        to,
                        height,
                    });
                }
            }
        }
        let rows = Rows {
            chart: self,
            scale: Scale::fit(&self.x, self.x_values().chain([0.0, SHORTEST_AXIS])),
            marks,
        };
        rows.to_string()
    }
}

impl Rows<'_> {
    fn position(&self, value: &f64) -> String {
        format!("{:.2}%", 100.0 * self.scale.share(*value))
    }

    /// The vertical lines through all rows, each with its class.
    fn guides(&self) -> impl Iterator<Item = (&'static str, String)> {
        let ticks = self.scale.ticks.iter();
        let grid = ticks.map(|&(at, _)| (if at == 0.0 { "zero" } else { "grid" }, at));
        let all = grid.chain(self.chart.guide.map(|at| ("offer", at)));
        all.map(|(class, at)| (class, self.position(&at)))
    }

    fn class(&self, series: &Series) -> String {
        let style = match series.style {
            Style::Dots => "dot",
            Style::SmallDots => "small-dot",
            Style::Triangles => "triangle",
            Style::Line => "thin",
            Style::Bar => "thick",
            Style::Link | Style::Guide => "link",
        };
        format!("{style} c{}", series.colour)
    }
}
