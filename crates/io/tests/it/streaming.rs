//! Batches, and reading as a model's data was read.

use seqlore_io::model::{from_bytes, to_bytes};
use seqlore_io::{Data, Layout, Options, Reader, Result};

use crate::{options, read, rows, with_file, worded};

fn try_like(earlier: &Data, name: &str, text: impl AsRef<[u8]>, flags: &str) -> Result<Data> {
    let bytes = to_bytes(&earlier.layout).unwrap();
    let options = Options { like: Some(from_bytes(&bytes).unwrap()), ..options(flags) };
    with_file(name, text, |path| seqlore_io::read(path, &options))
}

#[track_caller]
fn read_like(earlier: &Data, name: &str, text: &str, flags: &str) -> Data {
    try_like(earlier, name, text, flags).unwrap()
}

#[track_caller]
fn refusal(earlier: &Data, name: &str, text: &str) -> String {
    try_like(earlier, name, text, "").map(|data| rows(&data)).map_err(worded).unwrap_err()
}

#[test]
fn batches_hold_the_rows_of_the_whole() {
    for (name, header, flags, row) in [
        ("a.txt", "", "", "a t# b\n"),
        ("a.fa", "", "", ">s#\nACGT\nA#\n"),
        ("a.csv", "id,s\n", "id=id sequence=s", "#,a-b-#\n"),
        ("a.csv", "t1,t2,t3\n", "", "home,w#,home\n"),
    ] {
        let text = (0..120_000).fold(header.to_owned(), |text, number| {
            text + &row.replace('#', &(number % 977).to_string())
        });
        let whole = read(name, &text, flags).unwrap();
        let batches: Vec<Data> = with_file(name, &text, |path| {
            Reader::open(&[path], &options(flags)).unwrap().map(Result::unwrap).collect()
        });
        assert!(batches.len() > 1 && whole.sequences.len() == 120_000, "{row}");
        assert!(batches.iter().flat_map(rows).eq(rows(&whole)), "{row}");
        assert!(batches.iter().flat_map(|batch| batch.ids.iter()).eq(whole.ids.iter()), "{row}");
    }
}

#[test]
fn new_data_is_split_as_the_old() {
    let words = read("a.txt", "x\tab cd\n", "").unwrap();
    assert_eq!(rows(&read_like(&words, "b.txt", "ab\ncd\n", "")), ["ab", "cd"]);
    assert_eq!(rows(&read_like(&words, "b.txt", "ab\n", "split=chars")), ["a|b"]);
    let letters = read("a.fa", ">x\nAC\n", "").unwrap();
    assert_eq!(rows(&read_like(&letters, "b.txt", "CA C\n", "")), ["C|A|C"]);
}

#[test]
fn label_and_weight_may_be_absent_and_flags_override() {
    let old =
        read("a.csv", "id,y,w,s\n1,x,2,ab-cd\n", "id=id label=y weight=w sequence=s").unwrap();
    let new = read_like(&old, "b.csv", "S;ID\nab;7\n", "");
    assert_eq!(
        (rows(&new), &new.ids[0], new.labels, new.weights),
        (vec!["ab".into()], "7", None, None)
    );
    assert_eq!(rows(&read_like(&old, "b", "s\nab-ab\n", "")), ["ab|ab"]);
    assert_eq!(rows(&read_like(&old, "b.csv", "s,u\nab,cd\n", "sequence=u")), ["cd"]);
    assert_eq!(rows(&read_like(&old, "b.txt", "ab cd\n", "")), ["ab|cd"]);
    let bare = read("a.csv", "a,b,a\nb,a,a\n", "").unwrap();
    assert_eq!(rows(&read_like(&bare, "b.csv", "a,c\n", "")), ["a|c"]);
}

