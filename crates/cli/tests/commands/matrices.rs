use serde_json::json;

use crate::Folder;

fn npy_values(folder: &Folder, name: &str) -> Vec<f32> {
    let bytes = std::fs::read(folder.path(name)).unwrap();
    let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
    bytes[start..].as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect()
}

#[test]
fn distances_come_condensed_square_or_between_two_files() {
    let folder = Folder::new();
    folder.write("a.txt", "a b c d e\ne c d c\na\n");
    folder.write("b.txt", "z a\n");
    folder.run("distance a.txt --measure lcs -o d.npy");
    assert_eq!(npy_values(&folder, "d.npy"), [5.0, 4.0, 5.0]);
    assert_eq!(
        folder.run("distance a.txt --measure lcs -o -"),
        "id,1,2,3\n1,0,5,4\n2,5,0,5\n3,4,5,0\n"
    );
    assert_eq!(folder.run("distance a.txt --against b.txt -o -"), "id,1\n1,5\n2,6\n3,1\n");
}

#[test]
fn substitution_costs_are_matched_by_name() {
    let folder = Folder::new();
    folder.write("a.txt", "a a\na b\nc a\n");
    folder.write("costs.csv", ",c,a,b\nc,0,1.5,1\na,1.5,0,0.25\nb,1,0.25,0\n");
    folder.run("distance a.txt --measure om --costs costs.csv --indel 3 -o d.npy");
    assert_eq!(npy_values(&folder, "d.npy"), [0.25, 1.5, 1.75]);
}

#[test]
fn every_measure_works_in_every_command_that_takes_one() {
    let folder = Folder::new();
    folder.write("a.txt", "x\ta b a b\nx\ta b a\nx\tb a b a\ny\tc d c d\ny\tc d d c\ny\td c c d\n");
    for measure in seqlore::kernels::AnyMeasure::all() {
        for command in ["distance -o d.csv", "cluster -k 2", "evaluate --folds 3", "embed -o e.csv"]
        {
            folder.json(&format!("{command} a.txt --measure {}", measure.name()));
        }
    }
}

#[test]
fn features_come_with_their_names() {
    let folder = Folder::new();
    folder.write("a.txt", "a a b\nb c\n");
    assert_eq!(folder.run("embed a.txt -n 1 -o -"), "id,a,b,c\n1,2,1,0\n2,0,1,1\n");
    assert_eq!(
        folder.run("embed a.txt -n 1 --long -o -"),
        "id,feature,value\n1,a,2\n1,b,1\n2,b,1\n2,c,1\n"
    );
    assert_eq!(folder.json("embed a.txt -n 1 -o e.npy")["features"], json!(["a", "b", "c"]));
    assert_eq!(npy_values(&folder, "e.npy"), [2.0, 1.0, 0.0, 0.0, 1.0, 1.0]);
    for encoder in ["pairs", "positions", "ntreeclus", "reference", "subsequences", "patterns"] {
        let names =
            folder.json(&format!("embed motifs.txt --encoder {encoder} -o e.npy"))["features"]
                .take();
        assert_eq!(npy_values(&folder, "e.npy").len(), 90 * names.as_array().unwrap().len());
    }
}

#[test]
fn an_encoder_of_many_rows_sees_the_end_of_the_file_and_loses_no_row() {
    let folder = Folder::new();
    folder.write("a.txt", &("a a\n".repeat(150_000) + &"b b\n".repeat(1000)));
    assert_eq!(folder.json("embed a.txt -n 1 -o e.npy")["features"], json!(["a", "b"]));
    let values = npy_values(&folder, "e.npy");
    assert_eq!((values.len(), values.last()), (302_000, Some(&2.0)));
}
