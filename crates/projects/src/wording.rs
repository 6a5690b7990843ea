//! Messages for someone who sees a page: they name its fields, and no flag or folder.

use std::path::{MAIN_SEPARATOR, Path};

/// The advice that names a flag, and the same for a page.
const ADVICE: &[(&str, &str)] = &[
    ("content.jsonl: ", ""),
    ("pass --randomised", "tick “MT was withheld at random”"),
    (
        ", so check --time-unit, and for PET pass the .per log",
        " (from PET, the .per log)",
    ),
    ("the table of rules", "the full report’s table of rules"),
    (
        " If one of the conditions was from scratch, name it with --scratch.",
        " If one of the conditions was from scratch, call it ht in the file.",
    ),
    (", or pass --pool-engines", ""),
    (
        "; name its column with --column source=NAME",
        "; choose its column",
    ),
    (
        "; pass --langs, as in --langs en,de",
        "; name them on the first step",
    ),
    ("which --langs asks for", "which you asked for"),
    (
        "choose two languages with --langs",
        "to take others, name them under “Read other files, or read these again”",
    ),
    (
        "name the encoding that it was saved in with --encoding, by its name or its Windows code page",
        "choose its encoding on this page",
    ),
    (", or pass --time-unit if the times are right", ""),
    (
        ", or pass --time-unit m.ss if they are readings and --decimal point or --decimal comma if they are decimals",
        " if they are readings, or in seconds if they are decimals",
    ),
    (
        ", or pass --time-unit h.mm if they are readings and --decimal point or --decimal comma if they are decimals",
        " if they are readings, or in seconds if they are decimals",
    ),
    ("compare with --baseline", "type it on this page"),
    ("pass it as in --baseline 350wph", "type it on this page"),
    ("The speed in --baseline", "The speed that you typed"),
    (", or name those with --pretranslated", ""),
    ("pass --memory-is-mt", "tick that box on this page"),
    ("pass --participant NAME", "tick “All the work is mine”"),
    (
        "Or let postedit split and time it: postedit study new next-job --content FILE --participants 1",
        "Or let postedit split and time it: on the first page, choose “Run an experiment” with one translator.",
    ),
    (
        "name their unit with --time-unit ",
        "put their unit into the header, as in “seconds (ms)”; it may be ",
    ),
    (
        "; if the ids do name segments, pass --column segment=id",
        "; if the ids do name segments, rename that column to segment",
    ),
    (
        "pass --decimal comma or --decimal point",
        "save the table as xlsx",
    ),
    (
        "lower --warmup if it is above 0, or cut shorter ones with segments_per_document in a --file",
        "draw a larger sample, or allow fewer segments in a document",
    ),
    ("Check --langs", "Check the languages"),
    (
        "Review them, or lower --min-confidence.",
        "Try another part of the site.",
    ),
    ("a larger --depth", "a deeper crawl"),
    (", which --max-pages can raise", ""),
    (
        "the same command goes on from there",
        "the same button goes on from there",
    ),
    ("check url= and model=", "check the address and the model"),
    ("check url=", "check the address"),
    ("; compare the file with `postedit study template`", ""),
];

pub(crate) fn for_a_page(message: &str, projects: &Path) -> String {
    let folder = format!("{}{MAIN_SEPARATOR}", projects.display());
    let mut parts = message.split(&folder);
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        // The project's own folder, and the one of its files.
        let path = part.split_once(MAIN_SEPARATOR).map_or(part, |it| it.1);
        let file = path.strip_prefix(super::content::FILES);
        text += file
            .and_then(|it| it.strip_prefix(MAIN_SEPARATOR))
            .unwrap_or(path);
    }
    advice(&text)
}

pub(crate) fn advice(message: &str) -> String {
    let mut text = message.to_owned();
    for (flag, field) in ADVICE {
        text = text.replace(flag, field);
    }
    while let Some((before, after)) = text.split_once("one, or name yours with --column ") {
        let rest = after.split_once("=NAME").map_or(after, |it| it.1);
        text = format!("{before}one, or give it another header{rest}");
    }
    while let Some((before, after)) = text.split_once(", or pass --column ") {
        let rest = after.split_once("= with no name").map_or(after, |it| it.1);
        text = format!("{before}{rest}");
    }
    // A column is named by renaming it.
    while let Some((before, after)) = text.split_once("name yours with --column ") {
        let (role, rest) = after.split_once("=NAME").unwrap_or(("it", after));
        text = format!("{before}rename yours to {role}{rest}");
    }
    text
}

#[cfg(test)]
mod tests {
    use postedit_formats::Problem;

    use super::advice;

    #[test]
    fn a_doubt_about_a_table_names_no_flag() {
        let (role, column) = ("seconds", String::from("Zeit"));
        let (first, second, value) = (column.clone(), column.clone(), "1.06".into());
        for problem in [
            Problem::WrongEncoding("UTF-8"),
            Problem::TwoColumns {
                role,
                first,
                second,
            },
            Problem::UnreadColumn {
                role,
                column: column.clone(),
            },
            Problem::Sixtieths {
                column,
                value,
                unit: "m.ss",
            },
        ] {
            let message = advice(&problem.to_string());
            assert!(!message.contains("--"), "{message}");
        }
    }
}
