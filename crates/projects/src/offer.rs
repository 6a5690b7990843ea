//! The answer to an offer, from a translator's own files.

use postedit_analysis::{Caveat, Options, Terms, Verdict};
use postedit_commands::analyze::{FrontEnd, Request, analyze};
use postedit_core::{Explain, typed};
use postedit_files::{Input, InputOptions, Inputs, file_name};
use postedit_report::{FirstPage, Section};
use serde::{Deserialize, Serialize};

use crate::content::FILES;
use crate::form::read;
use crate::{Form, Project, ProjectError};

/// The folder of the report.
pub(crate) const REPORT: &str = "report";

/// The heart of a report's first page.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Answer {
    /// What must be read first.
    pub warnings: Vec<String>,
    /// The answer in a few words.
    pub headline: String,
    /// Whether that is good news, if it is either.
    pub is_good: Option<bool>,
    /// The answer in sentences and figures, and the limits of the data.
    pub details: Section,
}

/// The terms in a form, of which `field` gives each part.
pub fn terms<'a>(field: impl Fn(&str) -> Option<&'a str>) -> Result<Terms, ProjectError> {
    // On a page every share is in percent, so that 1 means 1%.
    let percent = |text: &str| {
        let number = text.trim_end_matches('%');
        let share = typed::below_all(&format!("{number}%"));
        let share = share.map_err(|_| "write a percentage below 100, as in 35".to_owned())?;
        match number == text && share.fraction() > 0.0 && share.fraction() < 0.01 {
            true => Err(format!(
                "{text} may be a fraction or a percentage; write it with %, as in 35%"
            )),
            false => Ok(share),
        }
    };
    let share = |name, label| read(field(name), label, percent);
    Ok(Terms {
        offer: share("offer", "Discount")?,
        overhead: share("overhead", "Untimed work")?,
        buyer_share: None,
        rate: read(field("rate"), "Rate", typed::rate)?,
        currency: read(field("currency"), "Currency", typed::currency)?,
    })
}

pub(crate) fn answer(
    project: &mut Project,
    form: &mut Form,
    front_end: FrontEnd,
) -> Result<(), ProjectError> {
    form.keep_files(&project.path(FILES))?;
    let number = form.field("remove").and_then(|it| it.parse::<usize>().ok());
    if let Some(file) = number.and_then(|it| project.files().into_iter().nth(it)) {
        std::fs::remove_file(&file).map_err(|it| ProjectError::disk(&file, it))?;
    }
    let options = Options {
        terms: terms(|it| form.field(it))?,
        baseline: form.read(("baseline", "Your speed"), typed::speed)?,
        is_randomised: form.is_ticked("random"),
        ..Options::default()
    };
    let input = InputOptions {
        encoding: form.encoding()?,
        participant: form.is_ticked("mine").then(|| "me".into()),
        memory_is_mt: form.is_ticked("memory"),
        ..InputOptions::default()
    };
    // Of several files some may be irrelevant, as in any folder.
    let files = match &project.files()[..] {
        [file] => project.upload(file),
        _ => Input::from(project.path(FILES)).named(FILES),
    };
    let request = Request {
        inputs: Inputs {
            items: vec![files],
            options: input,
        },
        shares_earnings: form.is_ticked("earnings"),
        options,
        ..Request::default()
    };
    let analysis = analyze(request, front_end)?;
    analysis.save(&project.path(REPORT))?;

    let (reading, findings) = (&analysis.reading, &analysis.findings);
    let in_memory = findings
        .caveats
        .iter()
        .filter(|caveat| caveat.id == Caveat::MT_IN_MEMORY);
    let skipped = reading
        .skipped
        .iter()
        .map(|(path, why)| format!("{} was skipped: {why}.", file_name(path)).into());
    let notes = (in_memory.map(|caveat| caveat.cause.clone()))
        .chain(reading.failures.iter().map(Explain::explain))
        .chain(skipped)
        .chain(reading.notes.iter().cloned());
    project
        .notes
        .extend(notes.map(|note| note.worded(front_end.wording)));
    let page = FirstPage::new(findings, &analysis.context);
    let mut details = page.section();
    details.notes.extend(postedit_report::tables_read(findings));
    project.answer = Some(Answer {
        details,
        is_good: (page.verdict != Verdict::Undecided).then_some(page.verdict == Verdict::SavesTime),
        warnings: page.warnings,
        headline: page.headline,
    });
    Ok(())
}
