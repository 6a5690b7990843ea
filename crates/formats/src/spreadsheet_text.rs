//! Keeps text from being run as a formula when a spreadsheet opens our CSV.
//!
//! A leading apostrophe does it. Text that already starts with apostrophes before a formula sign
//! gains one more, so that taking one off always gives the original.

use std::borrow::Cow;

/// The text as it is written to a cell.
pub(crate) fn guard(text: &str) -> Cow<'_, str> {
    if looks_like_formula(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// The text that [`guard`] was given.
pub(crate) fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|text| looks_like_formula(text))
        .unwrap_or(cell)
}

fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches('\'')
        .starts_with(['=', '+', '-', '@', '\t', '\r'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_guarded_and_come_back_whole() {
        for (text, cell) in [
            ("=1+1", "'=1+1"),
            ("- a list item", "'- a list item"),
            ("'@home", "''@home"),
            ("'tis so", "'tis so"),
        ] {
            assert_eq!(guard(text), cell);
            assert_eq!(unguard(cell), text);
        }
    }
}
