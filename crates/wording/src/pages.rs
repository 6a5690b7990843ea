//! Remedies for someone who sees a page: one of its controls, or a change to the file.

use postedit_core::remedy::{Change, Command, EngineSetting, Fix, Setting};

pub(crate) fn word(fix: &Fix) -> Option<String> {
    let words = match fix {
        Fix::Adjust(Setting::TimeUnit, Change::Set(unit)) if !unit.contains('.') => {
            return Some(format!(
                "put the unit into the header, as in “time ({unit})”"
            ));
        }
        Fix::Adjust(setting, change) => control(*setting, change)?,
        Fix::AdjustEngine(EngineSetting::Url, Change::Give) => "give an address",
        Fix::AdjustEngine(EngineSetting::Url, _) => "check the address",
        Fix::AdjustEngine(EngineSetting::Model, _) => "check the model",
        Fix::AdjustEngine(EngineSetting::Region, _) => "check the region",
        Fix::AdjustEngine(
            EngineSetting::Batch | EngineSetting::Context | EngineSetting::Schema,
            _,
        ) => "try another service or model",
        Fix::NameColumn {
            role: Some(role), ..
        } => return Some(format!("rename yours to {role}")),
        Fix::NameColumn { role: None, .. } => "rename yours",
        Fix::Resume => "the same button goes on from there, once any key is typed in again",
        Fix::Run(Command::StudyNew) => {
            "choose “Run an experiment” on the first page, with one translator"
        }
        Fix::Run(Command::Split) => "choose “Track real jobs” on the first page",
        Fix::IgnoreColumn(_) => "remove it",
        Fix::AdjustEngine(..) | Fix::ListLevels(..) | Fix::Run(_) => {
            return None;
        }
    };
    Some(words.into())
}

pub(crate) fn word_in_one_file(fix: &Fix) -> Option<String> {
    match fix {
        Fix::Run(Command::Split) => Some("use “Split your next job” below".into()),
        Fix::Run(_)
        | Fix::Adjust(
            Setting::By | Setting::OverTime | Setting::Langs | Setting::Participants,
            _,
        ) => None,
        _ => word(fix),
    }
}

fn control(setting: Setting, change: &Change) -> Option<&'static str> {
    Some(match (setting, change) {
        (Setting::Baseline, _) => "type that speed on this page",
        (Setting::By, _) => "check “Figures for each”",
        (Setting::Decimal, _) => "save the table as xlsx",
        (Setting::DraftsAreMt, _) => "tick “Drafts of unknown origin are raw MT”",
        (Setting::Encoding, _) => "use the list on this page",
        (Setting::Langs, Change::Check) => "check the languages",
        (Setting::Langs, _) => "give the languages on the first step",
        (Setting::MemoryIsMt, _) => "tick that box on this page",
        (Setting::MinConfidence, _) => "try another part of the site",
        (Setting::Mt, Change::Give) => "drop the job in again with a table of its MT",
        (Setting::Mt, _) => "check the table of MT",
        (Setting::OverTime, _) => "check “Column of dates”",
        (Setting::Participants, _) => "name the participants",
        (Setting::Participant, _) => "tick “All the work is mine”",
        (Setting::Randomised, _) => "tick “MT was withheld at random”",
        (Setting::Scratch, Change::Give) => "call it ht in the file",
        (Setting::Share, _) => "choose a share such as 20",
        _ => return None,
    })
}
