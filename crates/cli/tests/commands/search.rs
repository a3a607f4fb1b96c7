use serde_json::{Value, json};

use crate::Folder;

const GENES: &str = ">one\nAACCGGTTACAGATTACAGG\n>two\nCTCTCTGAGAGTGTGCACAT\n";

/// The first gene on the other strand as RNA, with unknown bases, and with two edits; and a stranger.
const READS: &str = ">rna\nCCUGUAAUCUGUAACCGGUU\n>masked\nAACCNNNNNNAGATTACAGG\n\
                     >edited\nAACCGGTTACAGTTACAGC\n>stranger\nGGGGGGGGGGGGGGGGGGGG\n";

fn with_dna() -> Folder {
    let folder = Folder::new();
    folder.write("genes.fa", GENES);
    folder.write("reads.fa", READS);
    folder
}

fn matches(fields: &Value) -> Vec<String> {
    let text =
        |found: &Value| format!("{} {} {}", found["query"], found["target"], found["distance"]);
    fields["matches"].as_array().unwrap().iter().map(|it| text(it).replace('"', "")).collect()
}

#[test]
fn matches_are_listed_nearest_first_and_pairs_once() {
    let folder = Folder::new();
    folder.write("known.txt", "a b c\nx y\na b\na b c\n");
    folder.write("new.txt", "a b d\nq\n");
    let search =
        |args: &str| matches(&folder.json(&format!("search {args} --measure levenshtein")));
    assert_eq!(search("new.txt --against known.txt"), ["1 1 1.0", "2 2 2.0"]);
    assert_eq!(search("new.txt --against known.txt --top 2 --within 1"), ["1 1 1.0", "1 3 1.0"]);
    assert_eq!(search("known.txt --within 1"), ["1 4 0.0", "1 3 1.0", "3 4 1.0"]);
    assert_eq!(search("known.txt --top 1"), ["1 4 0.0", "2 3 2.0", "3 1 1.0", "4 1 0.0"]);

    let table = folder.run("search known.txt --within 0 -o -");
    assert_eq!(table, "query,target,distance\n1,4,0\n");
    assert!(
        folder.run("search known.txt --within 0").starts_with("1 close pair among 4 sequences")
    );
    assert_eq!(folder.run("search new.txt --within 0 -o -"), "query,target,distance\n");
}

#[test]
fn identity_knows_nucleotides() {
    let folder = with_dna();
    let found = folder.json("search reads.fa --against genes.fa --identity 0.9");
    assert_eq!(matches(&found), ["rna one 0.0", "masked one 0.0", "edited one 0.1"]);
    assert_eq!(found["matches"][2]["identity"], 0.9);
    let same = folder.json("search reads.fa --against genes.fa --identity 0.91 --strand same");
    assert_eq!(matches(&same), ["masked one 0.0"]);
}

#[test]
fn named_measures_turn_a_row_over_only_on_request() {
    let folder = Folder::new();
    folder.write("dna.fa", ">a\nAACCGA\n>b\nTCGGTT\n>c\nAAAAAA\n>d\nTTTTTA\n");
    assert_eq!(folder.json("search dna.fa --within 0")["count"], 0);
    assert_eq!(matches(&folder.json("search dna.fa --within 0 --strand both")), ["a b 0.0"]);
    assert!(folder.run("distance dna.fa --strand both -o -").contains("a,0,0,6,6"));
    let found = folder.json("cluster dna.fa -k 2 --measure lcs --strand both --save m.slm");
    assert_eq!(found["clusters"], json!([2, 2, 1, 1]));
    assert_eq!(folder.json("predict m.slm dna.fa")["predictions"], found["clusters"]);
}

