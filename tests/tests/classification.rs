//! Classification through the public API alone.

use seqlore::classification::{Method, MethodModel, Reference, ReferenceModel};
use seqlore::classify::{AnyClassifier, CrossValidation, Knn, NaiveBayes, Smartcore, Svm};
use seqlore::kernels::LcsJaccard;
use seqlore::ndarray::Axis;
use seqlore::select::{AllRows, AnySelector, Gahc};
use seqlore::{
    Alphabet, Cancellation, Classifier, Context, Dense, Error, Measure, Predict, References,
    Result, SelectReferences, Sequences, Similarity, Symbol, io, labels,
};
use serde::{Deserialize, Serialize};
use smartcore::ensemble::random_forest_classifier::RandomForestClassifier;

/// A fixed stream of numbers below `bound`.
fn numbers(seed: usize, bound: u64) -> impl Iterator<Item = usize> {
    (0..).map(move |draw| {
        (Context::seeded(seed as u64).derive("draw", draw).seed() % bound) as usize
    })
}

/// Three classes. A row is noise around two symbols of its class, and some rows are equal.
fn planted(count: usize) -> (Alphabet, Sequences, Vec<usize>) {
    let labels: Vec<usize> = (0..count).map(|row| row % 3).collect();
    let text = |(row, &class): (usize, &usize)| {
        let noise = numbers(row, 6).take(row % 5).map(|symbol| format!("n{symbol}"));
        let mut tokens: Vec<String> = noise.collect();
        tokens.insert(tokens.len() / 2, format!("a{class}"));
        tokens.push(format!("b{class}"));
        tokens
    };
    let (alphabet, rows) = Sequences::from_tokens(labels.iter().enumerate().map(text));
    (alphabet, rows, labels)
}

fn reference_methods() -> impl Iterator<Item = Method> {
    AnySelector::NAMES.iter().copied().flat_map(|selector| {
        AnyClassifier::NAMES.iter().map(move |&classifier| {
            let (selector, classifier) = (selector.parse().unwrap(), classifier.parse().unwrap());
            Method::Reference(Reference { selector, classifier, ..Reference::default() })
        })
    })
}

/// Every named method, and the other selectors and classifiers of the reference method.
fn methods() -> impl Iterator<Item = Method> {
    Method::names().map(|name| name.parse().unwrap()).chain(reference_methods().skip(1))
}

fn accuracy(method: &Method, rows: &Sequences, labels: &[usize]) -> Result<f64> {
    let result =
        method.evaluate(&CrossValidation::default(), rows, labels, None, &Context::default())?;
    assert!(result.scores.iter().all(|score| score.is_finite()));
    assert_eq!(result.predictions.len(), rows.len());
    Ok(result.accuracy)
}

#[derive(Clone, Serialize, Deserialize)]
struct SameEnd;

impl Similarity for SameEnd {
    fn score(&self, reference: &[Symbol], sequence: &[Symbol]) -> f64 {
        f64::from(reference.last() == sequence.last())
    }
}

#[derive(Clone)]
struct FirstOfEachClass;

impl SelectReferences for FirstOfEachClass {
    fn select(
        &self,
        rows: &Sequences,
        labels: Option<&[usize]>,
        _: Option<&[f64]>,
        _: &dyn Similarity,
        _: &Context,
    ) -> Result<References> {
        let classes = labels::members(labels.ok_or_else(|| Error::data("labels are needed"))?);
        Ok(classes.iter().map(|class| &rows[class[0]]).collect::<Sequences>().into())
    }
}

#[derive(Clone)]
struct ClassSums;

#[derive(Serialize, Deserialize)]
struct Sums(Dense);

impl Classifier<Dense> for ClassSums {
    type Model = Sums;

    fn fit(&self, rows: &Dense, labels: &[usize], _: Option<&[f64]>, _: &Context) -> Result<Sums> {
        let mut sums = Dense::zeros((labels::count(labels), rows.ncols()));
        rows.outer_iter()
            .zip(labels)
            .for_each(|(row, &class)| sums.row_mut(class).scaled_add(1.0, &row));
        Ok(Sums(sums))
    }
}

impl Predict<Dense> for Sums {
    fn scores(&self, rows: &Dense, _: &Context) -> Result<Dense> {
        Ok(rows.dot(&self.0.t()))
    }
}

