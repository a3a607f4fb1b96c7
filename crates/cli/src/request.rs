//! A flag for each option of a task's request.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command};
use seqlore_tasks::{Kind, OptionInfo, Options, Settings};

use crate::spelling::{flag, with_flags};

/// A request, as arguments that clap can flatten into a command's own.
pub(crate) struct Flags<R>(pub(crate) R);

impl<R: Options> clap::Args for Flags<R> {
    fn augment_args(command: Command) -> Command {
        command.next_help_heading(None).args(R::catalogue().iter().map(argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<R: Options> clap::FromArgMatches for Flags<R> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let value = |option: &OptionInfo| match option.kind {
            Kind::Switch => matches.get_flag(option.name).into(),
            Kind::Value => matches.get_one::<String>(option.name).cloned().into(),
            Kind::List => {
                matches.get_many::<String>(option.name).into_iter().flatten().cloned().collect()
            }
        };
        let settings: Settings =
            R::catalogue().iter().map(|option| (option.name.into(), value(option))).collect();
        R::from_settings(settings).map(Self).map_err(|error| {
            let message = crate::terminal::safe(&with_flags(&seqlore_tasks::message(&error)));
            clap::Error::raw(ErrorKind::InvalidValue, message)
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

fn argument(option: &OptionInfo) -> Arg {
    let OptionInfo { name, group, choices, .. } = option;
    let default = option
        .default
        .as_ref()
        .map_or(String::new(), |default| format!(" [default: {}]", help(default)));
    let argument = Arg::new(name)
        .help(help(option.help) + &default)
        .help_heading(group.heading)
        .hide_short_help(group.is_rare);
    let argument = match name.parse::<char>() {
        Ok(letter) => argument.short(letter),
        Err(_) => argument.long(name.replace('_', "-")),
    };
    let choices = choices.iter().map(|choice| {
        let value = PossibleValue::new(choice.name);
        choice.summary.into_iter().fold(value, |value, summary| value.help(help(summary)))
    });
    let argument = match option.kind {
        Kind::Switch => return argument.action(ArgAction::SetTrue),
        Kind::Value => argument.value_name(option.placeholder),
        Kind::List => argument.value_name(option.placeholder).action(ArgAction::Append),
    };
    if choices.len() == 0 {
        return argument;
    }
    argument.value_parser(PossibleValuesParser::new(choices)).ignore_case(true)
}

/// A sentence as a line of help, in which the options in backticks are flags.
fn help(sentence: &str) -> String {
    let parts = sentence.trim_end_matches('.').split('`').enumerate();
    parts.map(|(place, part)| if place % 2 == 1 { flag(part) } else { part.to_owned() }).collect()
}
