//! Other tools' exports of judgements, which have no header or hold rows that are no judgement.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Dialect, Grid, Row, delimited, numbers};
use crate::ReadError;

/// The kinds of item in Appraise: a translation, its repeat, a spoiled one, and a reference.
const ITEM_TYPES: [&str; 4] = ["TGT", "CHK", "BAD", "REF"];

/// The table in a file without a header, if its first line shows whose it is.
pub(super) fn headerless(text: &str) -> Result<Option<Grid>, ReadError> {
    if let Some(grid) = pair_counts(text) {
        return Ok(Some(grid));
    }
    let header = |(separator, first)| Some((separator, appraise_header(first)?));
    let grid = |(separator, header)| {
        delimited::grid_at(text, (0, separator), Some(&header), &mut Default::default())
    };
    delimited::first_records(text)
        .find_map(header)
        .map(grid)
        .transpose()
}

/// The counts of Lopez (2012): two systems, then wins, ties and losses, with spaces between.
fn pair_counts(text: &str) -> Option<Grid> {
    let row = |(line, text): (u64, &str)| {
        let cells = csv::StringRecord::from_iter(text.split_whitespace());
        let are_counts = cells.iter().skip(2).all(|it| it.parse::<u32>().is_ok());
        let is_pair = cells.len() == 5 && cells[0].contains(char::is_alphabetic);
        (is_pair && are_counts).then_some(Row { line, cells })
    };
    let lines = (1..).zip(text.lines()).filter(|it| !it.1.trim().is_empty());
    let rows: Vec<_> = lines.map(row).collect::<Option<_>>()?;
    Some(Grid {
        header: Row::new(rows.first()?.line, ["a", "b", "a_wins", "ties", "b_wins"]),
        rows,
        dialect: Dialect::OtherSeparator,
    })
}

/// The names of what Appraise's `ExportSystemScoresToCSV` writes. Tasks on whole documents add two
/// columns after the score, and newer ones a third with the error spans.
fn appraise_header(mut first: csv::StringRecord) -> Option<Row> {
    first.trim();
    let cell = |column| first.get(column).unwrap_or_default();
    let is_number = |column| cell(column).starts_with(char::is_numeric);
    let is_one_of = |column, names: &[&str]| {
        names
            .iter()
            .any(|name| name.eq_ignore_ascii_case(cell(column)))
    };
    if !(is_number(2) && is_one_of(3, &ITEM_TYPES) && is_number(6)) {
        return None;
    }
    let mut names = vec![
        "username",
        "systemID",
        "segmentID",
        "itemType",
        "source_lang",
        "target_lang",
        "score",
    ];
    if is_one_of(8, &["true", "false"]) {
        names.extend(["documentID", "isCompleteDocument"]);
        names.extend((!is_number(9)).then_some("mqm"));
    }
    names.extend(["startTime", "endTime", "batch", "batchItem"]);
    names.truncate(first.len());
    Some(Row::new(1, names))
}

/// Keeps the rows of Appraise's table that WMT24's scores count, and gives notes on the others.
pub(super) fn keep_appraise_scores(grid: &mut Grid) -> Vec<String> {
    let column = |name: &str| grid.header.cells.iter().position(|it| it == name);
    let [Some(rater), Some(system), Some(segment), Some(kind)] =
        ["username", "systemID", "segmentID", "itemType"].map(column)
    else {
        return Vec::new();
    };
    let [document, is_whole, spans, end, source_lang, target_lang] = [
        "documentID",
        "isCompleteDocument",
        "mqm",
        "endTime",
        "source_lang",
        "target_lang",
    ]
    .map(column);
    let cell = |row: &Row, column: Option<usize>| {
        let cell = column.and_then(|it| row.cells.get(it));
        cell.unwrap_or_default().trim().to_owned()
    };
    let (mut latest, mut left_out) = (IndexMap::new(), BTreeMap::new());
    for mut row in std::mem::take(&mut grid.rows) {
        let (name, system_name) = (cell(&row, document), cell(&row, Some(system)));
        let mut reason = match () {
            _ if !cell(&row, Some(kind)).eq_ignore_ascii_case("TGT") => Some("quality controls"),
            _ if system_name.contains("tutorial") => Some("the tutorial"),
            _ if name.contains("#incomplete") || name.contains("#dup") => {
                Some("fillers of a batch")
            }
            _ if cell(&row, is_whole).eq_ignore_ascii_case("true") => {
                Some("scores of whole documents")
            }
            _ => None,
        };
        if reason.is_none() {
            // A document is the same text whichever system translated it.
            if let Some(name) = name.strip_suffix(&format!("#{system_name}")) {
                row = row.with_cell(document, name);
            }
            let key = [
                Some(rater),
                Some(system),
                document,
                Some(segment),
                source_lang,
                target_lang,
            ];
            let time = numbers::number(&cell(&row, end), None).ok();
            let key = key.map(|it| cell(&row, it));
            reason = latest
                .contains_key(&key)
                .then_some("answers that the rater changed later");
            if latest.get(&key).is_none_or(|(earlier, _)| *earlier <= time) {
                latest.insert(key, (time, row));
            }
        }
        if let Some(reason) = reason {
            *left_out.entry(reason).or_insert(0) += 1;
        }
    }
    grid.rows = latest.into_values().map(|(_, row)| row).collect();
    let mut notes = Vec::new();
    if !left_out.is_empty() {
        let counts = left_out
            .iter()
            .map(|(reason, rows)| format!("{reason} ({rows})"))
            .join(", ");
        notes.push(format!(
            "these rows of Appraise's export are left out: {counts}"
        ));
    }
    if grid.rows.iter().any(|it| cell(it, spans).contains('{')) {
        notes.push("Appraise's scores are read, and its error spans are not".into());
    }
    notes
}

#[cfg(test)]
mod tests {
    use crate::table::PlainTable;

    fn table(text: &str) -> PlainTable {
        PlainTable::read(text.as_bytes(), "a.csv", &["tgt", "score"], None, None).unwrap()
    }

    #[test]
    fn appraise_counts_each_raters_last_answer_on_a_real_item() {
        let table = table(
            "r1,x,1,BAD,eng,ces,5,d#bad,False,[],1.0,2.0\n\
             r1,ende-tutorial1,9,TGT,eng,ces,0,ende-tutorial1,False,[],1.0,2.0\n\
             r1,x,1,TGT,eng,ces,80,d#x,False,[],8.0,9.0\n\
             r1,x,1,TGT,eng,ces,40,d#x,False,[],3.0,4.0\n\
             r1,x,2,TGT,eng,ces,70,d#x,True,[],3.0,4.0\n\
             r1,y,1,TGT,eng,ces,10,e#dup,False,[],3.0,4.0\n",
        );
        assert_eq!((table.rows(), table.line(0)), (1, 3));
        assert_eq!([6, 7].map(|it| table.text(0, it)), ["80", "d"]);
        assert!(table.notes()[0].contains("quality controls (1)"));
    }

    #[test]
    fn appraise_has_fewer_columns_for_single_sentences() {
        let table = table("r1;x;1;TGT;eng;ces;80;8,5;9,5\n");
        assert_eq!(table.header().last(), Some("endTime"));
    }

    #[test]
    fn counts_between_spaces_need_no_header() {
        let table = table("x y 3 1 2\ny x 2 1 3\n");
        assert_eq!((table.rows(), table.text(1, 4)), (2, "3"));
    }
}
