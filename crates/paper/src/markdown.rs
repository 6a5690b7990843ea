//! A table in Markdown.

use postedit_report::table::{Cell, Table};

/// A caption and a pipe table, with details in brackets and a row for each group's name.
pub(crate) fn table(table: &Table, title: &str, caption: &str) -> String {
    let flat = |cell: &Cell| match cell.detail.as_str() {
        "" => escape(&cell.text()),
        detail if detail.starts_with('(') => escape(&format!("{} {detail}", cell.text())),
        detail => escape(&format!("{} ({detail})", cell.text())),
    };
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let columns = table.columns().iter();
    let mut text = format!("**{}** {}\n\n", escape(title), escape(caption));
    text += &line(columns.clone().map(|it| flat(&it.heading)).collect());
    text.push('|');
    text.extend(columns.map(|column| if column.is_text { "---|" } else { "--:|" }));
    text.push('\n');
    for (group, rows) in table.groups() {
        text.extend((!group.is_empty()).then(|| line(vec![escape(group)])));
        text.extend((rows.iter()).map(|row| line(row.cells.iter().map(flat).collect())));
    }
    text
}

/// Text that Markdown shows as it is.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if "\\`*_[]<>|&~$#".contains(letter) {
            escaped.push('\\');
        }
        escaped.push(if letter.is_control() { ' ' } else { letter });
    }
    escaped
}

#[cfg(test)]
mod tests {
    use postedit_report::table::Rounding;

    use super::*;

    #[test]
    fn a_detail_has_one_pair_of_brackets() {
        let ages = Table::of(["2.1", "(2.1)"]).figure("Age", |sd| Cell::stacked("32.5", Some(sd)));
        let written = table(&ages.build_in_full(), "T.", "C");
        assert_eq!(written.matches("| 32.5 (2.1) |").count(), 2, "{written}");
    }

    #[test]
    fn a_name_stays_in_its_cell() {
        let rows = [
            ("=[a|b] <i>\\input{x}\u{1b}[2J 50%", -0.1234),
            ("b", -0.0001),
        ];
        let gains = Table::of(rows)
            .text("Who", |(name, _)| name)
            .figure("Gain", |(_, gain)| Cell::number(gain, Rounding::Places(2)));
        assert_eq!(
            table(&gains.build_in_full(), "T.", "C"),
            "**T.** C\n\n| Who | Gain |\n|---|--:|\n\
             | =\\[a\\|b\\] \\<i\\>\\\\input{x} \\[2J 50% | −0.12 |\n| b | 0.00 |\n"
        );
    }
}
