use seqlore_auto::clustering::{Auto, View};
use seqlore_auto::{Alphabet, Clusterer, Context, Result, Sequences, Symbol};
use seqlore_core::{Encode, Encoder, Similarity, Sparse};
use seqlore_segment::grams::Grams;
use seqlore_synth::{Families, noise};

use crate::{ari, cluster};

/// A class that no default view can see.
fn checksum(row: &[Symbol]) -> usize {
    row.iter().sum::<Symbol>() as usize % 3
}

struct Checksum;

impl Similarity for Checksum {
    fn score(&self, a: &[Symbol], b: &[Symbol]) -> f64 {
        f64::from(checksum(a) == checksum(b))
    }
}

impl Encoder for Checksum {
    type Model = Self;

    fn fit(
        &self,
        _: &Sequences,
        _: Option<&[usize]>,
        _: Option<&[f64]>,
        _: &Context,
    ) -> Result<Self> {
        Ok(Self)
    }
}

impl Encode for Checksum {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, _: &Context) -> Result<Sparse> {
        let columns = rows.iter().map(|row| checksum(row) as u32).collect();
        Ok(Sparse::new((rows.len(), 3), (0..=rows.len()).collect(), columns, vec![7.0; rows.len()]))
    }

    fn feature_names(&self, _: &Alphabet) -> Vec<String> {
        ["0", "1", "2"].map(String::from).into()
    }
}

#[test]
fn an_own_view_gets_the_weight_and_places_all_rows() {
    let rows = noise(600, 10, 30..=30, &Context::default()).unwrap().sequences;
    let truth: Vec<usize> = rows.iter().map(checksum).collect();
    for view in [View::encoder("sum", Checksum), View::similarity("sum", Checksum)] {
        let usual = Auto { landmarks: 200, ..Auto::default() };
        for auto in [usual.clone().with_view(view.clone()), Auto { views: vec![view], ..usual }] {
            let found = cluster(&auto, &rows);
            assert_eq!(ari(&truth, &found.labels), 1.0);
            assert!(found.views.iter().any(|(name, weight)| name == "sum" && *weight > 0.9));
            assert!(serde_json::to_string(&found.model).is_err());
        }
    }
}

#[test]
fn views_of_grams_are_saved() {
    let data = Families::default().generate(&Context::default()).unwrap();
    let auto = Auto { views: vec![View::encoder("triples", Grams::triples(1))], ..Auto::default() };
    let auto: Auto = serde_json::from_str(&serde_json::to_string(&auto).unwrap()).unwrap();
    let found = cluster(&auto, &data.sequences);
    assert_eq!(
        (ari(&data.labels, &found.labels), found.views),
        (1.0, vec![("triples".into(), 1.0)])
    );
    assert!(serde_json::to_string(&found.model).is_ok());
}

#[test]
fn bad_views_and_settings_are_refused() {
    let rows = Families::default().generate(&Context::default()).unwrap().sequences;
    let changes: [fn(&mut Auto); 4] = [
        |auto| auto.views.clear(),
        |auto| auto.views[0].prior = -1.0,
        |auto| auto.settings.admission = f64::NAN,
        |auto| auto.settings.fusion.entropy_offset = 0.0,
    ];
    for change in changes {
        let mut auto = Auto::default();
        change(&mut auto);
        assert!(auto.cluster(&rows, 2, None, &Context::default()).is_err());
    }
}
