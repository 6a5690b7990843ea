//! Numbers must keep their value, however each language writes it.
//!
//! A number in digits must be found on the other side: in digits, in words, in Chinese or Roman
//! numerals, or as the name of a month. A number in words need not be, since "one" is also a pronoun.

mod digits;
mod words;

use digits::Number;
pub(crate) use words::NumberWords;

use super::language::Language;
use super::{Pair, cancel};
use crate::Check;
use crate::checker::Findings;
use crate::text::{Kind, Text};

/// The largest number that a language whose words we lack is assumed to have spelt out.
const SPELT_OUT: f64 = 12.0;

/// `counts` are those that a plural form stands for, which either side may write out.
pub(crate) fn check(pair: &Pair, counts: &[u64], found: &mut Findings) {
    let Pair {
        source,
        target,
        from,
        into,
    } = pair;
    if !source.has(Kind::Digits) && !target.has(Kind::Digits) {
        return;
    }
    let (mut missing, mut added) = (digits::read(source, from), digits::read(target, into));
    let in_source: Vec<_> = missing.iter().map(|it| it.value).collect();
    let fits = |old: &Number, new: &Number| {
        !old.clashes_with(new)
            && (!old.is_negative || new.has_dash || into.number_words.says_minus(target))
            && (!new.is_negative || old.has_dash || from.number_words.says_minus(source))
    };
    cancel(&mut missing, &mut added, |old, new| {
        equal(old.value, new.value) && fits(old, new)
    });
    if missing.is_empty() && added.is_empty() {
        return;
    }
    for numbers in [&mut missing, &mut added] {
        numbers
            .retain(|it| !it.is_optional && !counts.iter().any(|&count| count as f64 == it.value));
    }
    // A scale word that we do not know may follow the other side's number.
    let drops_scale = |scaled: &Number, bare: &Number, language: &Language| {
        let words = &language.number_words;
        let is_written_out = || {
            [1e3, 1e6, 1e9]
                .iter()
                .any(|it| equal(it * bare.value, scaled.value))
        };
        !words.can_count
            && bare.value == bare.unscaled
            && (equal(scaled.unscaled, bare.value)
                || !words.has_scales() && bare.has_word && is_written_out())
    };
    cancel(&mut missing, &mut added, |old, new| {
        (old.may_be(new) || drops_scale(old, new, into) || drops_scale(new, old, from))
            && fits(old, new)
    });
    cancel(&mut missing, &mut added, Number::converts_to);
    cancel_parts(&mut missing, &mut added);
    cancel_parts(&mut added, &mut missing);
    // Dates in a range repeat their year in Chinese.
    added.retain(|new| {
        missing.iter().any(|old| equal(old.value, new.value)) || !in_source.contains(&new.value)
    });
    let is_change = !missing.is_empty() && !added.is_empty();
    drop_spelt_out(&mut missing, target, into, is_change);
    drop_spelt_out(&mut added, source, from, is_change);
    let [missing, added] = [missing, added].map(|it| it.into_iter().map(|it| it.span));
    pair.report_differences(Check::Numbers, "number", missing, added, found);
}

fn equal(one: f64, other: f64) -> bool {
    // Only fractions and scales are rounded; a long code must match to its last digit.
    one == other || one < 1e14 && (one - other).abs() <= 4.0 * f64::EPSILON * one
}

/// "7.45" may be a time, and "7 300" two numbers, if the other side has those parts apart.
fn cancel_parts(joined: &mut Vec<Number>, apart: &mut Vec<Number>) {
    joined.retain(|number| {
        let mut used: Vec<usize> = Vec::new();
        for (place, &part) in number.parts.iter().enumerate() {
            let is_it =
                |it: &Number| it.parts.is_empty() && it.readings().any(|it| equal(it, part));
            match (0..apart.len()).find(|it| !used.contains(it) && is_it(&apart[*it])) {
                Some(twin) => used.push(twin),
                // "8.00 Uhr" is "8 pm".
                None if place == 1 && part == 0.0 && number.is_clock => {}
                None => return true,
            }
        }
        used.sort_unstable();
        used.iter().rev().for_each(|&it| _ = apart.remove(it));
        used.is_empty()
    });
}

fn drop_spelt_out(numbers: &mut Vec<Number>, other: &Text, language: &Language, is_change: bool) {
    if numbers.is_empty() {
        return;
    }
    let mut spelt = language.number_words.values_in(other);
    numbers.retain(|number| {
        let twin = spelt
            .iter()
            .position(|&value| number.readings().any(|it| equal(it, value)));
        let may_be_unknown_word = number.is_in_fraction
            || !language.number_words.can_count
                && number.value.fract() == 0.0
                && number.value <= SPELT_OUT;
        twin.map(|it| spelt.swap_remove(it)).is_none() && (is_change || !may_be_unknown_word)
    });
}

#[cfg(test)]
mod tests {
    use crate::Check::Numbers;
    use crate::testing::{flags, passes};

