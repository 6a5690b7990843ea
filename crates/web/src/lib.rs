//! The freelancer's page as one file: `scripts/build-web` compiles this to WebAssembly, and puts it into `page/`.

mod exports;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use askama::Template;
use postedit_commands::is_a_split;
use postedit_core::{Explain, Message};
use postedit_files::report_folder::{REPORT, SHAREABLE};
use postedit_files::{Input, output};
use postedit_jobs::split::SplitJob;
use postedit_offer::{Answer, Offer, Splitting, analyze_returned};
use postedit_wording::ONE_FILE;
use serde::Deserialize;

/// One of the page's forms, as it was sent.
#[derive(Deserialize)]
struct Form {
    button: Button,
    fields: BTreeMap<String, String>,
    /// The names of its files.
    names: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Button {
    Answer,
    Split,
}

/// What the page shows. Its links refer to the downloads by their places.
#[derive(Template, Default)]
#[template(path = "reply.html")]
struct Reply {
    trouble: Option<Message>,
    notes: Vec<Message>,
    answer: Option<Answer>,
    /// For a job that was split, whether that was by whole files.
    whole_files: Option<bool>,
    downloads: Vec<Vec<u8>>,
}

impl Form {
    fn reply(&self, contents: Vec<Vec<u8>>) -> Reply {
        let files = files(&self.names, contents);
        let reply = match self.button {
            Button::Answer => self.answer(files),
            Button::Split => self.split(files),
        };
        reply.unwrap_or_else(|trouble| Reply {
            trouble: Some(trouble),
            ..Reply::default()
        })
    }

    fn answer(&self, files: Vec<Input>) -> Result<Reply, Message> {
        let mut offer = Offer::read(&self.fields)?;
        let (mut splits, mut jobs): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| is_a_split(file.name()));
        // A job that was split by whole files has all its times, and its conditions, in that one table.
        let hours = Vec::from_iter(
            jobs.extract_if(.., |file| !splits.is_empty() && SplitJob::is_hours(file)),
        );
        if !hours.is_empty() {
            jobs = hours;
            splits.clear();
            offer.is_randomised = true;
        }
        // Of several files some may be irrelevant, as in any folder.
        let jobs = match jobs.len() {
            0 => {
                let answer = Answer::break_even(&offer).ok_or(Answer::NOTHING_GIVEN)?;
                return Ok(Reply {
                    answer: Some(answer),
                    ..Reply::default()
                });
            }
            1 => jobs.remove(0),
            _ => Input::files(jobs),
        };
        let analysis = analyze_returned(offer.request(jobs, splits), ONE_FILE);
        let analysis = analysis.map_err(|cause| cause.explain())?;
        let (mut shareable, mut report) = (Vec::new(), Vec::new());
        analysis
            .write_shareable(&mut shareable)
            .map_err(unwritten)?;
        analysis.write_html(&mut report).map_err(unwritten)?;
        Ok(Reply {
            notes: Answer::notes(&analysis),
            answer: Some(Answer::of(&analysis)),
            downloads: vec![shareable, report],
            ..Reply::default()
        })
    }

    fn split(&self, files: Vec<Input>) -> Result<Reply, Message> {
        let splitting = Splitting::read(&self.fields)?;
        let job = splitting.split(files.clone(), Input::files(files));
        let job = job.map_err(|cause| cause.explain())?;
        Ok(Reply {
            notes: job.reading.notes,
            whole_files: Some(splitting.whole_files),
            downloads: vec![output::zip_of(job.files).map_err(unwritten)?],
            ..Reply::default()
        })
    }
}

/// A file that comes twice counts once. A job as it was received and as it was delivered has one
/// name, so the second goes a folder down.
fn files(names: &[String], contents: Vec<Vec<u8>>) -> Vec<Input> {
    let by_name = postedit_core::group_in_order(names.iter().zip(contents), |file| file.0);
    let mut files = Vec::new();
    for namesakes in by_name {
        let is_new = |&place: &usize| !namesakes[..place].contains(&namesakes[place]);
        for (number, place) in (1..).zip((0..namesakes.len()).filter(is_new)) {
            let (name, bytes) = &namesakes[place];
            let folder = if number == 1 {
                String::new()
            } else {
                format!("{number}")
            };
            files.push(Input::bytes(Path::new(&folder).join(name), &bytes[..]));
        }
    }
    files
}

fn unwritten(cause: io::Error) -> Message {
    format!("The download could not be made ({cause}). Try again with fewer files.").into()
}

fn worded(message: &Message) -> String {
    message.worded(ONE_FILE.wording)
}
