//! What several jobs ask of their request and their data.

use seqlore::io::{Data, ExtraColumn, Labelled, Labels};
use seqlore::{Context, Error, Note, Result, Setting, Topic, labels, message};

use crate::Options;

/// Up to this many numbers are taken for classes without a question.
const FEW_CLASSES: usize = 50;
/// Codes that are not consecutive pass for classes if the median one has this many rows.
const ROWS_OF_A_CODE: usize = 5;

/// The column of `data` that the value `name` of an `option` stands for.
pub fn column<'a>(data: &'a Data, option: &'static str, name: &str) -> Result<&'a ExtraColumn> {
    data.columns.iter().find(|column| column.name == name).ok_or_else(|| {
        let names: Vec<&str> = data.columns.iter().map(|column| column.name.as_str()).collect();
        let others = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        let reason =
            format!(" needs a column that has no other use, not {name:?}; those are: {others}");
        Error::data(message!(Setting::named(option), reason))
    })
}

/// Gives `data` and `other`, which was read like it, one alphabet and one list of classes, so that
/// their rows can be compared. The notes name the states that matched in a near spelling.
pub fn align(data: &mut Data, other: &mut Data) -> Vec<Note> {
    let earlier = other.notes.len();
    data.share_alphabet(other);
    if let (Some(ours), Some(theirs)) = (&mut data.labels, &mut other.labels) {
        share_classes(ours, theirs);
    }
    other.notes[earlier..].to_vec()
}

fn share_classes(one: &mut Labels, other: &mut Labels) {
    let mut classes = [&one.classes[..], &other.classes].concat();
    classes.sort_unstable();
    classes.dedup();
    for labels in [one, other] {
        let place = |name| classes.binary_search(name).expect("it is among all the classes");
        let places: Vec<usize> = labels.classes.iter().map(place).collect();
        labels.of_row.iter_mut().flatten().for_each(|class| *class = places[*class]);
        labels.classes.clone_from(&classes);
    }
}

/// Fails unless two sets of data have been [aligned](align).
pub(crate) fn check_aligned(data: &Data, other: &Data) -> Result<()> {
    let mut labels = data.labels.iter().zip(&other.labels);
    if data.alphabet == other.alphabet
        && labels.all(|(ours, theirs)| ours.classes == theirs.classes)
    {
        return Ok(());
    }
    Err(Error::data(
        "the two sets of data number their tokens or classes differently; align them first",
    ))
}

/// Fails if two options that exclude each other are both set.
pub(crate) fn refuse_both(
    options: &impl Options,
    one: &'static str,
    other: &'static str,
) -> Result<()> {
    let given = options.given();
    if given.contains_key(one) && given.contains_key(other) {
        return Err(Error::data(message!(
            Setting::named(one),
            " cannot be used with ",
            Setting::named(other)
        )));
    }
    Ok(())
}

/// `context`, which forbids sampling if a request is `exact`.
pub(crate) fn exactly(context: &Context, exact: bool) -> Context {
    context.clone().with_exact(exact || context.is_exact())
}

/// The rows that have a label, with a note on the others. Unless `numeric_classes` is set, labels
/// that are plainly a measurement are refused.
pub(crate) fn labelled<'a>(
    data: &'a Data,
    numeric_classes: bool,
    notes: &mut Vec<Note>,
) -> Result<Labelled<'a>> {
    let known = data.labelled()?;
    if !numeric_classes && is_measurement(known.classes, &known.labels) {
        let cause = format!(
            "the labels are {} different numbers, which looks like a measurement and not like classes; \
             cut it into a few ranges first, or give ",
            known.classes.len()
        );
        return Err(Error::data(message!(
            cause,
            Setting::on("numeric_classes"),
            " if each number names a class"
        )));
    }
    let others = data.sequences.len() - known.places.len();
    if others > 0 {
        notes.push(Note::new(
            Topic::Input,
            format!("{} without a label took no part", rows(others)),
        ));
    }
    Ok(known)
}

/// Numbers that name classes are whole, recur, and are either consecutive or well filled.
fn is_measurement(classes: &[String], of_row: &[usize]) -> bool {
    let number = |name: &String| name.replace(',', ".").parse::<f64>().ok();
    let numbers: Option<Vec<f64>> = classes.iter().map(number).collect();
    let Some(mut numbers) = numbers.filter(|numbers| numbers.len() > FEW_CLASSES) else {
        return false;
    };
    numbers.sort_unstable_by(f64::total_cmp);
    let mut sizes: Vec<usize> = labels::members(of_row).iter().map(Vec::len).collect();
    sizes.sort_unstable();

    let are_whole = numbers.iter().all(|number| number.fract() == 0.0);
    let recur = of_row.len() >= 2 * classes.len();
    let are_consecutive = numbers[numbers.len() - 1] - numbers[0] < numbers.len() as f64;
    !(are_whole && recur && (are_consecutive || sizes[sizes.len() / 2] >= ROWS_OF_A_CODE))
}

/// `1 row` or `2 rows`.
pub(crate) fn rows(count: usize) -> String {
    format!("{count} row{}", if count == 1 { "" } else { "s" })
}

#[test]
fn many_numbers_are_classes_only_if_they_are_used_as_codes() {
    let check = |name: fn(usize) -> String, classes: usize, rows_of: fn(usize) -> usize| {
        let of_row = (0..classes).flat_map(|class| std::iter::repeat_n(class, rows_of(class)));
        is_measurement(&Vec::from_iter((0..classes).map(name)), &Vec::from_iter(of_row))
    };
    let long_tail = |class| 1 + 200 / (class + 1);
    assert!(check(|class| format!("{class}.5"), 300, |_| 20));
    assert!(check(|class| (class * class).to_string(), 300, long_tail));
    assert!(check(|class| class.to_string(), 300, |_| 1));
    assert!(!check(|class| class.to_string(), 300, long_tail));
    assert!(!check(|class| (class * class).to_string(), 300, |_| 8));
    assert!(!check(|class| format!("f{class}"), 300, |_| 1));
    assert!(!check(|class| format!("{class}.5"), 10, |_| 1));
}
