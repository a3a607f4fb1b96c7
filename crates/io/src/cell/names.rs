//! What the names in a header say about their columns.

use std::collections::HashSet;

use unicode_normalization::UnicodeNormalization;

use super::split::has_separator;

pub(crate) const IDS: &str = "id name key entry person subject index row";
pub(crate) const LABELS: &str = "label class group category target outcome";
pub(crate) const SEQUENCES: &str = "sequence sequences seq tokens text trace path";
pub(crate) const CASES: &str =
    "case caseid caseconceptname session sessionid user userid fall fallid";
pub(crate) const EVENTS: &str =
    "activity activityid event conceptname action state status aktivität";
pub(crate) const TIMES: &str = "time timestamp date datetime zeit datum";
pub(crate) const COUNTERS: &str = "step order position sequence seq wave period month year";
pub(crate) const BEGINS: &str = "begin start from";
pub(crate) const ENDS: &str = "end stop to until";

/// Each month in English, and its German spellings that begin no English name.
const MONTHS: &str = "january february march,mrz,märz april may,mai june,juni july,juli august \
    september october,oktober november december,dezember";

/// French, Spanish, Italian, Portuguese, Dutch and Russian. In a header, `set` or `gen` is no month.
const OTHER_MONTHS: &str = "janvier,enero,gennaio,janeiro,januari,января,январь \
    février,febrero,febbraio,fevereiro,februari,февраля,февраль mars,marzo,março,maart,mrt,марта \
    avril,abril,aprile,апреля,апрель mayo,maggio,maio,mei,мая,май juin,junio,giugno,junho,июня,июнь \
    juillet,julio,luglio,julho,июля,июль août,agosto,augustus,августа \
    septembre,septiembre,settembre,setembro,сентября,сентябрь \
    octobre,octubre,ottobre,outubro,октября,октябрь novembre,noviembre,novembro,ноября,ноябрь \
    décembre,diciembre,dicembre,dezembro,декабря,декабрь";

/// The letters and digits, in lower case.
pub(crate) fn folded(name: &str) -> impl Iterator<Item = char> {
    name.nfc().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Whether two names differ at most in letter case, spaces and punctuation.
pub(crate) fn same_name(one: &str, other: &str) -> bool {
    one == other || folded(one).next().is_some() && folded(one).eq(folded(other))
}

/// The one of `names` that `name` is most likely a slip for.
pub(crate) fn nearest<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let short = |name: &str| folded(name).take(60).collect::<String>();
    let wanted = short(name);
    let slips = wanted.chars().count().div_ceil(4);
    let near = names.filter_map(|name| {
        let other = short(name);
        let distance = strsim::osa_distance(&wanted, &other);
        let is_part = wanted.len().min(other.len()) > 2
            && (other.contains(&wanted) || wanted.contains(&other));
        (distance <= slips && distance < wanted.len() || is_part).then_some((distance, name))
    });
    near.min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// Whether two cells are the usual names of a label or id, and of a sequence.
pub(crate) fn name_two_columns(one: &str, other: &str) -> bool {
    let describes = |name| is_usual_name(name) || is_one_of(name, IDS) || is_one_of(name, LABELS);
    describes(one) && is_one_of(other, SEQUENCES) || describes(other) && is_one_of(one, SEQUENCES)
}

/// Whether `name` is one of the words of `usual`.
pub(crate) fn is_one_of(name: &str, usual: &str) -> bool {
    let name: String = folded(name).take(40).collect();
    usual.split(' ').any(|usual| usual == name)
}

/// Whether `name` is one that tables often give to a column, and seldom to a state.
pub(crate) fn is_usual_name(name: &str) -> bool {
    let usual = "sequence sequences seq tokens label class weight case caseid activity timestamp";
    name.len() < 40 && (is_id(name) || is_one_of(name, usual))
}

pub(crate) fn is_id(name: &str) -> bool {
    let lower = name.to_lowercase();
    lower == "id" || [" id", "_id", ".id"].iter().any(|end| lower.ends_with(end))
}

/// The month, from 1, that a word of three letters or more begins.
pub(crate) fn month(word: &str) -> Option<i8> {
    month_among(MONTHS, word)
}

/// The same for a word in lower case that stands in a date, and so may be in more languages.
pub(crate) fn month_in_date(word: &str) -> Option<i8> {
    month(word).or_else(|| month_among(OTHER_MONTHS, word))
}

fn month_among(months: &str, word: &str) -> Option<i8> {
    let begins =
        |month: &str| month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    let months = months.split(' ').zip(1..).take_while(|_| word.chars().nth(2).is_some());
    let mut found = months.filter(|(names, _)| names.split(',').any(begins));
    Some(found.next()?.1).filter(|_| found.next().is_none())
}

/// Whether `first` names a column of the whole sequences in `body`, or `None` if that is unclear.
pub(crate) fn is_lone_header(first: &str, body: &[&str]) -> Option<bool> {
    let letters: HashSet<char> = body.iter().flat_map(|cell| cell.chars()).collect();
    let is_odd = if body.iter().any(|cell| has_separator(cell)) {
        let mut words =
            first.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        words.all(|word| !body.iter().any(|cell| cell.contains(word)))
    } else {
        2 * first.chars().filter(|letter| !letters.contains(letter)).count() > first.len()
    };
    match is_odd && !body.is_empty() {
        true if is_one_of(first, SEQUENCES) => Some(true),
        true => None,
        false => Some(false),
    }
}
