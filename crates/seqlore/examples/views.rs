//! One more view in each `auto`, and the weight that it gets.

#![allow(clippy::print_stdout)]

use seqlore::clustering::auto::View;
use seqlore::kernels::JaroWinkler;
use seqlore::segment::grams::Grams;
use seqlore::synth::Planted;
use seqlore::{Classifier, Clusterer, Context, Predict, Result};
use seqlore::{classification, clustering, metrics};

fn main() -> Result<()> {
    let context = Context::default();
    let data = Planted::default().generate(&context)?;
    let (rows, labels) = (&data.sequences, &data.labels);

    // The clusterer takes any encoder of sparse features, or any similarity.
    let clusterer = clustering::Auto::default()
        .with_view(View::encoder("triples", Grams::triples(2).with_tf_idf()))
        .with_view(View::similarity("Jaro-Winkler", JaroWinkler));
    let found = clusterer.cluster(rows, 2, None, &context)?;
    for (name, weight) in &found.views {
        println!("in the clusterer, {name} weighs {weight:.2}");
    }
    assert!(metrics::agreement(labels, &found.labels, None)?.ari > 0.9);

    // The classifier takes any encoder of sparse features.
    let classifier = classification::Auto::default().with_view("far pairs", Grams::pairs(9));
    let model = classifier.fit(rows, labels, None, &context)?;
    println!("in the classifier, far pairs weigh {:.2}", model.weight("far pairs"));
    assert_eq!(&model.predict(rows, &context)?, labels);
    Ok(())
}
