//! Chooses sites from a list, and reads back which of them a person has approved.

use std::collections::HashMap;

use itertools::Itertools;
use postedit_core::{Origin, Value};
use postedit_corpus::sample::{Design, Member, Sample, draw};
use postedit_files::{Destination, Input, Reading};
use postedit_formats::table::PlainTable;
use postedit_formats::{Encoding, Record};

use crate::crawler::web_address;
use crate::{Start, TestSetError, sample};

const ADDRESS_COLUMNS: [&str; 6] = ["url", "website", "web", "homepage", "site", "address"];
const APPROVED: &str = "approved";

/// A row of a list of sites.
struct Listed {
    origin: Origin,
    start: Start,
    cells: Vec<(String, String)>,
}

impl Listed {
    fn cell(&self, column: &str) -> Option<&str> {
        let mut cells = self.cells.iter();
        let (_, text) = cells.find(|(name, _)| name.eq_ignore_ascii_case(column))?;
        Some(text)
    }

    /// Whether the site is approved, or `None` if nobody has said.
    fn verdict(&self) -> Result<Option<bool>, TestSetError> {
        let verdict = self.cell(APPROVED).unwrap_or_default();
        match verdict.to_lowercase().as_str() {
            "" => Ok(None),
            "yes" | "y" | "true" | "1" => Ok(Some(true)),
            "no" | "n" | "false" | "0" => Ok(Some(false)),
            other => Err(TestSetError::BadVerdict(self.origin.clone(), other.into())),
        }
    }
}

fn read(input: &Input, encoding: Option<&'static Encoding>) -> Result<Vec<Listed>, TestSetError> {
    let file = input.to_string();
    let table = PlainTable::read(input.open()?, &file, &ADDRESS_COLUMNS, encoding, None);
    let table = table.map_err(|cause| input.unreadable(cause))?;
    let mut header: Vec<_> = table.header().map(str::trim).collect();
    let cells = |row| Vec::from_iter((0..header.len()).map(|it| table.text(row, it).trim()));
    let mut rows = Vec::from_iter((0..table.rows()).map(|row| (table.line(row), cells(row))));
    if header.len() == 1 && web_address(header[0]).is_some() {
        rows.insert(0, (1, std::mem::replace(&mut header, vec!["url"])));
    }
    let named = |name: &&str| header.iter().position(|it| it.eq_ignore_ascii_case(name));
    if rows.is_empty() {
        return Err(TestSetError::NoSites(file));
    }
    let column = ADDRESS_COLUMNS.iter().find_map(named);
    let column = column.ok_or_else(|| TestSetError::NoAddresses(file.clone()))?;
    let listed = |(line, cells): (u64, Vec<&str>)| {
        let origin = Origin::new(&*file, line);
        let url = web_address(cells[column])
            .ok_or_else(|| TestSetError::NoAddress(origin.clone(), cells[column].into()))?;
        let cells = header
            .iter()
            .zip(cells)
            .map(|(name, text)| ((*name).into(), text.into()))
            .collect();
        Ok(Listed {
            origin,
            start: Start::Web(url),
            cells,
        })
    };
    rows.into_iter().map(listed).collect()
}

/// What to choose sites from.
pub struct SitesRequest {
    /// A table of sites.
    pub list: Input,
    /// Its encoding, if it is not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// The columns whose values are the strata.
    pub by: Vec<String>,
    /// An earlier choice. Its sites stay, and each one that was turned down gets a replacement.
    pub earlier: Option<Input>,
    /// How many to draw.
    pub design: Design,
    /// The table to write.
    pub destination: Destination,
}

/// Draws sites from a list, and writes them with an empty `approved` column.
pub fn choose_sites(request: &SitesRequest) -> Result<Sample, TestSetError> {
    let SitesRequest {
        list,
        encoding,
        by,
        earlier,
        design,
        destination,
    } = request;
    destination.spare(&Reading::of([list].into_iter().chain(earlier).cloned()))?;
    let is_judged = |it: &Listed| it.cell(APPROVED).is_some_and(|it| !it.is_empty());
    if destination.path.is_file()
        && read(&destination.path.clone().into(), None).is_ok_and(|it| it.iter().any(is_judged))
    {
        return Err(TestSetError::HoldsVerdicts(destination.path.clone()));
    }
    let mut sites = read(list, *encoding)?;
    let mut places = HashMap::new();
    sites.retain(|it| {
        let place = places.len();
        *places.entry(it.start.clone()).or_insert(place) == place
    });
    if let Some(wanted) = by.iter().find(|it| sites[0].cell(it).is_none()).cloned() {
        let found = sites[0].cells.iter().map(|(name, _)| name).join(", ");
        return Err(TestSetError::NoSuchColumn { wanted, found });
    }
    let member = |site: &Listed| Member {
        stratum: sample::stratum(
            by.iter()
                .map(|it| site.cell(it).filter(|it| !it.is_empty()).map(Into::into)),
        ),
        ..Member::default()
    };
    let mut members = sample::spelt_alike(sites.iter().map(member));
    let chosen = earlier.as_ref().map(|input| read(input, *encoding));
    for site in chosen.transpose()?.unwrap_or_default() {
        let place = *places
            .get(&site.start)
            .ok_or_else(|| TestSetError::NotInPopulation(site.origin.clone()))?;
        members[place].is_rejected = site.verdict()? == Some(false);
        members[place].is_kept = !members[place].is_rejected;
        sites[place] = site;
    }
    let sample = draw(&members, design);
    let is_shown = |it: &usize| members[*it].is_rejected || sample.rows.binary_search(it).is_ok();
    let record = |place: usize| {
        let mut record = Record::default();
        for (column, text) in sites[place].cells.iter().filter(|it| !it.1.is_empty()) {
            let column = if column.eq_ignore_ascii_case(APPROVED) {
                APPROVED
            } else {
                column
            };
            record.fill(column.into(), Some(Value::Text(text.clone())));
        }
        record
    };
    let records = (0..sites.len()).filter(is_shown).map(record);
    destination.save(&[APPROVED], records.collect())?;
    Ok(sample)
}

/// The sites of a list that are to be crawled, and how many others still wait for a verdict.
///
/// In a list with no `approved` column, all are.
pub fn approved_sites(list: &Input) -> Result<(Vec<Start>, usize), TestSetError> {
    let (mut starts, mut waiting) = (Vec::new(), 0);
    for site in read(list, None)? {
        match site.verdict()? {
            None if site.cell(APPROVED).is_some() => waiting += 1,
            Some(false) => {}
            _ => starts.push(site.start),
        }
    }
    match starts.is_empty() {
        true => Err(TestSetError::NothingApproved(list.to_string())),
        false => Ok((starts, waiting)),
    }
}
