//! Sequence columns, wide tables and square tables.

use crate::{assert_refused, assert_rows, read, with_file};

#[test]
fn cells_are_split_at_the_separator_whose_tokens_recur() {
    let split = |cells: &[&str], expected: &[&str]| {
        assert_rows("a.csv", format!("s\n\"{}\"\n", cells.join("\"\n\"")), "sequence=s", expected);
    };
    split(&["a->b", "b"], &["a|b", "b"]);
    split(&["a, b", "b,c"], &["a|b", "b|c"]);
    split(&["at home > part-time", "part-time"], &["at home|part-time", "part-time"]);
    split(
        &["at home-at work-at home", "at work-at home-at work-at work"],
        &["at home|at work|at home", "at work|at home|at work|at work"],
    );
    split(&["AC--GT", "ACG-GT"], &["A|C|-|-|G|T", "A|C|G|-|G|T"]);
    split(&["a*2 b*1", "b*3"], &["a|a|b", "b|b|b"]);
    split(&["a×2 → b", "b"], &["a|a|b", "b"]);
    assert_rows(
        "a.csv",
        "s\n3a2b\nab\n",
        "sequence=s split=chars runs=true",
        &["a|a|a|b|b", "a|b"],
    );
    assert_rows("a.csv", "s\na/2-b/1\n", "sequence=s runs=false", &["a/2|b/1"]);
    assert_rows("a.csv", "s\na a b b a\n", "sequence=s collapse", &["a|b|a"]);
    assert_refused("a.csv", "s\na b-c\n", "sequence=s", &["--split"]);
}

#[test]
fn gaps_are_kept_and_padding_is_not() {
    let text = "t1,t2,t3,t4\n,0,None,\n0,,NA,0\n";
    assert_rows("a.csv", text, "", &["(gap)|0|None", "0|(gap)|(gap)|0"]);
    assert_rows("a.csv", text, "keep-na", &["(gap)|0|None", "0|(gap)|NA|0"]);
    assert_rows("a.csv", text, "gaps=drop missing=NA", &["0|None", "0|0"]);
    assert_refused("a.csv", text, "gaps=refuse", &["row \"1\"", "gap"]);
    assert_rows("a.csv", "1,2,1.0\n2,1,2.0\n2,2,\n", "", &["1|2|1", "2|1|2", "2|2"]);
}

#[test]
fn ids_and_other_columns_travel() {
    let text = "id,note,s,note\nNA,\"x,\ny\",a b,1\n,,b,2\nNA,z,,3\n";
    let data = assert_rows("a.csv", text, "id=id sequence=s", &["a|b", "b", ""]);
    assert!(data.ids.iter().eq(["NA", "", "NA"]));
    assert!(data.columns[0].values.iter().eq(["x,\ny", "", "z"]));
    assert!(data.columns[1].values.iter().eq(["1", "2", "3"]));
    assert_refused("a.csv", text, "sequence=note", &["columns 2 and 4"]);
}

#[test]
fn an_id_column_is_never_a_state() {
    assert_refused("a.csv", "id,t1,t2\n1,a,b\n2,b,a\n", "", &["\"t2\"", "--states t1..t2 --id id"]);
    assert_refused("a.csv", "1,1,2,2\n2,2,3,1\n3,3,1,1\n", "", &["ids"]);
    assert_refused("a.csv", "ann,a,b,a\nbo,b,a,a\n", "", &["--states 2.. --id 1"]);
    assert_refused("a.csv", "sex,t1,t2\n0,0,1\n1,1,0\n", "", &["\"sex\""]);
    assert_refused(
        "a.csv",
        "case,activity,time\n1,a,5\n1,b,6\n",
        "",
        &["--case case --event activity --time time"],
    );
    assert_rows("a.csv", "ann,a,b,a\nbo,b,a,a\n", "id=1", &["a|b|a", "b|a|a"]);
}

#[test]
fn a_header_is_found_or_asked_about() {
    assert_rows("a.csv", "15,16,17\n0,1,1\n0,0,1\n", "", &["0|1|1", "0|0|1"]);
    assert_rows("a.csv", "x,15,16,17\n7,0,1,1\n8,0,0,1\n", "states=16..17", &["1|1", "0|1"]);
    assert_refused("a.csv", "x,16,17\n7,1,1\n8,0,1\n", "states=2..17", &["no column \"2\""]);
    assert_rows("a.csv", "a\na,b,b\nb,a\n", "", &["a", "a|b|b", "b|a"]);
    assert_rows("a.csv", "sequence\nACGT\nGT\n", "", &["A|C|G|T", "G|T"]);
    let doubtful = "1,2,3\n3,3,1\n2,1,1\n";
    assert_refused("a.csv", doubtful, "", &["--no-header"]);
    assert_rows("a.csv", doubtful, "header=true", &["3|3|1", "2|1|1"]);
    assert_eq!(read("a.csv", doubtful, "header=false").unwrap().sequences.len(), 3);
}

