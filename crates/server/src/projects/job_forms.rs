//! From the forms about real jobs to their steps: splitting one, typing hours, and asking for the answer.

use std::collections::BTreeMap;

use postedit_core::Message;
use postedit_offer::{Fields, Offer};
use postedit_projects::{Project, Question, Step};

use super::fields::hours_field;
use super::form::Form;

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
                let typed = self.read(&hours_field(split, place), &file.document, hours)?;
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

/// Reads `2:30`, `2h30`, `2 h 30 min`, `150 min`, `2.5` or `2,5`.
fn hours(text: &str) -> Result<f64, &'static str> {
    let mut text = text.to_lowercase().replace(' ', "");
    for (word, unit) in [
        ("hours", "h"),
        ("hour", "h"),
        ("minutes", "m"),
        ("min", "m"),
    ] {
        text = text.replace(word, unit);
    }
    let text = text.trim_end_matches('h');
    if postedit_core::typed::may_be_a_clock(text) {
        return Err("that may be minutes or hundredths; write it as in 2:30 or 2.5");
    }
    let clock = |(hours, rest): (&str, &str)| {
        // `1h5` may be one and a half.
        let minutes = rest
            .strip_suffix('m')
            .or((rest.len() == 2).then_some(rest))?;
        let minutes = minutes.parse::<u8>().ok().filter(|&number| number < 60)?;
        Some(f64::from(hours.parse::<u16>().ok()?) + f64::from(minutes) / 60.0)
    };
    let hours = match (text.split_once([':', 'h']), text.strip_suffix('m')) {
        (Some(parts), _) => clock(parts),
        (None, Some(minutes)) => minutes
            .parse::<u16>()
            .ok()
            .map(|minutes| f64::from(minutes) / 60.0),
        (None, None) => text.replace(',', ".").parse().ok(),
    };
    hours
        .filter(|hours| *hours > 0.0 && *hours < 10_000.0)
        .ok_or("write the hours as in 2:30 or 2.5")
}

#[cfg(test)]
mod tests {
    use super::hours;

    #[test]
    fn hours_are_read_as_people_type_them() {
        for text in [
            "1:45",
            "1h45",
            "1h 45m",
            "1 Hour 45 min",
            "105 minutes",
            "1.75",
            "1,75",
            "1,75 h",
        ] {
            assert_eq!(hours(text), Ok(1.75), "{text}");
        }
        for text in ["1.45", "1:75", "1h5", "0", "-2", "NaN", "two"] {
            assert!(hours(text).is_err(), "{text}");
        }
    }
}
