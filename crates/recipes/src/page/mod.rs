//! A recipe's page, and the parts of it that go into a paper.

mod figures;
mod prose;
mod script;
mod tables;

use std::path::Path;

use askama::Template;
use postedit_analysis::{Caveat, Findings};
use postedit_core::Lang;
use postedit_report::Context;
use postedit_report::chart::Chart;
use postedit_report::table::{Table, escape_latex, escape_markdown};
use postedit_report::terminal::{hanging, harmless};
use postedit_report::wording::capitalised;

use crate::models::{Model, Name, Recipe};

/// A recipe, worded and drawn. It displays as its HTML page.
#[derive(Template)]
#[template(path = "recipe.html")]
pub struct RecipePage {
    /// Whose analysis it is.
    title: String,
    /// The main results, a sentence each.
    results: Vec<String>,
    /// What could not be done.
    notes: Vec<String>,
    /// What a reader must know before any result.
    warnings: Vec<String>,
    methods: String,
    command: String,
    exhibits: Vec<Exhibit>,
    /// Each further model under its name.
    appendix: Vec<(String, Vec<Exhibit>)>,
    script: String,
}

/// A table or a figure, which is also written to files of its own.
struct Exhibit {
    /// The stem of its files.
    id: String,
    content: Content,
}

enum Content {
    Table {
        title: String,
        caption: String,
        table: Table,
    },
    Figure(Chart),
}

impl Exhibit {
    fn table(id: &str, title: &str, caption: &str, table: Table) -> Self {
        let (title, caption) = (title.into(), caption.into());
        Self {
            id: id.into(),
            content: Content::Table {
                title,
                caption,
                table,
            },
        }
    }

    fn figure(id: &str, chart: Chart) -> Self {
        Self {
            id: id.into(),
            content: Content::Figure(chart),
        }
    }
}

impl RecipePage {
    /// Words and draws a recipe. `findings` are those of the same rows.
    pub fn new(recipe: &Recipe, findings: &Findings, context: &Context) -> Self {
        let names = Names(recipe);
        let of_model = |model: &Model| {
            let mut exhibits = tables::model(recipe, model);
            if model.outcome.starts_with("time") {
                exhibits.extend(figures::diagnostics(recipe, model));
            }
            exhibits
        };
        let main = names.main_model();
        let before = [
            figures::effects(recipe),
            tables::effects(recipe),
            tables::speeds(recipe),
            tables::priming(recipe),
            tables::paired_tests(recipe),
            tables::steps(recipe),
        ];
        let after = [tables::translators(recipe), figures::translators(recipe)];
        let exhibits = before.into_iter().flatten();
        let exhibits = exhibits.chain(main.into_iter().flat_map(of_model));
        let others = (recipe.models.iter()).filter(|it| main.is_none_or(|main| main.id != it.id));
        let is_about_files =
            |it: &&Caveat| [Caveat::SIMULATED, Caveat::UNREAD_FILES].contains(&it.id);
        let warnings = findings.caveats.iter().filter(is_about_files);
        let whose = match recipe.name {
            Name::Divemt => "The analysis of DivEMT",
            Name::Green => "The analysis of Green, Heer and Manning",
        };
        Self {
            title: (context.title.as_ref()).map_or(whose.into(), |it| format!("{whose}: {it}")),
            results: prose::results(recipe),
            notes: recipe.notes.clone(),
            warnings: (warnings
                .map(|it| &it.message)
                .chain(&recipe.warnings)
                .cloned())
            .collect(),
            methods: prose::methods(recipe),
            command: context.command.clone(),
            exhibits: exhibits.chain(after.into_iter().flatten()).collect(),
            appendix: others.map(|it| (names.model(it), of_model(it))).collect(),
            script: format!("{}\n", script::Script { recipe }),
        }
    }

    fn all_exhibits(&self) -> impl Iterator<Item = &Exhibit> {
        (self.exhibits.iter()).chain(self.appendix.iter().flat_map(|(_, exhibits)| exhibits))
    }

