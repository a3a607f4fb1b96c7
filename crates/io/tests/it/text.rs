//! Token lines, FASTA and SPMF.

use rand::RngExt;
use seqlore_core::{Context, Sequences};

use crate::{assert_refused, assert_rows, options, read};

#[test]
fn words_match_the_standard_library_on_any_thread_count() {
    let words =
        ["a", "bb", "é", "seven77", "eight888", "a-rather-long-token", "日本語", "0", "x,y"];
    let spaces = [" ", "  ", "\u{a0}", " \u{3000}"];
    let mut rng = Context::seeded(1).rng();
    let mut word = |place: usize| match rng.random_range(0..=words.len()) {
        choice if choice < words.len() => format!("{}{}", words[choice], spaces[place % 4]),
        _ => format!("w{} ", rng.random_range(0..20_000)),
    };
    let lines: Vec<String> =
        (0..12_000).map(|row| (0..=row % 29).map(&mut word).collect()).collect();
    let expected = Sequences::from_words(lines.iter().map(String::as_str));
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let data = pool.install(|| read("a.txt", lines.join("\r\n"), "")).unwrap();
        assert!((data.alphabet, data.sequences) == expected);
    }
}

#[test]
fn a_label_alone_is_an_empty_sequence_and_no_label_loses_no_row() {
    let data = assert_rows("a.txt", "y\ta b\n\nx\t\nb c\n", "", &["a|b", "", "b|c"]);
    assert_eq!(data.labels.unwrap().of_row, [Some(1), Some(0), None]);
    assert!(data.notes.iter().any(|note| note.to_string() == "rows without a label: 1"));
}

#[test]
fn a_separator_that_shows_late_or_seldom_is_asked_about() {
    assert_rows("a.txt", "abc\nba\n", "", &["a|b|c", "b|a"]);
    let late = "home\n".repeat(300_000) + "home work\n";
    assert_refused("a.txt", late, "", &["line 300001", "--split spaces"]);
    let stray = "ACGTACGT\nACGTTCGT\nACGAACGT\nACGT ACGA\n";
    assert_refused("a.txt", stray, "", &["--split chars"]);
    assert_eq!(read("a.txt", stray, "split=chars").unwrap().alphabet.len(), 4);
}

#[test]
fn spaces_win_in_lines_unless_they_only_pad() {
    assert_rows("a.txt", "ls | wc -l\ncd ; ls\n", "", &["ls|||wc|-l", "cd|;|ls"]);
    assert_rows("a.txt", "a > b\nb > c > a\n", "", &["a|b", "b|c|a"]);
    assert_rows("a.txt", "x\ta,b\ny\tb,a,a\n", "", &["a|b", "b|a|a"]);
    assert_rows("a.txt", "<b> x\n<i> y\n", "", &["<b>|x", "<i>|y"]);
    assert_rows("a.txt", "ACG\nA-G\n", "", &["A|C|G", "A|-|G"]);
    assert_rows("a.txt", "1 -1 0\n0 -1\n", "", &["1|-1|0", "0|-1"]);
}

#[test]
fn undecodable_bytes_are_refused_and_never_merged() {
    let latin = b"a b\ncaf\xe9 caf\xe8\n";
    assert_refused("a.txt", latin, "", &["line 2", "--encoding"]);
    assert_rows("a.txt", latin, "encoding=windows-1252", &["a|b", "café|cafè"]);
    assert_refused("a.txt", b"a\0 \0b\0", "", &["UTF-16"]);
    assert_refused("a.txt", b"\xff\xfea\0\x00\xd8b\0", "", &["not valid"]);
}

#[test]
fn other_files_are_named_for_what_they_are() {
    assert_refused("a.txt", " \n\n", "", &["empty"]);
    assert_refused("a.txt", "[[\"a\", \"b\"]]", "", &["JSON"]);
    assert_refused("a.txt", "# made today\na b\n", "", &["--skip 1"]);
    assert_rows("a.txt", "# made today\na b\n", "skip=1", &["a|b"]);
    assert_refused(
        "a.txt",
        "label\tsequence\nx\ta b\n",
        "",
        &["--sequence sequence --label label"],
    );
    assert_refused("a.slm", seqlore_io::model::to_bytes(&1).unwrap(), "", &["model"]);
}

#[test]
fn fasta_takes_labels_from_file_names() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("b_2.fa"), "\n>s2\nac\ngT\n>s3 no letters\n").unwrap();
    std::fs::write(folder.path().join("a_1.fa"), ">s1 first one\nAAC").unwrap();
    let data = seqlore_io::read(&[folder.path()], &options("label=file-prefix")).unwrap();
    assert_eq!(crate::rows(&data), ["A|A|C", "A|C|G|T", ""]);
    assert_eq!(data.labels.unwrap().of_row, [Some(0), Some(1), Some(1)]);
    assert!(data.columns[0].values.iter().eq(["first one", "", "no letters"]));
    assert_refused("a.fa", ">a\nAC>b\nGT\n", "", &["line 2", "header"]);
    assert_refused("a.fa", ">a\n 1 acgt acgt\n", "", &["line 2", "numbered"]);
    assert_refused("a.fa", ">a\nAC\n", "label=family", &["word2"]);
}

#[test]
fn simultaneous_items_need_a_choice() {
    let text = "1 -1 -2\n3 2 -1 1 -1 -2\n";
    assert_refused("a.txt", text, "", &["line 2", "--itemsets"]);
    assert_rows("a.txt", text, "itemsets=join", &["1", "2+3|1"]);
    assert_rows("a.txt", text, "itemsets=flatten", &["1", "3|2|1"]);
    assert_refused("a.txt", "1 -1 -2\n2 -1 3", "", &["line 2", "-2"]);
}

#[test]
fn an_accent_is_one_token_or_class_however_it_is_stored() {
    let data =
        assert_rows("a.txt", "é\tcafé a\ne\u{301}\tcafe\u{301} a\n", "", &["café|a", "café|a"]);
    assert_eq!(data.labels.unwrap().classes, ["é"]);
    assert_rows("a.txt", "ae\u{301}\n", "", &["a|é"]);
}

#[test]
fn quotes_titles_and_fences_do_not_become_tokens() {
    assert_rows("a.txt", "\"x\"\t\"a b\"\n\"y\"\t\"b\"\n", "", &["a|b", "b"]);
    for title in ["First wave\n", "First wave\t\n"] {
        assert_refused(
            "a.txt",
            title.to_owned() + &"x\ta b\n".repeat(3),
            "",
            &["line 1", "--skip 1"],
        );
    }
    assert_refused("a.txt", "```\na b\n```\n", "", &["Markdown"]);
}
