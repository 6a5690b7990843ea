//! The report's pages on how people worked, and how they saw it.

use askama::Template;
use postedit_analysis::{
    Activity, ActivityTrace, Findings, HoverMap, HoveredWord, PartOfSpeech, PersonFindings,
    Process, Trace,
};
use postedit_core::Lang;

use crate::charts::condition_legend;
use crate::plot::{Mark, Plot, Row, Shape};
use crate::tables::Table;
use crate::wording::{Labels, MISSING, duration, or_missing, percent, whole};

#[derive(Template)]
#[template(path = "process.html")]
pub(crate) struct ProcessPages<'a> {
    process: &'a Process,
    labels: Labels<'a>,
}

pub(crate) fn pages(findings: &Findings) -> ProcessPages<'_> {
    ProcessPages {
        process: &findings.process,
        labels: Labels(findings),
    }
}

fn activity_name(activity: Activity) -> &'static str {
    match activity {
        Activity::Typing => "Typing",
        Activity::Erasing => "Erasing",
        Activity::Moving => "Moving the cursor",
        Activity::Pointing => "Pointing at the source",
        Activity::Leaving => "Leaving the window",
    }
}

fn plural(part: PartOfSpeech) -> &'static str {
    ["Nouns", "Verbs", "Adjectives", "Adverbs", "Other words"][part as usize]
}

