//! Draws a sample of rows.

use std::collections::HashMap;

use indexmap::IndexSet;
use postedit_core::{Segment, group_by};
use postedit_corpus::sample::{Design, Member, Sample, draw};
use postedit_files::{Destination, Input, Inputs, Rows};
use postedit_formats::table::Role;

use crate::TestSetError;

/// The name of the only stratum of a sample that has no others.
const ALL: &str = "all";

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
    if let Some(wanted) = by
        .iter()
        .find(|column| segments.iter().all(|it| cell(it, column).is_none()))
    {
        let own = [
            "document",
            "source_lang",
            "target_lang",
            "participant",
            "condition",
            "engine",
            "status",
            "file",
        ];
        let mut found: IndexSet<_> = own
            .into_iter()
            .filter(|column| segments.iter().any(|it| cell(it, column).is_some()))
            .collect();
        found.extend(segments.iter().flat_map(|it| &it.other).map(|it| &*it.0));
        let found = Vec::from_iter(found).join(", ");
        return Err(TestSetError::NoSuchColumn {
            wanted: wanted.clone(),
            found,
        });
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
    let segments = sample
        .rows
        .iter()
        .map(|&it| std::mem::take(&mut segments[it]))
        .collect();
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
    let respell = |member: Member| Member {
        stratum: (usual
            .entry(member.stratum.to_lowercase())
            .or_insert(member.stratum))
        .clone(),
        ..member
    };
    members.map(respell).collect()
}

/// What tells a row from the others, whatever has been added to it.
fn identity(segment: &Segment) -> [Option<String>; 5] {
    let [document, id, participant, lang] =
        ["document", "segment", "participant", "target_lang"].map(|it| cell(segment, it));
    [
        document,
        id,
        participant,
        lang,
        segment.source.as_ref().map(|it| it.trim().to_owned()),
    ]
}

fn cell(segment: &Segment, column: &str) -> Option<String> {
    let text = |it: Option<&dyn ToString>| it.map(ToString::to_string);
    segment.cell(&[column]).or_else(|| match column.parse() {
        Ok(Role::Document) => text(segment.document.as_ref().map(|it| it as _)),
        Ok(Role::Segment) => text(segment.segment.as_ref().map(|it| it as _)),
        Ok(Role::SourceLang) => text(segment.source_lang.as_ref().map(|it| it as _)),
        Ok(Role::TargetLang) => text(segment.target_lang.as_ref().map(|it| it as _)),
        Ok(Role::Participant) => text(segment.participant.as_ref().map(|it| it as _)),
        Ok(Role::Condition) => text(segment.condition.as_ref().map(|it| it as _)),
        Ok(Role::Engine) => text(segment.engine.as_ref().map(|it| it as _)),
        Ok(Role::Status) => segment.provenance.status.as_deref().map(Into::into),
        Ok(Role::Origin) => segment.provenance.start.map(|it| it.name().into()),
        _ => Some(segment.origin.file.to_string()).filter(|_| column == "file"),
    })
}
