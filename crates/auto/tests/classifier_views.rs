//! Views that a caller adds to the default classifier.

use seqlore_auto::classification::{Auto, AutoModel, Either};
use seqlore_core::rand::RngExt;
use seqlore_core::{
    Alphabet, Classifier, Context, Encode, Encoder, Predict, Result, Sequences, Sparse,
};
use seqlore_segment::grams::{Grams, Vocabulary};
use serde::{Deserialize, Serialize};

/// Whether a row ends as it starts, on a scale of its own and stored by columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct SameEnds;

impl Encoder for SameEnds {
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

impl Encode for SameEnds {
    type Features = Sparse;

    fn encode(&self, rows: &Sequences, _: &Context) -> Result<Sparse> {
        let columns = rows.iter().map(|row| u32::from(row.first() == row.last())).collect();
        let (offsets, values) = ((0..=rows.len()).collect(), vec![1e-3; rows.len()]);
        Ok(Sparse::new((rows.len(), 2), offsets, columns, values).into_csc())
    }

    fn feature_names(&self, _: &Alphabet) -> Vec<String> {
        vec!["ends differ".into(), "ends agree".into()]
    }
}

/// Random rows, of which those of class 1 end as they start.
fn draw(seed: u64) -> (Sequences, Vec<usize>) {
    let mut rng = Context::seeded(seed).rng();
    let labels: Vec<usize> = (0..100).map(|row| row % 2).collect();
    let mut rows = Sequences::new();
    for &label in &labels {
        let mut row = [(); 12].map(|()| rng.random_range(0..20));
        row[11] = (row[0] + if label == 1 { 0 } else { rng.random_range(1..20) }) % 20;
        rows.push(&row);
    }
    (rows, labels)
}

#[test]
fn an_added_view_is_weighed_explained_and_saved() {
    let ((rows, labels), (new_rows, truth), context) = (draw(0), draw(1), Context::default());
    let auto = Auto::default().with_view("ends", SameEnds).with_view("counts", Grams::ngrams(4));
    let model = auto.fit(&rows, &labels, None, &context).unwrap();
    assert!(model.views()[0].0 == "ends" && model.weight("counts") > 0.0, "{:?}", model.views());
    assert!(model.explain(&Alphabet::new(), 1).classes[1][0].feature.starts_with("ends agree"));

    let config = bincode::config::standard();
    let bytes = bincode::serde::encode_to_vec(&model, config).unwrap();
    let saved: AutoModel<Either<SameEnds, Vocabulary>> =
        bincode::serde::decode_from_slice(&bytes, config).unwrap().0;
    assert_eq!(saved.predict(&new_rows, &context).unwrap(), truth);
}

#[test]
fn a_usual_view_is_replaced_or_left_out_by_its_name() {
    let ((rows, labels), context) = (draw(0), Context::default());
    let auto = Auto::default().without_view("1-grams").with_view("2-grams", SameEnds);
    let model = auto.fit(&rows, &labels, None, &context).unwrap();
    assert_eq!(model.views().iter().filter(|view| view.0 == "2-grams").count(), 1);
    assert_eq!((model.views()[0].0, model.weight("1-grams")), ("2-grams", 0.0));
    let unknown = Auto::default().without_view("places").fit(&rows, &labels, None, &context);
    assert!(unknown.unwrap_err().to_string().contains("positions"));
}
