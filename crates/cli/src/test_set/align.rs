//! `postedit align`

use postedit_core::Lang;
use postedit_embed::hub;
use postedit_files::{Destination, Input};
use postedit_formats::Encoding;
use postedit_test_sets::{AlignOptions, AlignRequest, TextBead};
use serde::Serialize;

use crate::failure::{BadValue, Failure};
use crate::session::{Outcome, Session};
use crate::{input, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// The original, as text, HTML or docx
    source: Input,
    /// Its translation
    target: Input,
    #[command(flatten)]
    aligning: AligningArgs,
    /// Take each line as one sentence
    #[arg(long)]
    presplit: bool,
    /// The files' encoding, such as windows-1252 [default: UTF-8, or as a byte-order mark says]
    #[arg(long, value_name = "NAME", value_parser = input::encoding)]
    encoding: Option<&'static Encoding>,
    /// Write the pairs as xlsx, csv, tsv, jsonl, parquet, tmx or xliff, and a page to review them beside it
    #[arg(long, value_name = "FILE", value_parser = input::destination)]
    out: Option<Destination>,
}

#[derive(clap::Args)]
pub struct AligningArgs {
    /// The source and the target language
    #[arg(long, value_name = "SOURCE,TARGET", value_parser = langs)]
    pub langs: [Lang; 2],
    /// A multilingual encoder to align with, such as sentence-transformers/LaBSE; more exact, and far slower
    #[arg(long, value_name = "NAME|DIR")]
    encoder: Option<String>,
    /// Write only pairs with this confidence, and leave the others to the review page
    #[arg(long, value_name = "0..1", default_value_t = AlignOptions::USUAL_CONFIDENCE, value_parser = confidence)]
    min_confidence: f32,
}

impl AligningArgs {
    pub fn options(&self) -> Result<AlignOptions, Failure> {
        Ok(AlignOptions {
            langs: self.langs.clone(),
            encoder: self.encoder.as_deref().map(hub::open).transpose()?,
            least_confidence: self.min_confidence,
        })
    }
}

pub fn run(args: Args, session: &mut Session) -> Outcome {
    #[derive(Serialize)]
    struct Document<'a> {
        beads: &'a [TextBead],
    }
    let alignment = postedit_test_sets::align(AlignRequest {
        inputs: [args.source, args.target],
        presplit: args.presplit,
        encoding: args.encoding,
        options: args.aligning.options()?,
        out: args.out.clone(),
    })?;
    let (beads, sure) = (&alignment.beads, alignment.rows.segments.len());
    if session.global.json {
        session.show_compact(&Document { beads }, String::new)?;
        return Ok(alignment.rows.reading);
    }
    let out = &mut session.out;
    for bead in beads.iter().filter(|_| args.out.is_none()) {
        let shown = |text: &str| {
            if text.is_empty() {
                "(nothing)".into()
            } else {
                terminal::harmless(&text.replace('\t', " "))
            }
        };
        writeln!(
            out,
            "{:>4.0}%  {}\n       {}\n",
            100.0 * bead.confidence,
            shown(&bead.source_text),
            shown(&bead.target_text)
        )?;
    }
    let lone = [
        beads.iter().filter(|it| it.target.is_empty()).count(),
        beads.iter().filter(|it| it.source.is_empty()).count(),
    ];
    let pairs = beads.len() - lone[0] - lone[1];
    writeln!(
        out,
        "Pairs: {pairs}, of which {} doubtful. Sentences with no counterpart: {} in the source, {} in the translation.",
        pairs - sure,
        lone[0],
        lone[1]
    )?;
    if let Some((destination, review)) = args.out.zip(alignment.review) {
        writeln!(
            out,
            "Wrote the {sure} sure pairs to {}. Fix or keep the others in {}.",
            destination.path.display(),
            review.display()
        )?;
    }
    Ok(alignment.rows.reading)
}

fn langs(text: &str) -> Result<[Lang; 2], BadValue> {
    Ok(input::langs(text)?.into())
}

fn confidence(text: &str) -> Result<f32, BadValue> {
    match text {
        "1" => Ok(1.0),
        _ => Ok(text.parse::<postedit_core::Share>()?.fraction() as f32),
    }
}