#[test]
fn a_layout_is_saved_as_names_and_values() {
    let flags = "id=id sequence=s missing=-9 keep-na letter-case=lower collapse";
    let old = read("a.csv", "id,s\n1,a>b\n", flags).unwrap();
    let expected = [
        ("format", "column"),
        ("id", "id"),
        ("sequence", "s"),
        ("runs", "false"),
        ("header", "true"),
        ("letter_case", "lower"),
        ("collapse", "true"),
        ("keep_na", "true"),
        ("separator", ">"),
        ("missing", "-9"),
    ];
    assert_eq!(to_bytes(&old.layout).unwrap(), to_bytes(&expected.to_vec()).unwrap());
    assert_eq!(rows(&read_like(&old, "b.csv", "s\nA>a>NA>-9\n", "")), ["a|na"]);
    let later = from_bytes::<Layout>(&to_bytes(&vec![("colour", "red")]).unwrap());
    assert!(later.unwrap_err().to_string().contains("newer seqlore"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipes_rows_come_before_it_closes() {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    for (first, flags) in [("a b\n", ""), ("id,s\n1,a b\n", "sequence=s")] {
        let like = Some(read("a", first, flags).unwrap().layout);
        let (exit, mut entry) = std::io::pipe().unwrap();
        let path = format!("/dev/fd/{}", exit.as_raw_fd());
        let mut reader = Reader::open(&[path], &Options { like, ..Options::default() }).unwrap();
        let (sender, batches) = std::sync::mpsc::channel();
        std::thread::spawn(move || reader.try_for_each(|batch| sender.send(rows(&batch.unwrap()))));
        for text in [first, first.split_inclusive('\n').next_back().unwrap()] {
            entry.write_all(text.as_bytes()).unwrap();
            assert_eq!(batches.recv_timeout(std::time::Duration::from_secs(60)).unwrap(), ["a|b"]);
        }
    }
}

#[test]
fn a_model_knows_its_columns_by_name() {
    let text = "id,y,m1,m2,m3\n1,x,a,b,c\n2,z,b,c,a\n";
    for flags in ["id=id label=y states=m1..m3", "id=1 label=2 states=3..5", "id=1 label=2"] {
        let old = read("a.csv", text, flags).unwrap();
        for (new, flags) in [
            ("m1,m2,m3\na,b,c\n", ""),
            ("m2,town,m3,m1\nb,Oslo,c,a\n", ""),
            ("m3,m2,m1\nc,b,a\n", "states=m3..m1"),
        ] {
            assert_eq!(rows(&read_like(&old, "b.csv", new, flags)), ["a|b|c"], "{new}");
        }
        assert!(refusal(&old, "b.csv", "id,m1,m3\n1,a,c\n").contains("\"m2\""));
    }
    let open = read("a.csv", text, "id=id states=3..").unwrap();
    assert_eq!(rows(&read_like(&open, "b.csv", "m1,m2,m3,m4\na,b,c,a\n", "")), ["a|b|c|a"]);
    assert_eq!(rows(&read_like(&open, "b.csv", "id,y,m2,m3,m4\n1,x,a,b,c\n", "")), ["a|b|c"]);
}

#[test]
fn a_numbered_label_never_takes_a_state() {
    let old = read("a.csv", "x,a,b,a\ny,b,a,a\n", "header=false label=1").unwrap();
    assert_eq!(rows(&read_like(&old, "b.csv", "x,b,a,a\n", "")), ["b|a|a"]);
    assert!(refusal(&old, "b.csv", "a,b,a\nb,a,a\n").contains("--states 1.."));
    assert_eq!(rows(&read_like(&old, "b.csv", "a,b,a\n", "states=1..")), ["a|b|a"]);
}

#[test]
fn a_model_keeps_its_split_and_encoding() {
    let old = read("a.csv", b"s\nlog in>caf\xe9\n", "sequence=s encoding=latin1 split=>").unwrap();
    assert_eq!(rows(&read_like(&old, "b.txt", "pay now>log in\n", "")), ["pay now|log in"]);
    assert_eq!(rows(&try_like(&old, "b.csv", b"s\ncaf\xe9\n", "").unwrap()), ["café"]);
    assert!(refusal(&old, "b.csv", "s\ncafé\n").contains("--encoding utf-8"));
    assert_eq!(rows(&read_like(&old, "b.csv", "s\ncafé\n", "encoding=utf-8")), ["café"]);
}

#[test]
fn states_match_in_a_near_spelling_and_words_do_not() {
    let respelled = |name: &str, old: &str, new: &str| {
        let old = read(name, old, "").unwrap();
        let new = read_like(&old, name, new, "");
        old.layout.respell(&new.alphabet, &old.alphabet).join(&new.sequences[0], "|")
    };
    let (old, new) = ("t1,t2,t3,t4\nfull time,lycée,01,a\n", "t1,t2,t3,t4\nFull-time,lycee,1,A\n");
    assert_eq!(respelled("a.csv", old, new), "full time|lycée|01|A");
    assert_eq!(respelled("a.txt", "e-mail 01\n", "email 1\n"), "email|1");
    let mut known = read("a.csv", "t1,t2\nwarn,resign\n", "").unwrap();
    let mut later = read_like(&known, "b.csv", "t1,t2\nwarn,re-sign\n", "");
    known.share_alphabet(&mut later);
    assert!(
        matches!(&later.notes[..], [note] if note.to_string().contains("\"re-sign\" was read as \"resign\""))
    );
    let (words, signs) = ("t1,t2\nhome,work\n", "t1,t2\n+,-\n");
    assert!(
        refusal(&read("a.csv", words, "").unwrap(), "b.csv", "t1,t2\nhome,-\n")
            .contains("--missing")
    );
    assert_eq!(respelled("a.csv", signs, "t1,t2\n-,-\n"), "-|-");
}
