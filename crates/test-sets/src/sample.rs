//! Draws a sample of rows.

use std::collections::HashMap;

use itertools::Itertools;
use postedit_core::{Segment, group_by};
use postedit_corpus::sample::{Design, Member, Sample, draw};
use postedit_files::{Destination, Input, Inputs, Rows};
use postedit_formats::table::Role;

use crate::TestSetError;

/// The name of the only stratum of a sample that has no others.
const ALL: &str = "all";

/// The columns of the segment table that are offered as strata.
const OWN_COLUMNS: [&str; 8] = [
    "document",
    "source_lang",
    "target_lang",
    "participant",
    "condition",
    "engine",
    "status",
    "file",
];

/// What to draw from.
pub struct SampleRequest {
    /// The population.
    pub inputs: Inputs,
    /// The columns whose values are the strata.
    pub by: Vec<String>,
    /// An earlier sample of the same population, which is to be enlarged.
    pub earlier: Option<Input>,
    /// How much to draw.
    pub design: Design,
    /// The file to write the sample to.
    pub out: Option<Destination>,
}

impl SampleRequest {
    /// Reads the population, and draws from it.
    pub fn draw(&self) -> Result<(Sample, Rows), TestSetError> {
        let population = Rows::read(&self.inputs)?;
        let earlier = self.earlier.clone().map(|earlier| {
            // It has our own headers and encoding, whatever the population has.
            let mut inputs = Inputs::from(earlier);
            inputs.options.langs.clone_from(&self.inputs.options.langs);
            Rows::read(&inputs)
        });
        let (sample, rows) = sample(population, &self.by, earlier.transpose()?, &self.design)?;
        self.out.iter().try_for_each(|out| rows.save(out))?;
        Ok((sample, rows))
    }
}

/// Draws from the strata that the columns `by` make. The rows of an `earlier` sample stay as they are.
pub fn sample(
    population: Rows,
    by: &[String],
    earlier: Option<Rows>,
    design: &Design,
) -> Result<(Sample, Rows), TestSetError> {
    let Rows {
        mut segments,
        mut reading,
    } = population;
    let has = |column: &str| segments.iter().any(|row| cell(row, column).is_some());
    if let Some(wanted) = by.iter().find(|column| !has(column)).cloned() {
        let own = OWN_COLUMNS.into_iter().filter(|column| has(column));
        let other = segments.iter().flat_map(|row| &row.other).map(|it| &*it.0);
        let found = own.chain(other).unique().join(", ");
        return Err(TestSetError::NoSuchColumn { wanted, found });
    }
    let before = segments.len();
    if segments.iter().any(|it| it.source.is_some()) {
        segments.retain(|it| it.source.is_some());
    }
    if let blank @ 1.. = before - segments.len() {
        reading.notes.push(
            format!("rows without a source text are no part of the population: {blank}").into(),
        );
    }
    let member = |segment: &Segment| Member {
        stratum: stratum(by.iter().map(|it| cell(segment, it))),
        document: cell(segment, "document").unwrap_or_default(),
        words: segment.source_words().unwrap_or_default() as usize,
        ..Member::default()
    };
    let mut members = spelt_alike(segments.iter().map(member));
    if matches!(design.size, postedit_corpus::sample::Size::Words(_))
        && members.iter().all(|it| it.words == 0)
    {
        return Err(TestSetError::NoSource);
    }
    if let Some(earlier) = earlier {
        let mut places = group_by((0..segments.len()).rev(), |&index| {
            identity(&segments[index])
        });
        for row in earlier.segments {
            let place = places.get_mut(&identity(&row)).and_then(Vec::pop);
            let place = place.ok_or_else(|| TestSetError::NotInPopulation(row.origin.clone()))?;
            (members[place].is_kept, segments[place]) = (true, row);
        }
        reading.files.extend(earlier.reading.files);
        reading.failures.extend(earlier.reading.failures);
    }
    let sample = draw(&members, design);
    let take = |&row: &usize| std::mem::take(&mut segments[row]);
    let segments = sample.rows.iter().map(take).collect();
    Ok((sample, Rows { segments, reading }))
}

/// The name of the stratum that has these cells.
pub(crate) fn stratum(cells: impl Iterator<Item = Option<String>>) -> String {
    let names: Vec<_> = cells
        .map(|it| it.unwrap_or_else(|| "(empty)".into()))
        .collect();
    if names.is_empty() {
        ALL.into()
    } else {
        names.join(" / ")
    }
}

/// Strata that differ only in letter case are one, under the first spelling.
pub(crate) fn spelt_alike(members: impl Iterator<Item = Member>) -> Vec<Member> {
    let mut usual = HashMap::new();
    let respell = |mut member: Member| {
        let spelling = usual.entry(member.stratum.to_lowercase());
        member.stratum = spelling.or_insert(member.stratum).clone();
        member
    };
    members.map(respell).collect()
}

/// What tells a row from the others, whatever has been added to it.
fn identity(segment: &Segment) -> [Option<String>; 5] {
    let [document, id, participant, lang] =
        ["document", "segment", "participant", "target_lang"].map(|it| cell(segment, it));
    let source = segment.source.as_ref().map(|it| it.trim().to_owned());
    [document, id, participant, lang, source]
}

fn cell(segment: &Segment, column: &str) -> Option<String> {
    segment.cell(&[column]).or_else(|| match column.parse() {
        Ok(Role::Document) => segment.document.as_ref().map(ToString::to_string),
        Ok(Role::Segment) => segment.segment.as_ref().map(ToString::to_string),
        Ok(Role::SourceLang) => segment.source_lang.as_ref().map(ToString::to_string),
        Ok(Role::TargetLang) => segment.target_lang.as_ref().map(ToString::to_string),
        Ok(Role::Participant) => segment.participant.as_ref().map(ToString::to_string),
        Ok(Role::Condition) => segment.condition.as_ref().map(ToString::to_string),
        Ok(Role::Engine) => segment.engine.as_ref().map(ToString::to_string),
        Ok(Role::Status) => segment.provenance.status.as_deref().map(Into::into),
        Ok(Role::Origin) => segment.provenance.start.map(|it| it.name().into()),
        _ => Some(segment.origin.file.to_string()).filter(|_| column == "file"),
    })
}
