//! A table for a paper, in Markdown or LaTeX.

use super::{Cell, Table};

impl Table {
    /// A caption and a pipe table.
    pub fn markdown(&self, title: &str, caption: &str) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let mut lines = Vec::from_iter(self.flat_rows(escape_markdown).map(line));
        lines.insert(1, format!("|{}\n", self.alignments("---|", "--:|")));
        let [title, caption] = [title, caption].map(escape_markdown);
        format!("**{title}.** {caption}\n\n{}", lines.concat())
    }

    /// A `table` float labelled `tab:ID`. It needs the packages `booktabs` and `adjustbox`.
    pub fn latex(&self, id: &str, title: &str, caption: &str) -> String {
        let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
        let mut lines = Vec::from_iter(self.flat_rows(escape_latex).map(line));
        lines.insert(1, "\\midrule\n".into());
        format!(
            "% Needs \\usepackage{{booktabs,adjustbox}}\n\\begin{{table}}\n\\centering\n\
             \\caption{{{}. {}}}\n\\label{{tab:{id}}}\n\
             \\begin{{adjustbox}}{{max totalsize={{\\linewidth}}{{0.85\\textheight}}}}\n\
             \\begin{{tabular}}{{{}}}\n\\toprule\n{}\\bottomrule\n\\end{{tabular}}\n\
             \\end{{adjustbox}}\n\\end{{table}}\n",
            escape_latex(title),
            escape_latex(caption),
            self.alignments("l", "r"),
            lines.concat()
        )
    }

    fn alignments(&self, left: &str, right: &str) -> String {
        let columns = self.columns.iter();
        String::from_iter(columns.map(|column| if column.is_text { left } else { right }))
    }

    /// The headings and then each row, with details in brackets and a row for each group's name.
    fn flat_rows(&self, escape: fn(&str) -> String) -> impl Iterator<Item = Vec<String>> {
        let flat = move |cell: &Cell| match cell.detail.as_str() {
            "" => escape(&cell.text()),
            detail => escape(&format!("{} ({detail})", cell.text())),
        };
        let headings = self.columns.iter().map(|column| flat(&column.heading));
        let rows = self.groups().flat_map(move |(group, rows)| {
            let name = (!group.is_empty()).then(|| vec![escape(group)]);
            let cells = rows
                .iter()
                .map(move |row| row.cells.iter().map(flat).collect());
            name.into_iter().chain(cells)
        });
        std::iter::once(headings.collect()).chain(rows)
    }
}

/// Text that Markdown shows as it is.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if "\\`*_[]<>|&~$#".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}

/// Text that LaTeX sets as it is.
pub fn escape_latex(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{letter}"),
        // At the start of a row these would be read as part of the line break before it.
        '[' | ']' | '*' => format!("{{{letter}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' | '>' | '|' => format!("${letter}$"),
        '−' => "$-$".into(),
        '×' => "$\\times$".into(),
        'χ' => "$\\chi$".into(),
        '²' => "\\textsuperscript{2}".into(),
        '–' => "--".into(),
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}
