//! Tells a language with its region (`pt-BR`) from sacreBLEU's pair of languages (`en-zh`).

use icu_locale::{LanguageIdentifier, LocaleExpander};
use postedit_core::Lang;

use crate::failure::BadValue;

/// Where languages are at home beside their main region, as far as that code is a language's too.
const FURTHER_REGIONS: [(&str, &str); 22] = [
    ("af", "NA"),
    ("ar", "AE OM SA SO SS"),
    ("de", "BE CH LI LU"),
    ("el", "CY"),
    ("en", "BB CA GU IE NA NG SG TT ZA"),
    ("es", "AR BO CO CR CU NI PA SV VE"),
    ("fa", "AF"),
    ("fr", "BE BI CA CH GA GN HT LU MG ML NE RW SN TG TN"),
    ("hr", "BA"),
    ("it", "CH SM"),
    ("ms", "BN SG"),
    ("nl", "BE SR"),
    ("pt", "BR CV ST TL"),
    ("qu", "BO"),
    ("ru", "KG"),
    ("se", "FI"),
    ("sq", "MK"),
    ("sr", "BA"),
    ("sv", "FI"),
    ("ta", "MY SG"),
    ("tr", "CY"),
    ("zh", "MY SG TW"),
];

/// Parses `--lang`.
pub fn target_lang(text: &str) -> Result<Lang, BadValue> {
    let lang: Lang = text.parse()?;
    match second_language(&lang) {
        Some(second) => Err(format!(
            "this reads as a pair of languages; give the target language alone, as in {second}"
        )
        .into()),
        None => Ok(lang),
    }
}

/// The language that stands where a region should, unless it is a usual region of the first.
fn second_language(lang: &Lang) -> Option<Lang> {
    let mut id = LanguageIdentifier::try_from_str(&lang.short_tag()).ok()?;
    let region = id.region.take()?;
    let second = Lang::recognise(region.as_str())?;
    LocaleExpander::new_extended().maximize(&mut id);
    let first = id.language.as_str();
    let is_further = |&(code, regions): &(&str, &str)| {
        code == first && regions.split(' ').any(|it| it == region.as_str())
    };
    let is_usual = second.code() == first
        || id.region == Some(region)
        || FURTHER_REGIONS.iter().any(is_further);
    (!is_usual).then_some(second)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pair_is_refused_and_a_region_is_not() {
        for pair in "ja-en en-zh en-de de-fr en-uk zh-Hans-en EN_JA".split(' ') {
            assert!(target_lang(pair).is_err(), "{pair}");
        }
        for tag in
            "zh pt-BR pt-PT zh-TW de-de en-US fr-ca sv-SE ko-KR ca-ES es-AR es-419".split(' ')
        {
            assert!(target_lang(tag).is_ok(), "{tag}");
        }
    }
}
