//! The folder of a recipe's page and exports.
//!
//! Which files it holds depends on the data, so it lists them. That list tells a later run what it
//! may replace, and a reader of the folder what is no input.

use std::fs;
use std::path::{Path, PathBuf};

use postedit_core::Value;
use postedit_files::report_folder::{RECIPE_LIST, RECIPES};
use postedit_files::{FileError, Reading, output};
use postedit_formats::{Record, TableFormat, write_table};
use postedit_report::table::{Cell, Content, Table};

use crate::models::{Column, Data, Name, Recipe};
use crate::page::RecipePage;

const PAGE: &str = "index.html";

impl RecipePage {
    /// Writes the page of `recipe` and its files into a folder of its own in `report`, and gives its page's path.
    ///
    /// It replaces the same recipe's earlier files, and nothing else.
    pub fn save(
        &self,
        recipe: &Recipe,
        report: &Path,
        reading: &Reading,
    ) -> Result<PathBuf, FileError> {
        let folder = report.join(RECIPES[usize::from(recipe.name == Name::Green)]);
        let mut texts = self.exports();
        texts.push((PAGE.into(), self.to_string()));
        let shown = self
            .tables()
            .map(|(id, table)| (format!("{id}.csv"), records(table)));
        let mut tables = Vec::from_iter(shown);
        tables.push(("data.csv".into(), data(&recipe.data)));
        tables.push(("levels.csv".into(), levels(&recipe.data)));
        tables.push(("estimates.csv".into(), estimates(recipe)));
        let names = texts.iter().map(|it| &*it.0);
        let names: Vec<_> = names.chain(tables.iter().map(|it| &*it.0)).collect();

        let earlier = fs::read_to_string(folder.join(RECIPE_LIST)).unwrap_or_default();
        let mut earlier: Vec<_> = earlier.lines().collect();
        // A list that is not ours names no page.
        let is_ours = earlier.contains(&PAGE);
        earlier.retain(|it| is_ours && Path::new(it).file_name() == Some(it.as_ref()));
        earlier.extend(is_ours.then_some(RECIPE_LIST));
        for name in names.iter().chain([&RECIPE_LIST]) {
            let path = folder.join(name);
            if path.exists() {
                output::spare_inputs(&path, reading)?;
                if !earlier.contains(name) {
                    return Err(FileError::WouldOverwrite(path));
                }
            }
        }

        let mut files = output::Batch::default();
        files.add(&folder.join(RECIPE_LIST), |out| {
            writeln!(out, "{}", names.join("\n"))
        })?;
        for (name, text) in &texts {
            files.add(&folder.join(name), |out| out.write_all(text.as_bytes()))?;
        }
        for (name, records) in &tables {
            files.add(&folder.join(name), |out| {
                write_table(&[], records, TableFormat::Csv, out)
            })?;
        }
        files.finish()?;
        for name in earlier
            .iter()
            .filter(|it| !names.contains(it) && **it != RECIPE_LIST)
        {
            // A table of a model that is no longer fitted would be taken for a current one.
            let path = folder.join(name);
            if output::spare_inputs(&path, reading).is_ok() && path.is_file() {
                fs::remove_file(&path).map_err(|cause| FileError::Write { path, cause })?;
            }
        }

        Ok(folder.join(PAGE))
    }
}

fn number(number: Option<f64>) -> Option<Value> {
    number.filter(|it| it.is_finite()).map(Value::Number)
}

fn records(table: &Table) -> Vec<Record> {
    let record = |cells: &[Cell]| {
        let mut record = Record::default();
        for (column, cell) in table.headings().zip(cells) {
            let value = match cell.content {
                Content::Missing => None,
                Content::Number(exact, _) => number(Some(exact)),
                _ => Some(Value::Text(cell.text())),
            };
            record.fill(column.into(), value);
        }
        record
    };
    table.cells().map(record).collect()
}

fn data(data: &Data) -> Vec<Record> {
    let mut records = Vec::new();
    for (name, column) in &data.columns {
        let values: Vec<_> = match column {
            Column::Numbers(numbers) => numbers.iter().copied().map(number).collect(),
            Column::Labels(factor) => (factor.codes().iter())
                .map(|it| Some(Value::Text(factor.levels()[(*it)?].clone())))
                .collect(),
        };
        records.resize_with(values.len(), || Record::with_capacity(data.columns.len()));
        let name: std::sync::Arc<str> = name.as_str().into();
        (records.iter_mut().zip(values)).for_each(|(row, it)| row.fill(name.clone(), it));
    }
    records
}

fn levels(data: &Data) -> Vec<Record> {
    let mut records = Vec::new();
    for (name, _) in &data.columns {
        for level in data.levels(name) {
            let record = records.push_mut(Record::default());
            record.text("column", Some(name)).text("level", Some(level));
        }
    }
    records
}

fn estimates(recipe: &Recipe) -> Vec<Record> {
    let mut records = Vec::new();
    for model in &recipe.models {
        for term in &model.fixed {
            (records.push_mut(Record::default()))
                .text("model", Some(&model.id))
                .text("term", Some(&term.term))
                .number("estimate", Some(term.value.range.estimate))
                .number("se", Some(term.value.se))
                .number("df", term.value.df)
                .number("p", Some(term.value.p))
                .number("n_obs", Some(model.n_obs as f64))
                .number("loglik", Some(model.loglik));
        }
    }
    records
}
