//! Tells a file's format from its name and its first lines.

use std::path::Path;

use crate::collector::Collector;
use crate::source::{extension, unpacked_name};
use crate::table::{is_usual_name, name_two_columns};
use crate::{Error, Format, Options, Result, Splitter, separator};

const SAMPLE_LINES: usize = 200;

pub(crate) fn format(path: &Path, head: &str, options: &Options) -> Result<Format> {
    if let Some(format) = options.format {
        return Ok(format);
    }
    let extension = extension(&unpacked_name(path));
    let lines: Vec<&str> =
        head.lines().filter(|line| !line.trim().is_empty()).take(SAMPLE_LINES).collect();
    let names_columns = options.names_a_layout()
        || options.id.is_some()
        || options.weight.is_some()
        || options.label.as_deref().is_some_and(|label| !Collector::is_file_label(label))
        || options.delimiter.is_some()
        || options.header.is_some();
    if let Some(format) = by_signature(&extension, &lines)? {
        return Ok(format);
    }
    let is_table = if names_columns || extension == "csv" || has_two_names(&lines) {
        true
    } else if let Some(format) = options.earlier().and_then(|earlier| earlier.format) {
        match format {
            Format::Lines => extension == "tsv" && has_tab_columns(&lines),
            _ => has_earlier_columns(&lines, options) || looks_like_table(&lines)?,
        }
    } else {
        options.split.is_none() && looks_like_table(&lines)?
    };
    Ok(if is_table { Format::Table } else { Format::Lines })
}

fn by_signature(extension: &str, lines: &[&str]) -> Result<Option<Format>> {
    let first_but = |comments: &[char]| {
        lines.iter().map(|line| line.trim()).find(|line| !line.starts_with(comments)).unwrap_or("")
    };
    let starts =
        |prefixes: &[&str]| prefixes.iter().any(|prefix| first_but(&[]).starts_with(prefix));
    let spmf = first_but(&['@', '#', '%']);
    let named_table = matches!(extension, "csv" | "tsv");
    let fasta_name = matches!(extension, "fa" | "fasta" | "fna" | "faa" | "fas" | "ffn");
    Ok(if fasta_name || !named_table && first_but(&[';', '#']).starts_with('>') {
        Some(Format::Fasta)
    } else if extension == "xes" || starts(&["<?xml", "<log>", "<log ", "<!--", "<!DOCTYPE"]) {
        Some(Format::Xes)
    } else if extension == "spmf"
        || spmf.split_whitespace().rev().take(2).eq(["-2", "-1"]) && !spmf.contains('\t')
    {
        Some(Format::Spmf)
    } else if starts(&["@"]) && lines.get(2).is_some_and(|line| line.starts_with('+')) {
        return Err(Error::new(
            "this looks like FASTQ; convert it to FASTA, or add --format lines",
        ));
    } else if extension.starts_with("json") || starts(&["{\"", "[[", "[{", "[\""]) {
        return Err(Error::new("this looks like JSON; export it as CSV, or add --format lines"));
    } else if starts(&["LOCUS  "]) {
        return Err(Error::new("this looks like GenBank; download it as FASTA"));
    } else if starts(&["```"]) {
        return Err(Error::new(
            "the data is inside a Markdown fence; remove the lines of backticks",
        ));
    } else {
        None
    })
}

fn has_earlier_columns(lines: &[&str], options: &Options) -> bool {
    let names = options.earlier().map(Options::column_names).unwrap_or_default();
    let mut cells = lines.iter().take(1).flat_map(|line| line.split([',', ';', '\t', '|']));
    cells.any(|cell| names.contains(&cell.trim_matches([' ', '"'])))
}

/// Whether the first line names two columns, with words that no later line has in their place.
fn has_two_names(lines: &[&str]) -> bool {
    let mut rows = lines.iter().filter_map(|line| line.split_once('\t'));
    rows.next().is_some_and(|(one, other)| {
        lines[0].contains('\t')
            && name_two_columns(one, other)
            && rows.all(|row| row.0 != one && row.1 != other)
    })
}

/// More than the one tab that follows a label, or a header.
fn has_tab_columns(lines: &[&str]) -> bool {
    lines.iter().any(|line| line.trim_end().matches('\t').nth(1).is_some())
        || lines.first().is_some_and(|line| {
            line.trim().split('\t').all(is_usual_name) && line.to_lowercase().contains("seq")
                || line.contains('\t') && line.split('\t').all(is_usual_name)
        })
}

/// Whether the first line is words in quotes, as R's `write.table` begins.
pub(crate) fn has_quoted_words(text: &str) -> bool {
    let line = text.lines().next().unwrap_or("");
    let inside = line.strip_prefix('"').and_then(|line| line.strip_suffix('"'));
    inside.is_some_and(|names| names.contains("\" \"") && !names.replace("\" \"", "").contains('"'))
}

fn looks_like_table(lines: &[&str]) -> Result<bool> {
    let is_header = |line: &&str| line.starts_with("sep=") || has_quoted_words(line);
    if has_tab_columns(lines) || lines.first().is_some_and(is_header) {
        return Ok(true);
    } else if lines.iter().any(|line| line.contains('\t')) {
        return Ok(false);
    }
    let delimited = lines.iter().filter(|line| line.contains([',', ';'])).count();
    if 2 * delimited < lines.len() || lines.iter().all(|line| line.starts_with('(')) {
        return Ok(false);
    }
    let first = lines.first().copied().unwrap_or("");
    let names = || first.split([',', ';']).map(|cell| cell.trim_matches([' ', '"']));
    if names().count() > 1 && (names().any(is_usual_name) || first.contains("\",\"")) {
        return Ok(true);
    }
    let fields = |line: &&str| line.matches([',', ';']).count();
    let tight = lines.iter().all(|line| !line.contains(", ") && !line.contains("; "));
    let same_fields =
        tight && lines.len() > 2 && lines.iter().all(|line| fields(line) == fields(&first));
    let separator = separator::find(lines, !tight);
    Ok(same_fields
        || matches!(separator?, Splitter::At(separator) if separator == "," || separator == ";"))
}