#[test]
fn broken_rows_are_refused_at_their_line() {
    assert_refused("a.csv", "id,s\n\n1,\"a b\n2,c\n", "sequence=s", &["line 3", "quote"]);
    assert_refused("a.csv", "id,s\n1,\"a b\n2,c\n3,\"d\"\n", "sequence=s", &["line 2", "quote"]);
    assert_refused("a.csv", "id,s\n1,a\n2,a,b\n", "sequence=s", &["line 3", "3 cells"]);
    assert_refused("a.csv", "id,s\n1,a\n2\n", "sequence=s", &["line 3", "ends after"]);
    assert_refused("a.csv", "id,s\n", "sequence=s", &["no sequences"]);
}

#[test]
fn quoted_line_breaks_survive_block_boundaries() {
    let text = "note,s\n".to_owned() + &"\"one\n\n\"\"two\"\"\nthree\",a b\n".repeat(100_000);
    let data = read("a.csv", &text, "sequence=s").unwrap();
    assert_eq!(data.sequences.token_count(), 200_000);
    assert!(data.columns[0].values.iter().all(|note| note == "one\n\n\"two\"\nthree"));
    assert_refused("a.csv", text + "x,y,z\n", "sequence=s", &["line 400002"]);
}

#[test]
fn weights_are_not_guessed() {
    let weights = |cells: &str, flags: &str| {
        let text = format!("s;w\na;{}\n", cells.replace(' ', "\na;"));
        read("a.csv", text, &format!("sequence=s weight=w {flags}"))
            .ok()
            .and_then(|data| data.weights)
    };
    assert_eq!(weights("1,234 0,5", ""), Some(vec![1.234, 0.5]));
    assert_eq!(weights("1.234 1.000,5", ""), Some(vec![1234.0, 1000.5]));
    assert_eq!(weights("1,234 2", "decimal=point"), Some(vec![1234.0, 2.0]));
    for bad in ["1,234 2", "1.234 2", "0.5 0,5", "-1", "NaN", "inf", "1 "] {
        assert_eq!(weights(bad, ""), None, "{bad}");
    }
}

#[test]
fn square_tables_may_have_names_on_either_side() {
    let square = |text: &str| with_file("a.csv", text, |path| seqlore_io::read_square(path));
    for text in [
        ",a,b\na,0,2\nb,3,0",
        "a,b\n0,2\n3,0",
        "a,0,2\nb,3,0",
        "a;b\nb;3,0;0\na;0;2",
        "x,a->,b->\na->,0,2\nb->,3,0",
    ] {
        let square = square(text).unwrap();
        assert_eq!(square.names.unwrap(), ["a", "b"], "{text}");
        assert_eq!(square.values.as_slice().unwrap(), [0.0, 2.0, 3.0, 0.0], "{text}");
    }
    assert_eq!(square("0,2\n2,0").unwrap().names, None);
    assert_eq!(square(",0,1\n0,0,2\n1,2,0").unwrap().names.unwrap(), ["0", "1"]);
    for bad in ["0,1,2\n1,0", ",a,b\na,0,1\nc,1,0", "a,b\n0,x\n1,0"] {
        assert!(square(bad).is_err(), "{bad}");
    }
    let lopsided = with_file("a.csv", "0,1\n2,0", |path| {
        seqlore_io::read_distances(path, &Default::default())
    });
    assert!(lopsided.unwrap_err().to_string().contains("symmetric"));
}

#[test]
fn titles_and_totals_do_not_become_sequences() {
    assert_refused(
        "a.csv",
        "Careers,,\n".to_owned() + &"a,b,a\nb,a,a\n".repeat(3),
        "",
        &["--skip 1"],
    );
    let flags = "weight=w sequence=s";
    assert_refused("a.csv", "id,w,s\ntotal,2,a b\nTotal,2,\n", flags, &["--stray-rows"]);
    let text = "id,w,s\ntotal,2,a b\nada,2,a b\nbo,2,a b\ncy,2,a b\nTotal,8,\n";
    let data = assert_rows("a.csv", text, flags, &["a|b"; 4]);
    assert_eq!(
        data.notes[0].to_string(),
        "totals, footers and other stray rows that were passed over: 1"
    );
}

#[test]
fn numbers_in_tokens_are_not_always_run_lengths() {
    assert_rows("a.csv", "s\na/2-b/1\n", "sequence=s", &["a|a|b"]);
    assert_rows("a.csv", "s\npage/2 item/1\n", "sequence=s", &["page/2|item/1"]);
    assert_rows("a.txt", "2×4 nail\n", "", &["2×4|nail"]);
}

#[test]
fn a_quoted_empty_cell_is_a_row_only_in_a_table_of_one_column() {
    assert_rows("a.csv", "s\n\"\"\n\na b\n", "sequence=s", &["", "a|b"]);
    assert_rows("a.csv", "id,s\n\"\"\n1,a b\n", "sequence=s", &["a|b"]);
}
