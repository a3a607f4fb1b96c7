//! Tells a file's format from its name and its first lines.

use std::path::Path;

use super::cut;
use crate::cell::names::{is_usual_name, name_two_columns};
use crate::cell::split::inside_list;
use crate::paths::{extension, unpacked_name};
use crate::plan::Dialect;
use crate::{Format, Options, Result, Splitter};

pub(super) const SAMPLE_LINES: usize = 200;

/// How the files of other tools begin.
const FOREIGN: [(&str, &[&str]); 10] = [
    ("JSON", &["{\"", "[[", "[{", "[\""]),
    ("Markdown", &["```", "| "]),
    ("HTML", &["<html", "<table"]),
    ("fastText", &["__label__"]),
    ("PDB", &["HEADER    ", "ATOM  "]),
    ("ARFF", &["@relation", "@RELATION", "@problemName"]),
    ("GenBank", &["LOCUS  "]),
    ("EMBL or UniProt text", &["ID   "]),
    (
        "an alignment",
        &["CLUSTAL", "MUSCLE (", "# STOCKHOLM", "#NEXUS", "#MEGA", "#mega", "!!", "PileUp"],
    ),
    ("SAM, VCF, GFF or MAF", &["@HD\t", "@SQ\t", "##fileformat=", "##gff", "##maf"]),
];

const PIR_KINDS: [&str; 9] = ["P1;", "F1;", "DL;", "DC;", "RL;", "RC;", "N1;", "N3;", "XX;"];

pub(super) fn of(path: &Path, lines: &[&str], options: &Options) -> Result<Format> {
    let extension = extension(&unpacked_name(path));
    let earlier = options.earlier().and_then(|earlier| earlier.format);
    if let Some(format) = options.format {
        return Ok(format);
    } else if let Some(format) = by_signature(&extension, lines, options)? {
        return Ok(format);
    }
    let Options { id, weight, delimiter, header, .. } = options;
    let names_columns = options.names_a_layout()
        || options.label_column().or(id.as_deref()).or(weight.as_deref()).is_some()
        || delimiter.is_some()
        || header.is_some();
    let is_table = match earlier {
        _ if names_columns || extension == "csv" || has_two_names(lines) => true,
        Some(Format::Lines) => extension == "tsv" && has_tab_columns(lines),
        Some(_) => has_earlier_columns(lines, options) || looks_like_table(lines)?,
        None => options.split.is_none() && looks_like_table(lines)?,
    };
    Ok(if is_table { Format::Table } else { Format::Lines })
}

fn by_signature(extension: &str, lines: &[&str], options: &Options) -> Result<Option<Format>> {
    let without = |comments: &[char]| -> Vec<&str> {
        lines.iter().map(|line| line.trim()).filter(|line| !line.starts_with(comments)).collect()
    };
    let first = lines.first().map_or("", |line| line.trim_start());
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| first.starts_with(prefix));
    let is_fasta =
        matches!(extension, "fa" | "fasta" | "fna" | "faa" | "fas" | "ffn" | "fq" | "fastq")
            || !matches!(extension, "csv" | "tsv")
                && without(&[';', '#']).first().is_some_and(|line| line.starts_with('>'));
    if is_fasta {
        return Ok(Some(Format::Fasta));
    } else if extension == "xes" || starts(&["<?xml", "<log>", "<log ", "<!--", "<!DOCTYPE"]) {
        return Ok(Some(Format::Xes));
    } else if extension == "spmf" || is_spmf(&without(&['@', '#', '%']), options)? {
        return Ok(Some(Format::Spmf));
    }
    let is_fastq = starts(&["@"]) && lines.iter().any(|line| line.starts_with('+'));
    let name = match FOREIGN.iter().find(|(_, prefixes)| starts(prefixes)) {
        Some(_) if starts(&["ID "]) && options.names_a_layout() => return Ok(None),
        Some(_) if starts(&["| "]) && !lines.iter().any(|line| line.contains("--")) => {
            return Ok(None);
        }
        Some((name, _)) => name,
        _ if extension.starts_with("json") => "JSON",
        _ if is_fastq => return Ok(Some(Format::Fasta)),
        _ => return Ok(None),
    };
    bail!("this looks like {name}, which must first be converted to FASTA or CSV";
        to("format", "lines") => "if it holds a sequence on each line")
}