#[test]
fn ones_own_parts_are_cross_validated_saved_and_reloaded() {
    let ((_, rows, labels), context) = (planted(60), Context::default());
    let method = Reference::new(FirstOfEachClass, SameEnd, ClassSums);
    let validation = CrossValidation { repeats: 2, ..Default::default() };
    let result = method.evaluate(&validation, &rows, &labels, None, &context).unwrap();
    assert_eq!((result.accuracy, result.folds.len()), (1.0, 10));

    let model = method.fit(&rows, &labels, None, &context).unwrap();
    let folder = tempfile::tempdir().unwrap();
    io::model::save(folder.path().join("own.slm"), &model).unwrap();
    let reloaded: ReferenceModel<SameEnd, Sums> =
        io::model::load(folder.path().join("own.slm")).unwrap();
    assert_eq!(reloaded.pipeline.encoder.references().len(), 3);
    assert_eq!(reloaded.scores(&rows, &context).unwrap(), model.scores(&rows, &context).unwrap());
    assert_eq!(reloaded.predict(&rows, &context).unwrap(), labels);
}

#[test]
fn a_smartcore_classifier_ends_a_pipeline() {
    let ((_, rows, labels), context) = (planted(60), Context::default());
    let forest = Smartcore::new(|x, y| RandomForestClassifier::fit(x, y, Default::default()));
    let method = Reference::new(Gahc { share: 0.3 }, LcsJaccard, forest);
    let gapped: Vec<usize> = labels.iter().map(|label| 2 * label).collect();
    let result =
        method.evaluate(&CrossValidation::default(), &rows, &gapped, None, &context).unwrap();
    assert!(result.accuracy > 0.9, "{}", result.accuracy);
}

#[test]
fn the_papers_first_example_is_the_feature() {
    let (_, rows) = Sequences::from_chars(["abcde", "", "ecdc"]);
    let (method, context) = (Reference::new(AllRows, LcsJaccard, NaiveBayes), Context::default());
    let encoder =
        method.fit(&rows.select(&[0, 1]), &[0, 1], None, &context).unwrap().pipeline.encoder;
    // Against `abcde` the training rows score 1 and 0, so scaling changes nothing.
    let features = seqlore::Encode::encode(&encoder, &rows, &context).unwrap();
    assert_eq!((&encoder.references()[1], features[[2, 1]]), (&rows[0], 2.0 / 7.0));
}

#[test]
fn every_method_learns_planted_classes_explains_them_and_reloads() {
    let ((alphabet, rows, labels), context) = (planted(150), Context::default());
    for method in methods() {
        let accuracy = accuracy(&method, &rows, &labels).unwrap();
        assert!(accuracy >= 0.9, "{method:?}: {accuracy}");
        let model = method.fit(&rows, &labels, None, &context).unwrap();
        let reloaded: MethodModel =
            io::model::from_bytes(&io::model::to_bytes(&model).unwrap()).unwrap();
        assert_eq!(
            reloaded.scores(&rows, &context).unwrap(),
            model.scores(&rows, &context).unwrap()
        );
        assert_eq!(reloaded.name(), model.name());

        let explanation = reloaded.explain(&alphabet, 3);
        assert_eq!(explanation.classes.len(), 3, "{method:?}");
        let strongest = &explanation.classes[0][0].feature;
        assert!(strongest.contains("a0") || strongest.contains("b0"), "{method:?}: {strongest}");
    }
}

#[test]
fn shuffled_labels_fall_to_the_majority_rate() {
    let (_, rows, _) = planted(240);
    let labels: Vec<usize> = numbers(999, 3).take(240).collect();
    let majority = labels::members(&labels).iter().map(Vec::len).max().unwrap() as f64 / 240.0;
    for method in methods() {
        // A selector that tests its references rightly finds none.
        match accuracy(&method, &rows, &labels) {
            Ok(accuracy) => assert!(accuracy < majority + 0.08, "{method:?}: {accuracy}"),
            Err(error) => assert!(matches!(error, Error::Data(_)), "{method:?}: {error}"),
        }
    }
}

