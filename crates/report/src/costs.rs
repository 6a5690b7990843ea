//! The cost of a thousand words with each engine.

use postedit_analysis::{Findings, Range, Verdict};

use crate::Section;
use crate::table::{Cell, Table};
use crate::wording::{Labels, money, money_ends};

pub(crate) fn section(findings: &Findings) -> Option<Section> {
    let labels = Labels(findings);
    let rows = Vec::from_iter(findings.comparisons.iter().filter_map(|comparison| {
        // Rates are agreed language by language.
        let is_priced = labels.has_several_langs() != comparison.langs.is_all();
        Some((comparison, comparison.cost.filter(|_| is_priced)?))
    }));
    let from_scratch = labels.with_currency(money(rows.first()?.1.from_scratch));
    let figure = |range: Range| Cell::stacked(money(range.estimate), money_ends(range));
    let table = Table::of(rows)
        .languages(|(comparison, _)| labels.scope(&comparison.langs))
        .text("Engine", |(comparison, _)| {
            labels.condition(&comparison.condition)
        })
        .text("Discount", |(comparison, cost)| match comparison.verdict {
            _ if cost.is_advised => "Supported",
            Verdict::CostsTime => "None: it costs time",
            _ if findings.has_worse_quality(comparison) => "Not advised: quality is worse",
            _ if comparison.discount_for_these_participants.is_some() => "For this team only",
            _ => "None yet",
        })
        .figure("Translator’s pay", |(_, cost)| figure(cost.translator))
        .figure("Engine’s fee", |(_, cost)| cost.engine.map(money))
        .figure("In all", |(_, cost)| {
            cost.engine.map(|_| figure(cost.total))
        });
    let about =
        format!("Without MT, 1,000 words cost {from_scratch}. This is what they cost with it.");
    let pay = match findings.terms.buyer_share {
        Some(_) => "gives the buyer the stated share of the gain",
        None => "leaves their hourly earnings as they are",
    };
    let note = format!(
        "The translator’s pay is that which {pay}, by a cautious estimate. An advised rate is a little higher, since its discount is rounded down. Small figures are 95% confidence intervals."
    );
    Some(
        Section::new("Cost with each engine", table.build())
            .says([about])
            .notes([note]),
    )
}
