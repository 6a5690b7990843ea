//! The report as one HTML file that loads nothing.

use std::io::{self, Write};

use askama::Template;
use postedit_analysis::{Example, Findings, Verdict};
use postedit_core::Lang;
use postedit_study::{Change, Piece};

use crate::wording::{Labels, duration, percent};
use crate::{Context, FirstPage, charts, tables};

/// Writes the report.
pub fn write_html(findings: &Findings, context: &Context, out: &mut dyn Write) -> io::Result<()> {
    let page = Page {
        first: FirstPage::new(findings, context),
        labels: Labels(findings),
        findings,
        context,
    };
    page.write_into(out)
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    findings: &'a Findings,
    context: &'a Context,
    first: FirstPage,
    labels: Labels<'a>,
}

impl Page<'_> {
    fn caption(&self, example: &Example) -> String {
        let lang = self.labels.lang(example.target_lang.as_ref());
        let parts = [
            lang,
            self.labels.condition(&example.condition),
            format!(
                "a {} edit: HTER {}, {}",
                example.rank,
                percent(example.hter),
                duration(example.seconds)
            ),
        ];
        let parts: Vec<_> = parts.into_iter().filter(|it| !it.is_empty()).collect();
        parts.join(" · ")
    }

    fn verdict_class(&self, verdict: &Verdict) -> &'static str {
        match verdict {
            Verdict::SavesTime => "saves",
            Verdict::CostsTime => "costs",
            Verdict::Undecided => "undecided",
        }
    }

    /// The element that marks a piece of an edit. Each has a line style as well as a colour.
    fn element(&self, piece: &Piece) -> Option<&'static str> {
        match piece.change {
            Change::Kept => None,
            Change::Removed => Some("del"),
            Change::Added => Some("ins"),
            Change::Moved => Some("mark"),
        }
    }

    fn tag(&self, lang: &Option<Lang>) -> String {
        lang.as_ref().map(Lang::short_tag).unwrap_or_default()
    }

    fn source_direction(&self, example: &Example) -> &'static str {
        direction(example.source_lang.as_ref(), example.source.as_deref())
    }

    fn target_direction(&self, example: &Example) -> &'static str {
        direction(
            example.target_lang.as_ref(),
            example.target.iter().map(|it| it.text.as_str()),
        )
    }
}

/// The language's direction, or without one, that of most of the letters.
///
/// A browser would go by the first letter, and lay out Arabic that begins with "Windows" wrongly.
fn direction<'a>(lang: Option<&Lang>, texts: impl IntoIterator<Item = &'a str>) -> &'static str {
    let by_letters =
        || postedit_core::words::is_mostly_right_to_left(&texts.into_iter().collect::<String>());
    if lang.map_or_else(by_letters, Lang::is_right_to_left) {
        "rtl"
    } else {
        "ltr"
    }
}