/// `mt_quality` as `MT quality`.
fn question_name(id: &str) -> String {
    let words: Vec<_> = id
        .split('_')
        .map(|it| if it == "mt" { "MT" } else { it })
        .collect();
    let name = words.join(" ");
    let mut letters = name.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

fn signed(number: f64) -> String {
    format!("{}{}", if number > 0.0 { "+" } else { "" }, whole(number))
}

fn tenths(number: f64) -> String {
    format!("{}", (number * 10.0).round() / 10.0 + 0.0).replace('-', "−")
}

impl ProcessPages<'_> {
    fn activity_name(&self, trace: &ActivityTrace) -> &'static str {
        activity_name(trace.activity)
    }

    /// The outline of one trace's bars, in a box 20 wide and 100 high. A row shares one scale.
    fn bars(&self, trace: &Trace, activity: usize) -> String {
        let all = self
            .process
            .traces
            .iter()
            .flat_map(|it| it.activities[activity].over_time);
        let most = all.fold(f64::MIN_POSITIVE, f64::max);
        let steps = trace.activities[activity].over_time.iter();
        let steps: String = steps
            .map(|it| format!("V{:.0}h1", 100.0 - 100.0 * it / most))
            .collect();
        format!("M0 100{steps}V100Z")
    }

    fn events(&self) -> Option<Table> {
        let kinds = &self.process.traces.first()?.activities;
        let mut columns = vec![
            "",
            "Logged segments",
            "Before the first change",
            "In pauses of 0.3 s",
            "In pauses of 1 s",
        ];
        columns.extend(kinds.iter().map(|it| activity_name(it.activity)));
        let row = |it: &Trace| {
            let mut cells = vec![
                self.labels.condition(&it.condition),
                whole(it.segments as f64),
                or_missing(it.initial_pause_seconds, duration),
            ];
            cells.extend(it.pause_shares.map(percent));
            cells.extend(
                it.activities
                    .iter()
                    .map(|it| format!("{:.1}", it.per_segment)),
            );
            (String::new(), cells)
        };
        Table::new(&columns, 1, self.process.traces.iter().map(row).collect())
    }

    fn hover_by_part(&self) -> Option<Plot> {
        let row = |part| {
            let values = self
                .process
                .hover_by_part
                .iter()
                .filter(move |it| it.part == part);
            values.clone().next()?;
            let marks = crate::charts::dots(
                self.labels,
                values.map(|it| (&it.condition, it.ms_per_word)),
                whole,
            );
            Some(Row {
                heading: String::new(),
                label: plural(part).into(),
                value: String::new(),
                marks,
            })
        };
        let rows = PartOfSpeech::ALL.into_iter().filter_map(row).collect();
        Plot::new(
            rows,
            "Milliseconds that the pointer rested on a word",
            whole,
            None,
            0.0,
        )
        .map(|it| it.with_legend(condition_legend(self.labels)))
    }

    fn time_by_part(&self) -> Option<Plot> {
        let mut effects: Vec<_> = self.process.time_by_part.iter().collect();
        effects.sort_by_key(|it| it.part as usize);
        let rows = effects.into_iter().filter_map(|it| {
            let (low, high) = it.seconds.ends()?;
            let shapes = [Shape::Thin(low, high), Shape::Dot(it.seconds.estimate)];
            Some(Row {
                heading: plural(it.part).into(),
                label: self.labels.condition(&it.condition),
                value: format!(
                    "{} s ({} to {})",
                    tenths(it.seconds.estimate),
                    tenths(low),
                    tenths(high)
                ),
                marks: shapes
                    .map(|shape| Mark::new(shape, self.labels.colour(&it.condition)))
                    .into(),
            })
        });
        Plot::new(
            rows.collect(),
            "Seconds that one more such word adds to a segment",
            tenths,
            None,
            f64::MIN,
        )
    }

    /// How strongly a word is shaded, from 0 to 1.
    fn shade(&self, map: &HoverMap, word: &HoveredWord, condition: usize) -> String {
        let most = map
            .words
            .iter()
            .flat_map(|it| &it.ms)
            .fold(f64::MIN_POSITIVE, |most, &it| it.max(most));
        format!("{:.2}", word.ms[condition] / most)
    }

    fn part_class(&self, word: &HoveredWord) -> &'static str {
        word.part.unwrap_or(PartOfSpeech::Other).name()
    }

    fn writing(&self, map: &HoverMap) -> (String, &'static str) {
        let lang = map.source_lang.as_ref();
        let direction = crate::page::direction(lang, map.words.iter().map(|it| it.text.as_str()));
        (lang.map(Lang::short_tag).unwrap_or_default(), direction)
    }

    fn perception(&self) -> Option<Plot> {
        let mut people: Vec<_> = self
            .process
            .people
            .iter()
            .filter_map(|it| Some((it, it.perceived_gain?, it.time_saved?)))
            .collect();
        people.sort_by(|a, b| b.1.total_cmp(&a.1));
        let row = |(it, felt, saved): (&PersonFindings, f64, f64)| Row {
            heading: match felt {
                0.0 => "Felt no difference",
                0.0.. => "Felt faster with MT",
                _ => "Felt slower with MT",
            }
            .into(),
            label: format!("{} (felt {})", it.person.participant, signed(felt)),
            value: percent(saved),
            marks: [
                Shape::Thick(saved.min(0.0), saved.max(0.0)),
                Shape::Dot(saved),
            ]
            .map(|it| Mark::new(it, 1))
            .into(),
        };
        Plot::new(
            people.into_iter().map(row).collect(),
            "Time saved, as measured",
            percent,
            None,
            -1.0,
        )
    }

    fn correlations(&self) -> Option<Table> {
        let rows = self.process.perceived_gain.iter().map(|it| {
            let r = format!("{:.2}", it.r).replace('-', "−");
            (
                String::new(),
                vec![question_name(&it.with), r, whole(it.participants as f64)],
            )
        });
        Table::new(
            &["The felt gain against", "Correlation", "People"],
            1,
            rows.collect(),
        )
    }

    fn people(&self) -> Option<Table> {
        let people = &self.process.people;
        let mut ids = Vec::new();
        for answer in people
            .iter()
            .flat_map(|it| &it.person.answers)
            .filter(|it| !it.is_after)
        {
            if !ids.contains(&&answer.id) {
                ids.push(&answer.id);
            }
        }
        let row = |it: &PersonFindings| {
            let answer = |id: &&String| {
                or_missing(it.person.answers.iter().find(|it| it.id == **id), |it| {
                    it.text.clone()
                })
            };
            let notes = Some(it.person.notes.join("; "))
                .filter(|it| !it.is_empty())
                .unwrap_or(MISSING.into());
            let names = [it.person.participant.to_string()]
                .into_iter()
                .chain(ids.iter().map(answer));
            let figures = [
                notes,
                whole(it.segments as f64),
                or_missing(it.time_saved, percent),
            ];
            (String::new(), names.chain(figures).collect())
        };
        let questions: Vec<_> = ids.iter().map(|id| question_name(id)).collect();
        let columns = ["Who"]
            .into_iter()
            .chain(questions.iter().map(String::as_str));
        let columns: Vec<_> = columns
            .chain(["Unusual", "Segments", "Time saved"])
            .collect();
        Table::new(&columns, ids.len() + 2, people.iter().map(row).collect())
    }
}
