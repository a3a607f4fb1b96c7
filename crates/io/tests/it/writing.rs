//! Atomic files, CSV and `.npy`.

use std::fs;
use std::io::Write;

use seqlore_io::{CsvWriter, NpyWriter, Output, check_output, check_outputs};

use crate::{options, with_file};

#[test]
fn an_unfinished_output_leaves_the_earlier_file_and_no_litter() {
    with_file("out", "old", |path| {
        let mut output = Output::create(path).unwrap();
        output.write_all(&[b'x'; 200_000]).unwrap();
        drop(output);
        assert_eq!(fs::read(path).unwrap(), b"old");
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    });
}

#[cfg(unix)]
#[test]
fn links_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    with_file("out", "old", |path| {
        let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        let [link, hard, fresh] = ["link", "hard", "fresh"].map(|name| path.with_file_name(name));
        Output::create(&fresh).unwrap().finish().unwrap();
        assert_eq!(mode(&*fresh), mode(path));

        fs::set_permissions(path, fs::Permissions::from_mode(0o640)).unwrap();
        symlink("out", &link).unwrap();
        fs::hard_link(path, &hard).unwrap();
        assert!(check_output(&link, &[path]).is_err() && check_output(&hard, &[path]).is_err());
        assert!(check_output(path, &[path.parent().unwrap()]).is_err());
        assert!(check_output(path.join("below"), &[&fresh]).is_err());
        check_output(path, &[&fresh]).unwrap();

        Output::create(&link).unwrap().finish().unwrap();
        assert!(link.is_symlink() && fs::read(path).unwrap().is_empty());
        assert_eq!(mode(path), 0o640);
    });
}

#[test]
fn formulas_are_guarded_and_ids_read_back() {
    let ids = ["=1+1", "-5", "+1e3", "@ann", "@SUM(A1)", "-2+3", "'=x", "it's", "-", "a,\"b\""];
    with_file("out.csv", "", |path| {
        let mut table = CsvWriter::create(path).unwrap();
        ["id"].iter().chain(&ids).for_each(|id| table.row([id, "s"]).unwrap());
        table.finish().unwrap();
        let text = fs::read_to_string(path).unwrap();
        assert!(
            text.starts_with("id,s\n'=1+1,s\n-5,s\n+1e3,s\n@ann,s\n'@SUM(A1),s\n'-2+3,s\n''=x,s\n")
        );
        assert!(
            seqlore_io::read(&[path], &options("id=id sequence=s")).unwrap().ids.iter().eq(ids)
        );
    });
}

#[test]
fn an_array_of_unknown_length_gets_its_shape_at_the_end() {
    with_file("out.npy", "", |path| {
        let mut array = NpyWriter::matrix(path, None, 2).unwrap();
        [[0.0, 1.5], [1.5, 0.0]].iter().for_each(|row| array.write(row).unwrap());
        array.finish().unwrap();
        let bytes = fs::read(path).unwrap();
        assert!(bytes.starts_with(
            b"\x93NUMPY\x01\0v\0{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2)}"
        ));
        assert_eq!(
            seqlore_io::read_distances(path, &Default::default()).unwrap().1.as_slice(),
            [1.5]
        );
        assert!(NpyWriter::vector(path, 3).unwrap().finish().is_err());
        for end in 0..bytes.len() {
            fs::write(path, &bytes[..end]).unwrap();
            assert!(seqlore_io::read_distances(path, &Default::default()).is_err());
        }
    });
}

#[test]
fn only_what_could_compute_is_guarded() {
    let plain = ["-2,5", "+49 221 123", "-1.234,50 €", "+1 (555) 123-4567", "-5%", "--"];
    let guarded = ["-2 + 3", "+A1", "-1+cmd|' /C calc'!A0", "+1 2&SUM(A1)", "-(1)"];
    with_file("out.tsv", "", |path| {
        let mut table = CsvWriter::create(path).unwrap();
        plain.iter().chain(&guarded).for_each(|cell| table.row([cell]).unwrap());
        table.finish().unwrap();
        let expected =
            plain.map(String::from).into_iter().chain(guarded.map(|cell| format!("'{cell}")));
        assert!(fs::read_to_string(path).unwrap().lines().eq(expected));
    });
}

#[test]
fn a_table_takes_the_place_of_no_other_format() {
    for (name, bytes) in [("a.XLSX", "old"), ("a.csv.gz", "old"), ("a.npy", "old"), ("a.odd", "\0")]
    {
        with_file(name, bytes, |path| {
            let refusal = CsvWriter::create(path).map(drop).unwrap_err().to_string();
            assert!(refusal.contains(name) && refusal.contains(".csv"), "{refusal}");
        });
    }
    with_file("a.out", "old", |path| CsvWriter::check(path).unwrap());
}

#[cfg(unix)]
#[test]
fn two_names_of_one_file_are_one_output() {
    with_file("old", "old", |old| {
        let beside = |name: &str| old.with_file_name(name);
        fs::create_dir(beside("folder")).unwrap();
        fs::hard_link(old, beside("hard")).unwrap();
        std::os::unix::fs::symlink("new", beside("link")).unwrap();
        std::os::unix::fs::symlink(".", beside("here")).unwrap();
        let check = |names: [&str; 2]| check_outputs(&names.map(beside), &["-"]);
        for names in
            [["new", "folder/../new"], ["new", "link"], ["here/new", "new"], ["old", "hard"]]
        {
            assert!(check(names).unwrap_err().to_string().contains("two outputs"), "{names:?}");
        }
        check(["new", "folder/new"]).unwrap();
    });
}

#[test]
fn a_file_that_may_not_be_written_is_not_replaced() {
    with_file("out", "old", |path| {
        let mut permissions = fs::metadata(path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(path, permissions).unwrap();
        assert!(Output::create(path).map(drop).unwrap_err().to_string().contains("may not write"));
    });
}

#[test]
fn guarded_text_is_noted_unless_it_is_written_raw() {
    for (raw, expected) in [(false, "'=1,'+A1,x\n"), (true, "=1,+A1,x\n")] {
        with_file("out.csv", "", |path| {
            let mut table = CsvWriter::create(path).unwrap().with_raw_text(raw);
            table.row(["=1", "+A1", "x"]).unwrap();
            let note = table.note().map(|note| note.to_string());
            assert_eq!(note.is_some_and(|note| note.contains("=1") && note.ends_with(": 2")), !raw);
            table.finish().unwrap();
            assert_eq!(fs::read_to_string(path).unwrap(), expected);
        });
    }
}
