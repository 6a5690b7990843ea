//! What a model learned, for a terminal.

use postedit_commands::estimates::{HterAccuracy, MIN_TEXTS, TimeAccuracy, Training};
use postedit_report::terminal::named;

pub fn text(training: &Training) -> String {
    let mut text = format!(
        "Trained on {} of {} rows.\n",
        training.rows_used, training.rows_read
    );
    for unused in &training.unused {
        let name = if unused.time_only {
            "Time left out"
        } else {
            "Left out"
        };
        text += &named(name, &format!("{}: {}", unused.rows, unused.message));
    }
    for pair in &training.pairs {
        let langs = if pair.langs.is_known() {
            format!(", {}", pair.langs)
        } else {
            String::new()
        };
        text += &format!("\n{} sources{langs}\n", pair.sources);
        if pair.hter.is_none() && pair.seconds.is_none() {
            text += &named("Not learned", &format!("It takes {MIN_TEXTS} sources."));
        }
        text.extend(pair.hter.as_ref().map(|it| named("HTER", &of_hter(it))));
        text.extend(pair.seconds.as_ref().map(|it| named("Time", &of_time(it))));
    }
    text + &format!("\nModel: {}\n", training.out)
}

fn of_hter(accuracy: &HterAccuracy) -> String {
    let mut text = format!(
        "On held-out {} the estimates were off by {:.3} on average. Guessing the mean, {:.2}, was off by {:.3}",
        accuracy.held_out, accuracy.error, accuracy.mean, accuracy.error_of_mean
    );
    text.extend(
        accuracy
            .error_of_built_in
            .map(|it| format!(", and the built-in model by {it:.3}")),
    );
    text.extend(accuracy.pearson.map(|it| {
        format!(
            ". The correlation with the real values was {it:.2}, where 1 is perfect and 0 is chance"
        )
    }));
    text + &format!(
        ". A 90% interval is {:.2} wide on average.",
        accuracy.interval_width
    )
}

fn of_time(accuracy: &TimeAccuracy) -> String {
    format!(
        "On held-out {} the estimates were off by {:.1} s on average, of {:.1} s a segment. \
         A forecast from words alone was off by {:.1} s.",
        accuracy.held_out, accuracy.model.error, accuracy.mean, accuracy.words_only.error
    )
}
