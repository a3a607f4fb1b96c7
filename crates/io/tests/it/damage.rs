//! Damaged and outsized files give an error, never a panic or a huge allocation.

use std::io::Write;

use rand::RngExt;
use seqlore_core::{Context, Rng};
use seqlore_io::{limits, model};

use crate::layouts::FILES;
use crate::{assert_refused, fixture, read, with_file};

fn damaged(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let (mut bytes, marks) = (bytes.to_vec(), b"\"\n\r,;\t <>-9(*:");
    let place = rng.random_range(0..bytes.len());
    match rng.random_range(0..4) {
        0 => bytes.truncate(place),
        1 => bytes[place] ^= 1 << rng.random_range(0..8),
        2 => bytes.insert(place, marks[rng.random_range(0..marks.len())]),
        _ => drop(bytes.drain(place..rng.random_range(place + 1..=bytes.len()))),
    }
    bytes
}

#[test]
fn damaged_data_gives_whole_rows_or_names_the_file() {
    let mut rng = Context::seeded(2).rng();
    for (name, flags) in FILES {
        let bytes = std::fs::read(fixture(name)).unwrap();
        for round in 0..200 {
            match read(name, damaged(&bytes, &mut rng), if round % 4 == 0 { "" } else { flags }) {
                Err(error) => assert!(error.to_string().contains(name), "{error}"),
                Ok(data) => {
                    let columns = data.columns.iter().map(|column| column.values.len());
                    assert!(columns.chain([data.ids.len()]).all(|len| len == data.sequences.len()));
                    assert!(data.alphabet.tokens().is_sorted());
                }
            }
        }
    }
}

#[test]
fn formats_that_mark_their_end_notice_every_truncation() {
    for name in ["lines.txt.gz", "wide.xlsx", "log.xes"] {
        let bytes = std::fs::read(fixture(name)).unwrap();
        for end in (2..bytes.len() - 2).step_by(bytes.len() / 50) {
            assert!(
                read(name, &bytes[..end], "id=id").is_err()
                    && read(name, &bytes[..end], "").is_err(),
                "{name} at {end}"
            );
        }
    }
}

#[test]
fn every_damaged_model_is_refused() {
    type Model = (Vec<String>, Vec<f64>);
    let saved: Model = (vec!["work".into(), "rest".into()], vec![0.5; 9]);
    let bytes = model::to_bytes(&saved).unwrap();
    assert_eq!(model::from_bytes::<Model>(&bytes).unwrap(), saved);
    let mut rng = Context::seeded(3).rng();
    for _ in 0..500 {
        assert!(
            with_file("m", damaged(&bytes, &mut rng), |path| model::load::<Model>(path)).is_err()
        );
    }
    let mut newer = bytes;
    newer[8] += 1;
    assert!(model::from_bytes::<Model>(&newer).unwrap_err().to_string().contains("newer"));
    // A sound checksum over a false length.
    let false_length = model::to_bytes(&(1u64 << 40)).unwrap();
    assert!(model::from_bytes::<String>(&false_length).is_err());
    assert!(model::from_bytes::<Vec<f64>>(&false_length).is_err());
}

#[test]
fn limits_refuse_before_memory_is_spent() {
    assert_refused(
        "a.csv",
        "s\n\"(a,99999999999999999999999)\"\n",
        "sequence=s",
        &["line 2", "limit"],
    );
    assert_refused(
        "a.csv",
        "s\n".to_owned() + &"a*9000000 b*9000000\n".repeat(99),
        "sequence=s",
        &["limit"],
    );
    let spell = "id,b,e,s\n1,-9223372036854775808,9223372036854775807,x\n";
    assert_refused("a.csv", spell, "id=id begin=b end=e event=s", &["line 2", "limit"]);
    assert_refused(
        "a.csv",
        "id,s\n".to_owned() + &",".repeat(limits::ROW_CELLS),
        "sequence=s",
        &["line 2", "limit"],
    );
    assert_refused("a.xes", "<log>".to_owned() + &"<list>".repeat(100_000), "", &["limit"]);
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(&vec![b'a'; 1 << 20]).unwrap();
    let bomb = member.finish().unwrap().repeat(100 * (limits::UNPACKED_BYTES >> 20) as usize);
    assert_refused("a.gz", bomb, "", &["limit"]);
}