#[test]
fn weights_equal_copies_in_any_order() {
    let ((_, rows, labels), context) = (planted(90), Context::default());
    let weights: Vec<f64> = (0..90).map(|row| f64::from(row % 4)).collect();
    let copies: Vec<usize> = (0..90).rev().flat_map(|row| vec![row; row % 4]).collect();
    for method in methods() {
        let weighted = method.fit(&rows, &labels, Some(&weights), &context).unwrap();
        let expanded =
            method.fit(&rows.select(&copies), &labels::select(&labels, &copies), None, &context);
        let expected = expanded.unwrap().scores(&rows, &context).unwrap();
        assert_eq!(weighted.scores(&rows, &context).unwrap(), expected, "{method:?}");
    }
}

#[test]
fn a_repeated_reference_acts_as_repeated_columns() {
    #[derive(Clone)]
    struct Copies;

    impl SelectReferences for Copies {
        fn select(
            &self,
            rows: &Sequences,
            _: Option<&[usize]>,
            weights: Option<&[f64]>,
            _: &dyn Similarity,
            _: &Context,
        ) -> Result<References> {
            let copies =
                rows.iter().zip(weights.unwrap()).flat_map(|(row, &n)| vec![row; n as usize]);
            Ok(copies.collect::<Sequences>().into())
        }
    }

    let ((_, rows, _), context) = (planted(120), Context::default());
    let (seen, labels) =
        (rows.select(&Vec::from_iter(0..60)), numbers(1, 2).take(60).collect::<Vec<_>>());
    let svm = AnyClassifier::Svm(Svm { cost: 1.0, tolerance: 1e-6 });
    for classifier in [svm, AnyClassifier::Knn(Knn::default())] {
        let once = Reference::new(AllRows, LcsJaccard, classifier.clone())
            .fit(&seen, &labels, None, &context);
        let often =
            Reference::new(Copies, LcsJaccard, classifier).fit(&seen, &labels, None, &context);
        let [once, often] = [once.unwrap(), often.unwrap()];
        assert!(
            once.pipeline.encoder.references().len() < often.pipeline.encoder.references().len()
        );
        let gaps = once.scores(&rows, &context).unwrap() - often.scores(&rows, &context).unwrap();
        assert!(gaps.iter().all(|gap| gap.abs() < 1e-3));
    }
}

#[test]
fn threads_row_order_and_the_cache_change_no_evaluation() {
    let (_, rows, mut labels) = planted(330);
    labels.iter_mut().step_by(7).for_each(|label| *label = 0);
    let (validation, context) = (CrossValidation::default(), Context::seeded(3));
    let backwards: Vec<usize> = (0..rows.len()).rev().collect();
    let pools =
        [1, 3].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for method in reference_methods() {
        let [one, three] = pools.each_ref().map(|pool| {
            pool.install(|| method.evaluate(&validation, &rows, &labels, None, &context).unwrap())
        });
        assert_eq!(one, three, "{method:?}");
        assert_eq!(one, validation.run(&method, &rows, &labels, None, &context).unwrap());
        let (rows, labels) = (rows.select(&backwards), labels::select(&labels, &backwards));
        let reversed = method.evaluate(&validation, &rows, &labels, None, &context).unwrap();
        assert_eq!((one.confusion, one.folds), (reversed.confusion, reversed.folds));
    }
}

#[test]
fn a_measure_that_learns_never_sees_a_test_row() {
    #[derive(Clone)]
    struct Learner(usize);

    impl Measure for Learner {
        type Fitted = SameEnd;

        fn fit(&self, _: &Sequences, weights: Option<&[f64]>) -> Result<SameEnd> {
            assert_eq!(weights.unwrap().iter().sum::<f64>(), self.0 as f64);
            Ok(SameEnd)
        }
    }

    let ((_, rows, labels), context) = (planted(60), Context::default());
    let method = Reference::new(AllRows, Learner(48), Svm::default());
    let result = method.evaluate(&CrossValidation::default(), &rows, &labels, None, &context);
    assert_eq!(result.unwrap().accuracy, 1.0);
}