    #[test]
    #[rustfmt::skip]
    fn another_value_is_flagged() {
        flags(Numbers, &[
            ("en,de", "Take 15 mg.", "Nehmen Sie 50 mg.", &["50"]),
            ("en,de", "It weighs 1,500 kg.", "Es wiegt 1,500 kg.", &["1,500"]),
            ("en,de", "Take 2.5 mg.", "Nehmen Sie 5,2 mg.", &["5,2"]),
            ("en,de", "3 billion stars", "3 Billionen Sterne", &["3 Billionen"]),
            ("en,ja", "120 million people", "12億人", &["12億"]),
            ("en,zh", "Add 3 eggs.", "加四个鸡蛋。", &["3"]),
            ("en,es", "Add 3 eggs.", "Añada cuatro huevos.", &["3"]),
            ("en,ar", "It has 36 keys.", "فيه ٦٣ مفتاحا.", &["٦٣"]),
            ("en,de", "At 7:45 am", "Um 19:45 Uhr", &["19"]),
            ("en,de", "At 5 °C", "Bei −5 °C", &["−5"]),
            ("en,de", "Drive 10 miles", "Fahre 20 km", &["20"]),
            ("en,de", "The dose is 5 mg.", "Die Dosis beträgt 5 g.", &["5"]),
            ("en,de", "It is 50 miles, at 70 °F", "Es sind 50 km, bei 70 °C", &["50", "70"]),
            ("en,de", "It closes at 7 pm.", "Es schließt um 07:00 Uhr.", &["07"]),
            ("en,tr", "9 million people", "9 milyar kişi", &["9 milyar"]),
            ("en,es", "Add 1/2 cup.", "Añada 1/4 de taza.", &["4"]),
            ("en,ru", "The 21st-century app", "Приложение этого века", &["21"]),
            ("en,ru", "On the 3rd floor", "На этаже", &["3"]),
            ("en,ru", "A 3rd-floor room", "Номер на 4-м этаже", &["4"]),
            ("en,fr", "Wait here.", "Attendez 20 minutes.", &["20"]),
            ("en,de", "Card 1234567890123456", "Karte 1234567890123457", &["1234567890123457"]),
        ]);
    }

    #[test]
    #[rustfmt::skip]
    fn the_same_value_in_another_form_passes() {
        passes(Numbers, &[
            ("en,de", "Take 1.50 mg of 1,000 or .5", "Nimm 1,5 mg von 1000 oder 0,5"),
            ("en,hi", "1,200,000 or 500,000", "१२,००,००० या 5 लाख"),
            ("en,de-CH", "1,250.50 francs", "1’250.50 Franken"),
            ("en,ja", "123,450,000 or 35,000", "1億2345万か３万５０００"),
            ("en,zh", "2 to 3 million, 1.5 billion", "200万至300万，15亿"),
            ("en,ko", "30,000 people", "3만 명"),
            ("en,zh", "36 keys in the 1990s", "20世纪90年代的三十六把钥匙"),
            ("en,fr", "$2.5 billion at 8 pm", "2,5 milliards de dollars à 20 h 00"),
            ("en,de", "At 7:45 pm on 4/9/2011", "Am 09.04.2011 um 19.45 Uhr"),
            ("en,de", "25 cats, 2nd floor, 1914–18", "Fünfundzwanzig Katzen, zweiter Stock, 1914–1918"),
            ("ru,en", "В XIX веке, 200 раз", "In the 19th century, two hundred times"),
            ("en,fr", "97 days, pages 10-20, -5 °C", "Quatre-vingt-dix-sept jours, pages 10 à 20, moins 5 °C"),
            ("en,de", "Version 2.5.1, 30 m2, CO2", "Version 2.5.1, 30 m², CO₂"),
            ("en,fi", "Add 3 eggs.", "Lisää kolme munaa."),
            ("en,fr", "In 2010, 300 came; size 5, 200 g", "En 2010 300 sont venus ; taille 5 200 g"),
            ("en,de", "Drive 10 miles at 86 °F", "Fahre 16 km bei 30 °C"),
            ("en,de", "Take 500 mg at 7 pm", "Nimm 0,5 g um 7 Uhr"),
            ("en,id", "Rp 1,500,000", "Rp1,5 juta"),
            ("en,cs", "About 5,000 people", "Asi 5 tisíc lidí"),
            ("en,th", "Founded in 2020", "ก่อตั้งในปี 2563"),
            ("en,zh", "Get 20% off, or 15% off", "八折，或85折"),
            ("en,ja", "Up by 30%", "３割上昇"),
            ("en,es", "Add 1/2 cup.", "Añada media taza."),
            ("en,es", "2nd-hand goods from 3rd parties", "Artículos usados de otros"),
            ("en,ru", "24/7 B2B support, 1-on-1, with 2FA", "Круглосуточная личная поддержка бизнеса с двойной защитой"),
            ("de,en", "Erstklassige Drittanbieter", "1st-class 3rd party vendors"),
            ("en,tr", "Save 5%", "%5 indirim"),
        ]);
    }
}