/// Whether negative numbers only end itemsets and sequences, as they do in SPMF.
fn is_spmf(lines: &[&str], options: &Options) -> Result<bool> {
    let first = lines.first().copied().unwrap_or("");
    let were_lines = options.earlier().is_some_and(|it| it.format == Some(Format::Lines));
    if first.split_whitespace().rev().take(2).eq(["-2", "-1"]) && !first.contains('\t') {
        return Ok(true);
    }
    // Only what stands after a label and before figures such as `SUtility:6`.
    let words = |line: &&str| -> Vec<String> {
        let words = line.rsplit('\t').take(1).flat_map(str::split_whitespace);
        words.take_while(|word| !word.contains(':')).map(str::to_owned).collect()
    };
    let fits = |words: Vec<String>| {
        let is_end = |word: &String| word == "-1" || word == "-2";
        words.last().is_some_and(is_end)
            && words.windows(2).all(|pair| pair[0] != "-2" && pair != ["-1", "-1"])
            && words.iter().all(|it| is_end(it) || !it.starts_with('-'))
    };
    let has_itemsets = lines.iter().any(|line| line.contains(" -1 "));
    if options.split.is_some() || were_lines || !has_itemsets || !lines.iter().map(words).all(fits)
    {
        return Ok(false);
    } else if !lines.iter().all(|line| line.contains("-2")) {
        bail!("-1 could end an itemset or be a token"; to("format", "spmf"), to("format", "lines"));
    }
    Ok(true)
}

/// PIR has `>P1;name`, a description, and letters that end in `*`. FASTQ begins with `@`.
pub(super) fn dialect(lines: &[&str]) -> Dialect {
    match lines.iter().find_map(|line| line.strip_prefix('>')).and_then(|it| it.get(..3)) {
        _ if lines.first().is_some_and(|line| line.starts_with('@')) => Dialect::Fastq,
        Some(kind) if PIR_KINDS.contains(&kind) => Dialect::Pir,
        _ => Dialect::Fasta,
    }
}

fn has_earlier_columns(lines: &[&str], options: &Options) -> bool {
    let names = options.earlier().map(Options::column_names).unwrap_or_default();
    let mut cells = lines.iter().take(1).flat_map(|line| line.split([',', ';', '\t', '|']));
    cells.any(|cell| names.contains(&cell.trim_matches([' ', '"'])))
}

/// Whether the first line names two columns, with words that no later line has in their place.
fn has_two_names(lines: &[&str]) -> bool {
    let mut rows = lines.iter().map(|line| line.split_once('\t'));
    let Some(Some((one, other))) = rows.next() else { return false };
    name_two_columns(one, other) && rows.flatten().all(|row| row.0 != one && row.1 != other)
}

/// More than the one tab that follows a label, or a header.
fn has_tab_columns(lines: &[&str]) -> bool {
    let is_header = |line: &&str| {
        line.trim().split('\t').all(is_usual_name)
            && (line.contains('\t') || line.to_lowercase().contains("seq"))
    };
    lines.iter().any(|line| line.matches('\t').nth(1).is_some())
        || lines.first().is_some_and(is_header)
}

/// Whether the first line is words in quotes, as R's `write.table` begins.
pub(super) fn has_quoted_words(text: &str) -> bool {
    let line = text.lines().next().unwrap_or("");
    let inside = line.strip_prefix('"').and_then(|line| line.strip_suffix('"'));
    inside.is_some_and(|names| names.contains("\" \"") && !names.replace("\" \"", "").contains('"'))
}

fn looks_like_table(lines: &[&str]) -> Result<bool> {
    let first = lines.first().copied().unwrap_or("");
    if has_tab_columns(lines) || first.starts_with("sep=") || has_quoted_words(first) {
        return Ok(true);
    }
    let fields = |line: &&str| line.matches([',', ';']).count();
    if lines.iter().any(|line| line.contains('\t'))
        || 2 * lines.iter().filter(|line| fields(line) > 0).count() < lines.len()
        || lines.iter().all(|line| line.starts_with('(') || inside_list(line).is_some())
    {
        return Ok(false);
    }
    let mut names = first.split([',', ';']).map(|cell| cell.trim_matches([' ', '"']));
    let is_header = fields(&first) > 0 && (names.any(is_usual_name) || first.contains("\",\""));
    let is_tight = lines.iter().all(|line| !line.contains(", ") && !line.contains("; "));
    let is_even = lines.len() > 2 && lines.iter().all(|line| fields(line) == fields(&first));
    let is_comma = |split: Splitter| matches!(&*split.name(), "," | ";");
    Ok(is_header || is_tight && is_even || is_comma(cut::splitter(lines, !is_tight)?))
}
