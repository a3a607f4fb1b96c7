//! The columns that an option names.

use seqlore::io::Data;
use seqlore::relate::Covariate;
use seqlore::{Error, Note, Result, Setting, Topic, message};

use crate::column;

/// The covariate for each of `names`, the values of an `option`. The labels are a column too, and
/// a name that no column has may be a list with commas.
pub(crate) fn covariates(
    data: &Data,
    option: &'static str,
    names: &[String],
) -> Result<Vec<Covariate>> {
    let mut found: Vec<Covariate> = Vec::new();
    for name in names {
        match covariate(data, option, name) {
            Err(_) if name.contains(',') => {
                for part in name.split(',') {
                    found.push(covariate(data, option, part.trim())?);
                }
            }
            whole => found.push(whole?),
        }
    }
    for (place, one) in found.iter().enumerate() {
        if found[..place].iter().any(|earlier| earlier.name() == one.name()) {
            return Err(Error::parameter(option, format!("{:?} is given twice", one.name())));
        }
    }
    Ok(found)
}

pub(crate) fn covariate(data: &Data, option: &'static str, name: &str) -> Result<Covariate> {
    match &data.labels {
        Some(labels) if name == data.label_column.as_deref().unwrap_or("label") => {
            Ok(Covariate::new(name, (0..data.ids.len()).map(|row| labels.name(row))))
        }
        _ => Ok(Covariate::new(name, column(data, option, name)?.values.iter())),
    }
}

/// `covariate` as categories, with a note if its numbers were cut into ranges.
pub(crate) fn categories(covariate: &Covariate, notes: &mut Vec<Note>) -> Covariate {
    let categories = covariate.categories();
    if categories.levels().len() < covariate.levels().len() {
        let name = covariate.name();
        let text = format!("the many different numbers in {name:?} were cut into ranges");
        notes.push(Note::new(Topic::Input, text));
    }
    categories
}

/// Fails if `covariate` has more than `most` levels, as a column of ids has.
pub(crate) fn check_levels(covariate: &Covariate, option: &'static str, most: usize) -> Result<()> {
    let (name, levels) = (covariate.name(), covariate.levels().len());
    if levels <= most {
        return Ok(());
    }
    let reason = format!(" takes a column of at most {most} values, and {name:?} has {levels}");
    Err(Error::data(message!(Setting::named(option), reason)))
}
