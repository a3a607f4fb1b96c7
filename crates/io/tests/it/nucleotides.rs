//! FASTQ, and telling DNA and RNA from other letters.

use seqlore_io::{Layout, Strand, model};

use crate::{assert_refused, assert_rows, read};

#[test]
fn fasta_shows_whether_it_holds_nucleotides() {
    let verdict = |name, text, flags| read(name, text, flags).unwrap().layout.has_nucleotides();
    assert!(verdict("a.fa", ">a\nacgunnnnnnnn\n>b\nACGTRACG-T\n", ""));
    assert!(!verdict("a.fa", ">a\nMKVLAAGIT\n>b\nACGT\n", ""));
    assert!(!verdict("a.txt", "ACGT\nAACC\n", ""));
    assert!(verdict("a.txt", "acgt\nAACC\n", "strand=both"));
    assert_refused("a.fa", ">a\nMKVLAAGIT\n", "strand=both", &["no nucleotide", "--strand"]);
    assert!(verdict("a.txt", "ACGTRYSWKM\n", "strand=both"));
    assert_refused("a.txt", "SSWWHT\n", "strand=both", &["--strand"]);
    assert_refused("a.txt", "wake eat\nwake run\n", "strand=same", &["--strand"]);
}

#[test]
fn a_layout_saves_its_nucleotides_and_strand() {
    let data = read("a.fa", ">a\nACGT\n", "strand=same").unwrap();
    assert!(data.description.iter().any(|phrase| phrase.contains("nucleotides")));
    let saved: Layout = model::from_bytes(&model::to_bytes(&data.layout).unwrap()).unwrap();
    assert!(saved.has_nucleotides());
    assert_eq!(saved.options().strand, Some(Strand::Same));
}

#[test]
fn fastq_is_read_without_its_qualities() {
    let text = "@r1 lane 2\nACGT\n+\n@>+I\n@r2\nAC\ngt\nN\n+r2\n+I\n@II\n@r3\n\n+\n\n";
    for name in ["a.fq", "a.txt"] {
        let data = assert_rows(name, text, "", &["A|C|G|T", "A|C|G|T|N", ""]);
        assert_eq!(Vec::from_iter(data.ids.iter()), ["r1", "r2", "r3"]);
        assert!(data.layout.has_nucleotides());
    }
    assert_refused("a.fq", "@r1\nACGT\n+\nIII\n@r2\nAC\n+\nII\n", "", &["line 5", "quality"]);
    assert_refused("a.fq", "@r1\nACGT\n+\nIIII\n@r2\nAC\n", "", &["cut short"]);
}
