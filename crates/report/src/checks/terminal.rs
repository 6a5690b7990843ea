//! The report of checks for a terminal.

use super::{ABOUT_SCORES, CheckReport};
use crate::terminal::{excerpt, harmless, named, paragraph};

const WORST_ROWS: usize = 5;

impl CheckReport {
    /// The scores, the worst segments, and last the named facts, to which a caller may add.
    pub fn text(&self) -> String {
        let mut blocks = vec![paragraph(self.headline())];
        blocks.extend(self.scores().map(|table| table.text()));
        blocks.push(paragraph(ABOUT_SCORES));
        blocks.extend(self.findings().map(|table| table.text()));
        for row in self.tally.worst.iter().take(WORST_ROWS) {
            let source = named("  source", &excerpt(&row.source));
            let mut block = format!("{}\n{source}", row.origin);
            for translation in row.translations.iter().filter(|it| !it.findings.is_empty()) {
                let name = format!("  {} ", translation.name);
                block += &named(&name, &excerpt(&translation.text));
                for finding in &translation.findings {
                    block += &named("", &format!("{}: {}", finding.check.id(), finding.message));
                }
            }
            blocks.push(block.trim_end().into());
        }
        let mut facts = named("Profile", &self.profile_line());
        facts.extend(self.profile_changes.iter().map(|change| named("", change)));
        facts.extend(self.notes.iter().map(|note| named("Keep in mind", note)));
        if let Some(failures) = &self.gate {
            facts += &named(
                "Gate",
                if failures.is_empty() {
                    "passed"
                } else {
                    "failed"
                },
            );
        }
        blocks.push(facts);
        harmless(&blocks.join("\n\n"))
    }
}
