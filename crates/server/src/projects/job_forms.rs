//! From the forms about real jobs to their steps: splitting one, typing hours, and asking for the answer.

use std::collections::BTreeMap;

use postedit_core::Message;
use postedit_formats::table::TimeUnit;
use postedit_offer::{Fields, Offer};
use postedit_projects::{Project, Question, Step};

use super::fields::hours_field;
use super::form::Form;

/// Below this many words an hour, a bare number of two digits or more is likely to be minutes.
const LEAST_SPEED: f64 = 100.0;

impl Form {
    pub fn answer_step(&self, project: &Project) -> Result<Step, Message> {
        let offer = Offer {
            is_unfinished: project.question == Question::Jobs && !self.is_ticked("final"),
            ..Offer::read(self)?
        };
        Ok(Step::Answer(
            offer,
            self.read("remove", "File", str::parse)?,
        ))
    }

    pub fn forget_step(&self) -> Result<Step, Message> {
        let number = self.read("forget", "Split", str::parse)?;
        Ok(Step::Forget(number.unwrap_or_default()))
    }

    pub fn hours_step(&self, project: &Project) -> Result<Step, Message> {
        let mut all = BTreeMap::new();
        for split in &project.splits {
            for (place, file) in split.whole_files.iter().enumerate() {
                let read = |text: &str| hours(text, file.source_words);
                let typed = self.read(&hours_field(split, place), &file.document, read)?;
                all.extend(typed.map(|hours| ((split.number, place), hours)));
            }
        }
        Ok(Step::Hours {
            terms: self.terms()?,
            shares_earnings: self.is_ticked("earnings"),
            hours: all,
        })
    }
}

/// Reads the hours for a file of so many words, in any spelling that `hours.csv` may have.
fn hours(text: &str, words: f64) -> Result<f64, &'static str> {
    let text = text.trim();
    let bare = text.trim_end_matches(['h', 'H', ' ']);
    if postedit_core::typed::may_be_a_clock(bare) {
        return Err("that may be minutes or hundredths; write it as in 2:30 or 2.5");
    }
    // The form itself writes `2.125`, which in a table might be thousands.
    let hours = (bare.parse().ok()).or_else(|| Some(TimeUnit::Hours.read(bare)? / 3600.0));
    match hours.filter(|hours| *hours > 0.0 && *hours < 10_000.0) {
        Some(hours) if matches!(text.parse::<u16>(), Ok(10..)) && words / hours < LEAST_SPEED => {
            Err("that is very long for this file; write min or h after it")
        }
        hours => hours.ok_or("write the hours as in 2:30 or 2.5"),
    }
}

#[cfg(test)]
mod tests {
    use super::hours;

    #[test]
    fn hours_are_read_as_people_type_them() {
        for text in [
            "1:45",
            "1:45:00",
            "1h45",
            "1h 45m",
            "1 Hour 45 min",
            "105 minutes",
            "1.75",
            "1,75",
            "1,75 h",
        ] {
            assert_eq!(hours(text, 900.0), Ok(1.75), "{text}");
        }
        assert_eq!(hours("150", 50_000.0), Ok(150.0));
        assert_eq!(hours("2.125", 900.0), Ok(2.125));
        assert_eq!(hours("2", 100.0), Ok(2.0));
        assert_eq!(hours("150 h", 900.0), Ok(150.0));
        for text in [
            "1.45", "1:75", "1h5", "2,500", "150", "20", "0", "-2", "NaN", "two",
        ] {
            assert!(hours(text, 900.0).is_err(), "{text}");
        }
    }
}
