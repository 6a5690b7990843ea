//! `postedit align`

use std::io::Write;

use postedit_core::Lang;
use postedit_embed::hub;
use postedit_files::{Destination, Input, Reading};
use postedit_formats::Encoding;
use postedit_test_sets::{AlignOptions, TextBead};
use serde::Serialize;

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
    #[arg(long, value_name = "FILE", value_parser = super::destination)]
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
    pub fn options(&self) -> anyhow::Result<AlignOptions> {
        Ok(AlignOptions {
            langs: self.langs.clone(),
            encoder: self.encoder.as_deref().map(hub::open).transpose()?,
            least_confidence: self.min_confidence,
        })
    }
}

pub fn run(args: Args, json: bool, out: &mut impl Write) -> anyhow::Result<Reading> {
    #[derive(Serialize)]
    struct Document<'a> {
        beads: &'a [TextBead],
    }
    let options = args.aligning.options()?;
    let alignment = postedit_test_sets::align(
        [args.source, args.target],
        args.presplit,
        args.encoding,
        &options,
    )?;
    let (beads, sure) = (&alignment.beads, alignment.rows.segments.len());
    let review = args.out.as_ref().map(|it| it.beside(".review.html"));
    if let Some((destination, review)) = args.out.as_ref().zip(review.as_ref()) {
        alignment.rows.save(destination)?;
        alignment.save_review(review)?;
    }
    if json {
        serde_json::to_writer(&mut *out, &Document { beads }).map_err(std::io::Error::from)?;
        writeln!(out)?;
        return Ok(alignment.rows.reading);
    }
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
    if let Some((destination, review)) = args.out.zip(review) {
        writeln!(
            out,
            "Wrote the {sure} sure pairs to {}. Fix or keep the others in {}.",
            destination.path.display(),
            review.display()
        )?;
    }
    Ok(alignment.rows.reading)
}

fn langs(text: &str) -> anyhow::Result<[Lang; 2]> {
    Ok(input::langs(text)?.into())
}

fn confidence(text: &str) -> anyhow::Result<f32> {
    match text {
        "1" => Ok(1.0),
        _ => Ok(text.parse::<postedit_core::Share>()?.fraction() as f32),
    }
}