    /// Every table, with the stem of its files.
    pub(crate) fn tables(&self) -> impl Iterator<Item = (&str, &Table)> {
        self.all_exhibits()
            .filter_map(|exhibit| match &exhibit.content {
                Content::Table { table, .. } => Some((exhibit.id.as_str(), table)),
                Content::Figure(_) => None,
            })
    }

    /// The main results for a terminal, and where the rest is.
    pub fn text(&self, path: &Path) -> String {
        let lines = self.warnings.iter().chain(&self.results).chain(&self.notes);
        let lines = String::from_iter(lines.map(|line| hanging("- ", 2, line) + "\n"));
        harmless(&format!(
            "{}\n\n{lines}\nIts tables, figures, methods and R script: {}",
            self.title,
            path.display()
        ))
    }

    /// The name and the text of each file beside the page, other than those in CSV.
    pub(crate) fn exports(&self) -> Vec<(String, String)> {
        // A table that is taken from here into a paper must still say that it is simulated.
        let warned = |text: &str| [&self.warnings[..], &[text.into()]].concat().join(" ");
        let methods = warned(&self.methods);
        let mut files = vec![
            ("methods.md".into(), escape_markdown(&methods) + "\n"),
            ("methods.tex".into(), escape_latex(&methods) + "\n"),
            ("refit.R".into(), self.script.clone()),
        ];
        for Exhibit { id, content } in self.all_exhibits() {
            match content {
                Content::Figure(chart) => files.push((format!("{id}.svg"), chart.svg() + "\n")),
                Content::Table {
                    title,
                    caption,
                    table,
                } => files.extend([
                    (format!("{id}.md"), table.markdown(title, &warned(caption))),
                    (
                        format!("{id}.tex"),
                        table.latex(id, title, &warned(caption)),
                    ),
                ]),
            }
        }
        files
    }
}

/// The names that a reader is given for a recipe's languages, terms and models.
#[derive(Clone, Copy)]
struct Names<'a>(&'a Recipe);

impl<'a> Names<'a> {
    /// The model of time for all languages, and its refit if it has one.
    fn main_model(self) -> Option<&'a Model> {
        let mut models = self.0.models.iter();
        models.rfind(|it| it.outcome == "time" && it.lang.is_none())
    }

    /// Empty where the study has one language.
    fn lang(self, label: &Option<String>) -> String {
        let name = |tag: &str| tag.parse().map_or(tag.into(), |it: Lang| it.name());
        match label {
            _ if self.0.data.levels("lang").len() < 2 => String::new(),
            None => "All".into(),
            Some(label) if label == "unnamed" => "Not named".into(),
            Some(label) => Vec::from_iter(label.split("-to-").map(name)).join(" to "),
        }
    }

    fn model(self, model: &Model) -> String {
        let lang = model.lang.is_some().then(|| self.lang(&model.lang));
        let engine = self.0.priming.iter().find(|it| it.model == model.id);
        let engine = engine.map(|it| it.condition.clone());
        let trimmed = model.trimmed_by.as_ref().map(|_| "trimmed".into());
        let parts = [Some(capitalised(model.outcome)), engine, lang, trimmed];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }

    /// `langde:conditionpe` as `German × pe`.
    fn term(self, term: &str) -> String {
        let part = |part: &str| {
            let covariate = self.0.data.covariates.iter().find(|it| it.0 == part);
            let level = |column| {
                let level = part.strip_prefix(column)?;
                (self.0.data.levels(column).iter())
                    .find(|it| *it == level)
                    .cloned()
            };
            let known = match part {
                "(Intercept)" => Some("Intercept"),
                "length_z" => Some("Length"),
                "order_z" => Some("Order"),
                _ => covariate.map(|it| it.1.as_str()),
            };
            (known.map(String::from).or_else(|| level("condition")))
                .or_else(|| level("lang").map(|it| self.lang(&Some(it))))
                .unwrap_or_else(|| part.into())
        };
        Vec::from_iter(term.split(':').map(part)).join(" × ")
    }
}
