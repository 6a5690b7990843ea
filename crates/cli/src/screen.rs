//! `postedit screen`

use std::io::Write;

use postedit_commands::screening::screen;
use postedit_files::{Reading, Rows};
use serde_json::json;

use crate::input::InputArgs;
use crate::judgements::present;

pub fn run(input: InputArgs, json: bool, out: &mut impl Write) -> anyhow::Result<Reading> {
    let rows = Rows::read(&input.paths, &input.options())?;
    let screening = screen(&rows, None)?;
    present(&json!(screening), &[screening.section()], json, out)?;
    Ok(rows.reading)
}