#[test]
fn the_papers_methods_take_either_strand_on_request() {
    let turned = |row: &str| -> String {
        row.chars().rev().map(|base| b"TGCA"["ACGT".find(base).unwrap()] as char).collect()
    };
    let (mut written, mut other) = (String::new(), String::new());
    for place in 0..40 {
        let flank = |shift: usize| ["AG", "CT", "GA", "TG"][(place >> shift) % 4];
        let motif = ["AAACAAACAAACAAAC", "CCGCCTCCGCCTCCGC"][place % 2];
        let row = format!("{}{}{motif}{}", flank(1), flank(3), flank(2));
        written += &format!(">r{place} {}\n{row}\n", place % 2);
        other += &format!(">r{place} {}\n{}\n", place % 2, turned(&row));
    }
    let folder = Folder::new();
    folder.write("written.fa", &written);
    folder.write("other.fa", &other);
    let flags = "--label word2 --strand both --save m.slm";
    for method in ["ntreeclus", "tree"] {
        let found = folder.json(&format!("cluster written.fa -k 2 --method {method} {flags}"));
        assert_eq!(found["scores"]["ari"], 1.0, "{method}");
        assert_eq!(folder.json("predict m.slm other.fa")["predictions"], found["clusters"]);
    }
    for method in ["reference", "tree"] {
        folder.run(&format!("train written.fa --method {method} {flags}"));
        let found = folder.json("predict m.slm other.fa --label word2");
        assert_eq!(found["accuracy"], 1.0, "{method}");
        assert_eq!(found["scores"], folder.json("predict m.slm written.fa")["scores"]);
    }
}

#[test]
fn clusters_by_identity_have_representatives_and_flag_strangers() {
    let folder = with_dna();
    let args = "cluster genes.fa reads.fa --identity 0.85 --representatives reps.fa -o out.csv";
    let found = folder.json(args);
    assert_eq!(found["clusters"], json!([1, 2, 1, 1, 1, 3]));
    assert_eq!(found["descriptions"][0]["medoid"], "AACCGGTTACAGATTACAGG");
    assert!(
        folder.read("reps.fa").starts_with(">one cluster=1 size=4\nAACCGGTTACAGATTACAGG\n>two ")
    );
    assert!(folder.read("out.csv").contains("\nedited,1,0.9000,one"));
    assert_eq!(folder.json("cluster reps.fa --identity 0.85")["k"], 3);
    assert_eq!(folder.json("cluster genes.fa reads.fa --identity 0.85 --strand same")["k"], 4);

    folder.run("cluster genes.fa --identity 0.85 --save m.slm --report page.html");
    let new = folder.json("predict m.slm reads.fa -o new.csv");
    assert_eq!(new["predictions"], json!([1, 1, 1, 3]));
    assert_eq!((&new["noise"], &new["unfamiliar"]), (&json!([3]), &json!([3])));
    assert!(folder.read("new.csv").ends_with("\nstranger,3,0,1\n"));
}

#[test]
fn a_long_representative_is_named_by_its_id() {
    let folder = Folder::new();
    folder.write("long.fa", &format!(">genome\n{}\n>short\nGATTACA\n", "ACGGT".repeat(60)));
    let summary = folder.run("cluster long.fa --identity 0.9");
    assert!(summary.contains("id genome (300 tokens): ACGGTACGGT"), "{summary}");
    assert!(summary.contains("representative  GATTACA\n"), "{summary}");
}

#[test]
fn options_that_would_be_ignored_are_refused() {
    let folder = with_dna();
    for (args, named) in [
        ("search reads.fa --identity 97", "0.97"),
        ("search reads.fa --identity 0.9 --within 2", "--within"),
        ("search reads.fa --identity 0.9 --measure lcs", "--measure"),
        ("search reads.fa --top 0", "--top"),
        ("search reads.fa --within=-1", "--within"),
        ("search reads.fa --against genes.fa -o genes.fa", "genes.fa"),
        ("cluster reads.fa --identity 0.9 -k 2", "-k"),
        ("cluster reads.fa --identity 0.9 --indices", "--indices"),
        ("cluster reads.fa --identity 0.9 --method pam", "--identity"),
        ("cluster reads.fa --identity 0.9 --measure lcs", "--measure"),
        ("cluster reads.fa --method isct --strand both", "--strand both"),
        ("mine reads.fa --strand both", "--strand both"),
        ("describe reads.fa --strand both", "--strand both"),
        ("embed reads.fa --strand both -o e.csv", "--strand both"),
        ("cluster careers.txt --identity 0.9 --representatives r.fa", "single letters"),
    ] {
        let refusal = folder.refusal(args);
        assert!(refusal.contains(named), "{args}: {refusal}");
    }
}
