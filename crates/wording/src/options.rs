//! Remedies for the front ends that have every option: the command line and Python.

use postedit_core::remedy::{Change, Fix, Setting};

use crate::command_line::quoted;

/// How an option is written.
#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Flags,
    Keywords,
}

impl Syntax {
    pub(crate) fn word(self, fix: &Fix) -> String {
        match fix {
            Fix::Adjust(setting, Change::TurnOn) => format!("pass {}", self.switch(*setting)),
            Fix::Adjust(setting, Change::Set(value)) => {
                format!("pass {}", self.value(*setting, value))
            }
            Fix::Adjust(setting, change) => format!("{} {}", verb(change), self.name(*setting)),
            Fix::AdjustEngine(setting, Change::Set(value)) => {
                format!("add {}={value} to the engine", <&str>::from(setting))
            }
            Fix::AdjustEngine(setting, change) => {
                format!("{} the engine's {}=", verb(change), <&str>::from(setting))
            }
            Fix::NameColumn { role, header } => {
                let (role, header) = (
                    role.as_deref().unwrap_or("ROLE"),
                    header.as_deref().unwrap_or("NAME"),
                );
                format!(
                    "name yours with {}",
                    self.pair(Setting::Column, role, header)
                )
            }
            Fix::IgnoreColumn(role) => {
                format!("pass {} with no name", self.pair(Setting::Column, role, ""))
            }
            Fix::ListLevels(column, levels) if levels.is_empty() => {
                format!("pass {}", self.value(Setting::Levels, column))
            }
            Fix::ListLevels(column, levels) => format!(
                "pass {}",
                self.pair(Setting::Levels, column, &levels.join(","))
            ),
            Fix::Resume => match self {
                Self::Flags => "the same command goes on from there".into(),
                Self::Keywords => "the same call goes on from there".into(),
            },
            Fix::Run(command) => {
                let command = <&str>::from(command).replace('-', " ");
                match self {
                    Self::Flags => format!("run `postedit {command}`"),
                    Self::Keywords => format!("call postedit.run({command:?})"),
                }
            }
        }
    }

    fn name(self, setting: Setting) -> String {
        let name = <&str>::from(setting);
        match self {
            Self::Flags => format!("--{name}"),
            Self::Keywords => format!("{}=", name.replace('-', "_")),
        }
    }

    fn switch(self, setting: Setting) -> String {
        match self {
            Self::Flags => self.name(setting),
            Self::Keywords => self.name(setting) + "True",
        }
    }

    fn value(self, setting: Setting, value: &str) -> String {
        match self {
            Self::Flags => format!("{} {}", self.name(setting), quoted(value)),
            Self::Keywords => format!("{}{value:?}", self.name(setting)),
        }
    }

    fn pair(self, setting: Setting, key: &str, value: &str) -> String {
        match self {
            Self::Flags => self.value(setting, &format!("{key}={value}")),
            Self::Keywords => format!("{}{{{key:?}: {value:?}}}", self.name(setting)),
        }
    }
}

fn verb(change: &Change) -> &'static str {
    match change {
        Change::TurnOn | Change::Give | Change::Set(_) => "pass",
        Change::Check => "check",
        Change::Replace => "choose another",
        Change::Raise => "raise",
        Change::Lower => "lower",
        Change::Omit => "leave out",
    }
}
