//! Scores as tables for a terminal.

use postedit_commands::score::{Against, Board, Scores, Standing};
use postedit_metrics::Metric;
use postedit_metrics::significance::Method;
use postedit_report::table::Table;
use postedit_report::terminal::paragraph;

pub fn text(scores: &Scores) -> String {
    let mut blocks: Vec<_> = scores
        .boards
        .iter()
        .map(|it| format!("{}\n{}", heading(it), table(it).text()))
        .collect();
    blocks.push(paragraph(key(scores)));
    blocks.push(signatures(scores, false));
    blocks.join("\n\n")
}

/// A line for each distinct signature. Where languages differ in them, it says whose it is.
pub fn signatures(scores: &Scores, is_segment: bool) -> String {
    let mut lines: Vec<(String, Vec<String>)> = Vec::new();
    for board in &scores.boards {
        for metric in board.metrics() {
            let line = format!(
                "{:11} {}",
                metric.label(),
                board.signature(metric, is_segment)
            );
            let lang = board.langs()[1].map_or("no language".into(), ToString::to_string);
            match lines.iter_mut().find(|it| it.0 == line) {
                Some((_, langs)) => langs.push(lang),
                None => lines.push((line, vec![lang])),
            }
        }
    }
    let line = |(line, langs): (String, Vec<String>)| match langs.len() == scores.boards.len() {
        true => line,
        false => format!("{line} ({})", langs.join(", ")),
    };
    lines.into_iter().map(line).collect::<Vec<_>>().join("\n")
}

fn heading(board: &Board) -> String {
    let langs = match board.langs() {
        [Some(source), Some(target)] => format!("{} to {}: ", source.name(), target.name()),
        [_, target] => target
            .map(|it| format!("{}: ", it.name()))
            .unwrap_or_default(),
    };
    let against = match board.against() {
        Some(Against::Target) => ", against the final translations",
        Some(Against::Reference) => ", against the references",
        None => "",
    };
    let plural = if board.segments() == 1 { "" } else { "s" };
    let shared = match board.shared_segments() {
        all if all == board.segments() => String::new(),
        some => format!(", {some} of them shared"),
    };
    format!(
        "{langs}{} segment{plural}{shared}{against}",
        board.segments()
    )
}

/// Scores are set to the left, so that their marks do not push them out of line.
fn table(board: &Board) -> Table {
    Table::of(board.systems().iter().enumerate())
        .text("", |(_, name)| name.as_str())
        .each(
            board.metrics().iter().enumerate(),
            |table, (index, metric)| {
                let better = if metric.lower_is_better() {
                    '↓'
                } else {
                    '↑'
                };
                let heading = format!("{} {better}", metric.label());
                table.text(heading, |(system, _)| cell(board, index, system))
            },
        )
        .build_in_full()
}

fn cell(board: &Board, metric: usize, system: usize) -> Option<String> {
    let cell = &board.cells[metric][system];
    let digits = match board.metrics()[metric] {
        Metric::Bleu(_) | Metric::Chrf(_) | Metric::Ter(_) => 2,
        _ => 4,
    };
    let mark = match cell.standing {
        Some(Standing::Best) => " *",
        Some(Standing::Tied) => " =",
        _ => "",
    };
    let mut lines = vec![format!("{:.digits$}{mark}", cell.score?)];
    lines.extend(
        cell.interval
            .map(|it| format!("{:.digits$} to {:.digits$}", it.low, it.high)),
    );
    lines.extend(cell.p_value.map(|it| format!("p = {:.4}", it.max(1e-4))));
    let word_rate = board
        .details(metric, system)
        .into_iter()
        .find(|(name, _)| *name == "word_rate");
    lines.extend(word_rate.map(|(_, rate)| format!("words {rate:.digits$}")));
    Some(lines.join("\n"))
}

fn key(scores: &Scores) -> String {
    let cells = || {
        scores
            .boards
            .iter()
            .flat_map(|it| it.cells.iter().flatten())
    };
    let mut key = vec!["↑ higher is better, ↓ lower is better.".to_owned()];
    if cells().any(|it| it.standing.is_some()) {
        key.push(match scores.boards.iter().find_map(|it| it.test) {
            None => {
                "* is the best score; --paired bootstrap tells whether the lead could be chance."
                    .into()
            }
            Some(test) => format!(
                "* is the best score, and = cannot be told from it (p of 0.05 or more by {}). \
                 The p shown is against the first system.",
                match test {
                    Method::Bootstrap => "paired bootstrap",
                    Method::Randomisation => "approximate randomisation",
                }
            ),
        });
    }
    if cells().any(|it| it.interval.is_some()) {
        key.push("Ranges are 95% intervals.".into());
    }
    key.join(" ")
}
