//! The arguments of every command that reads segments.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use postedit_core::{ConditionId, Lang, ParticipantId};
use postedit_files::{Destination, Input, InputOptions, Inputs};
use postedit_formats::Encoding;
use postedit_formats::table::{self, DecimalMark, Role, TimeUnit};

use crate::failure::BadValue;

#[derive(clap::Args)]
pub struct InputArgs {
    /// Tables (CSV, xlsx, ods, JSON Lines), XLIFF and the files of Trados, memoQ and Phrase, TMX,
    /// TBX, PO, logs, documents, or folders of them; gzipped or not; - for standard input
    #[arg(required = true, value_name = "INPUT")]
    pub paths: Vec<Input>,
    #[command(flatten)]
    reading: ReadingArgs,
}

impl InputArgs {
    pub fn inputs(&self) -> Inputs {
        self.reading.inputs(&self.paths)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadingArgs {
    /// Source and target language, for rows that name none and files that hold more than two
    #[arg(long, value_name = "SOURCE,TARGET", value_parser = langs)]
    langs: Option<(Lang, Lang)>,
    /// The header of a column with an unusual name, such as seconds=Dauer, or with no NAME that
    /// no column has the role; may be repeated
    #[arg(long = "column", value_name = "ROLE=NAME", value_parser = column)]
    columns: Vec<(Role, String)>,
    /// The unit of the times [default: as the header says, or else s]
    #[arg(long, value_name = "ms|s|min|h|m.ss|h.mm", value_parser = time_unit)]
    time_unit: Option<TimeUnit>,
    /// The name of the from-scratch condition [default: ht or scratch]
    #[arg(long, value_name = "NAME", value_parser = name::<ConditionId>)]
    scratch: Option<ConditionId>,
    /// The translator, for rows that name none and for all the work in a translation tool's files
    #[arg(long, value_name = "NAME", value_parser = name::<ParticipantId>)]
    participant: Option<ParticipantId>,
    /// The decimal mark, where numbers such as 1,234 could be read in two ways
    #[arg(long, value_name = "point|comma", value_parser = decimal_mark)]
    decimal: Option<DecimalMark>,
    /// The files' encoding, such as windows-1252 or cp932 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The sheet to read of a workbook [default: all that hold segments]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The same job before it was edited, for the MT that editing overwrote; may be repeated
    #[arg(long, value_name = "FILE|DIR")]
    pretranslated: Vec<Input>,
    /// Take matches from a translation memory as MT, because that is how the MT was delivered
    #[arg(long)]
    memory_is_mt: bool,
    /// Read the inputs as parallel text, a segment on each line, and as these columns in turn
    #[arg(long, value_name = "source,mt,target", value_delimiter = ',')]
    parallel: Vec<Role>,
}

impl ReadingArgs {
    pub fn inputs(&self, items: &[Input]) -> Inputs {
        let options = InputOptions {
            scratch: self.scratch.clone(),
            table: table::Options {
                columns: self.columns.clone(),
                time_unit: self.time_unit,
                decimal_mark: self.decimal,
                sheet: self.sheet.clone(),
                ..table::Options::default()
            },
            encoding: self.encoding,
            langs: self.langs.clone(),
            participant: self.participant.clone(),
            pretranslated: self.pretranslated.clone(),
            memory_is_mt: self.memory_is_mt,
            parallel: self.parallel.clone(),
        };
        Inputs {
            items: items.to_vec(),
            options,
        }
    }
}

pub fn name<T: for<'a> From<&'a str>>(text: &str) -> Result<T, BadValue> {
    if text.trim().is_empty() {
        return Err("the name is empty".into());
    }
    Ok(text.trim().into())
}

pub fn langs(text: &str) -> Result<(Lang, Lang), BadValue> {
    let Some((source, target)) = text.split_once(',') else {
        return Err("write two languages with a comma between them, as in en,de".into());
    };
    Ok((source.parse()?, target.parse()?))
}

fn column(text: &str) -> Result<(Role, String), BadValue> {
    let Some((role, header)) = text.split_once('=') else {
        return Err("write a role and a header, as in seconds=Dauer".into());
    };
    Ok((role.parse()?, header.trim().to_owned()))
}

fn time_unit(text: &str) -> Result<TimeUnit, &'static str> {
    TimeUnit::named(&text.to_lowercase())
        .ok_or("choose ms, s, min or h, or m.ss or h.mm for a clock's reading with a decimal mark")
}

pub fn decimal_mark(text: &str) -> Result<DecimalMark, &'static str> {
    match text {
        "point" | "." => Ok(DecimalMark::Point),
        "comma" | "," => Ok(DecimalMark::Comma),
        _ => Err("choose point or comma"),
    }
}

pub fn encoding(text: &str) -> Result<&'static Encoding, &'static str> {
    postedit_formats::encoding_named(text).ok_or(
        "name an encoding of the WHATWG standard or its Windows code page, such as shift_jis or cp1251",
    )
}

pub fn destination(text: &str) -> Result<Destination, BadValue> {
    Ok(Destination::new(text.as_ref())?)
}

/// Values under their names, each with its help.
pub type Choices<T> = [(&'static str, T, &'static str)];

/// Parses the name of one of `choices`, and lists them in the help.
pub fn choice<T: Copy + Send + Sync>(
    choices: &'static Choices<T>,
) -> impl TypedValueParser<Value = T> {
    let listed = choices.iter().map(|&(name, _, help)| match help {
        "" => PossibleValue::new(name),
        _ => PossibleValue::new(name).help(help),
    });
    PossibleValuesParser::new(listed).try_map(|text| {
        let chosen = choices
            .iter()
            .find(|(name, ..)| name.eq_ignore_ascii_case(&text));
        chosen.map(|(_, value, _)| *value).ok_or("not a choice")
    })
}