#[test]
fn awkward_input_gets_a_sound_result_or_a_clear_error() {
    let (method, context) = (Method::Reference(Reference::default()), Context::default());
    let chars = |rows: &[&str]| Sequences::from_chars(rows.iter().copied()).1;
    let with_empty = chars(&["", "", "", "", "ab", "ab", "abb", "abb"]);
    assert_eq!(accuracy(&method, &with_empty, &[0, 0, 0, 0, 1, 1, 1, 1]).unwrap(), 1.0);
    assert_eq!(accuracy(&method, &chars(&["ab"; 5]), &[1, 1, 1, 1, 0]).unwrap(), 0.8);

    for method in methods() {
        let refusal = |rows: &[&str], labels| accuracy(&method, &chars(rows), labels).unwrap_err();
        assert!(refusal(&[], &[]).to_string().contains("no rows"));
        assert!(refusal(&["ab"], &[0]).to_string().contains("same class"));
        assert!(refusal(&["ab", "ba", "b"], &[1, 1, 1]).to_string().contains("same class"));
        for rows in [["ab"; 6], [""; 6], ["", "a", "ab", "ba", "b", "abc"]] {
            let outcome = accuracy(&method, &chars(&rows), &[0, 0, 0, 1, 1, 2]);
            assert!(matches!(outcome, Ok(0.0..=1.0) | Err(Error::Data(_))), "{method:?}");
        }

        let (_, rows, labels) = planted(60);
        let model = method.fit(&rows, &labels, None, &context).unwrap();
        let strange: Sequences = [vec![], vec![900, 901], vec![902, 903]].into_iter().collect();
        let scores = model.scores(&strange, &context).unwrap();
        assert!(scores.iter().all(|score| score.is_finite()), "{method:?}");
        assert_eq!(scores.row(1), scores.row(2), "unseen tokens match nothing");
        assert_eq!(model.scores(&Sequences::new(), &context).unwrap().dim(), (0, 3));
    }
}

#[test]
fn large_input_is_sampled_unless_exact_and_predicted_in_batches() {
    let count: Symbol = 16_500;
    let rows: Sequences = (0..count).map(|row| [row / 100, row % 100, row % 3]).collect();
    let labels: Vec<usize> = (0..count as usize).map(|row| row % 3).collect();
    let (method, context) =
        (Reference::new(FirstOfEachClass, SameEnd, ClassSums), Context::default());
    let model = method.fit(&rows, &labels, None, &context).unwrap();
    assert!(
        model.classifier_sampled
            && model.selector_sampled
            && model.notes()[0].to_string().contains("sample")
    );
    assert_eq!(model.predict(&rows, &context).unwrap(), labels);

    let context = context.with_exact(true);
    let model = method.fit(&rows, &labels, None, &context).unwrap();
    assert!(model.notes().is_empty());
    assert_eq!(model.pipeline.classifier.0.sum_axis(Axis(0)).sum(), count as f32);
}

#[test]
fn on_large_input_knn_gets_few_references_and_a_preset_can_be_exact() {
    let count: Symbol = 16_500;
    let rows: Sequences = (0..count).map(|row| [row % 3, 3 + row / 100, 3 + row % 100]).collect();
    let labels: Vec<usize> = (0..count as usize).map(|row| row % 3).collect();
    let (classifier, context) = (AnyClassifier::Knn(Knn::default()), Context::default());
    let method = Method::Reference(Reference { classifier, ..Reference::default() });
    let Ok(MethodModel::Reference(model)) = method.fit(&rows, &labels, None, &context) else {
        panic!("the fit failed");
    };
    assert!(model.pipeline.encoder.references().len() <= 256);
    let some = rows.select(&Vec::from_iter(0..300));
    assert_eq!(model.predict(&some, &context).unwrap(), labels[..300]);

    for (name, exact) in [("fsp", false), ("fsp", true), ("scip-har", false), ("scip-har", true)] {
        let Ok(Method::Preset(preset)) = name.parse() else { panic!("{name} is a preset") };
        let model = preset.fit(&rows, &labels, None, &context.clone().with_exact(exact)).unwrap();
        assert_eq!(model.notes().iter().any(|note| note.to_string().contains("sample")), !exact);
    }
}

#[test]
fn cancellation_stops_an_evaluation() {
    let ((_, rows, labels), stop) = (planted(30), Cancellation::default());
    stop.cancel();
    let context = Context::default().with_cancellation(stop);
    for method in methods() {
        let outcome = method.evaluate(&CrossValidation::default(), &rows, &labels, None, &context);
        assert!(matches!(outcome, Err(Error::Cancelled)), "{method:?}");
    }
}
