//! The answer to an offer, from a translator's own files.

use postedit_analysis::{Options, Terms, Verdict};
use postedit_core::typed;
use postedit_files::{InputOptions, file_name};
use postedit_report::{Context, FirstPage, Section};
use serde::{Deserialize, Serialize};

use crate::content::FILES;
use crate::form::read;
use crate::{Form, Project, ProjectError, wording};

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

pub(crate) fn answer(project: &mut Project, form: &mut Form) -> Result<(), ProjectError> {
    form.keep_files(&project.path(FILES))?;
    let number = form.field("remove").and_then(|it| it.parse::<usize>().ok());
    if let Some(file) = number.and_then(|it| project.files().into_iter().nth(it)) {
        std::fs::remove_file(&file).map_err(|it| ProjectError::disk(&file, it))?;
    }
    let speed = |it: &str| {
        typed::speed(it).map_err(|it| it.replace(", or add wph if", ", or write wph after it if"))
    };
    let options = Options {
        terms: terms(|it| form.field(it))?,
        baseline: form.read(("baseline", "Your speed"), speed)?,
        is_randomised: form.is_ticked("random"),
        ..Options::default()
    };
    let input = InputOptions {
        encoding: form.encoding()?,
        participant: form.is_ticked("mine").then(|| "me".into()),
        memory_is_mt: form.is_ticked("memory"),
        ..InputOptions::default()
    };
    // Of several files some may be beside the point, as in any folder.
    let files = Some(project.files()).filter(|it| it.len() == 1);
    let paths = files.unwrap_or(vec![project.path(FILES)]);
    let mut analysis =
        postedit_commands::analyze(&[paths[0].clone().into()], &input, &options, None)?;
    for caveat in &mut analysis.findings.caveats {
        if caveat.message.contains("--memory-is-mt") {
            project.notes.push(caveat.message.clone());
        }
        caveat.message = wording::advice(&caveat.message);
    }

    let mut words = vec!["analyze".into(), file_name(&paths[0])];
    words.extend(options.terms.arguments());
    let flags = [
        options.baseline.map(|it| format!("--baseline={it}wph")),
        input.encoding.map(|it| format!("--encoding={}", it.name())),
        input.participant.map(|it| format!("--participant={it}")),
        input.memory_is_mt.then(|| "--memory-is-mt".into()),
        (options.is_randomised && options.baseline.is_none()).then(|| "--randomised".into()),
        form.is_ticked("earnings")
            .then(|| "--share-earnings".into()),
    ];
    words.extend(flags.into_iter().flatten());
    let context = Context {
        command: postedit_commands::command_line(words),
        shares_earnings: form.is_ticked("earnings"),
        ..Context::default()
    };
    analysis.save(&project.path(REPORT), &context)?;

    let reading = analysis.reading;
    let unread = reading.failures.iter().map(ToString::to_string);
    let skipped = reading
        .skipped
        .iter()
        .map(|(path, why)| format!("{} was passed over: {why}.", file_name(path)));
    // Which columns were taken is part of the answer, and no warning.
    let taken = Vec::from_iter(reading.tables.iter().map(|it| it.layout.to_string()));
    let notes = reading
        .notes
        .iter()
        .filter(|note| !taken.iter().any(|it| note.ends_with(it)));
    project
        .notes
        .extend(unread.chain(skipped).chain(notes.cloned()));
    let page = FirstPage::new(&analysis.findings, &context);
    let mut details = page.section();
    let sentences = postedit_report::tables_read(&analysis.findings);
    details
        .notes
        .extend(sentences.map(|it| wording::advice(&it)));
    project.answer = Some(Answer {
        details,
        is_good: (page.verdict != Verdict::Undecided).then_some(page.verdict == Verdict::SavesTime),
        warnings: page.warnings,
        headline: page.headline,
    });
    Ok(())
}
