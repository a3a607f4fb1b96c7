//! Models saved by every version of the format still open, and predict what they did then.

use std::fs;
use std::path::Path;

use seqlore::classification::{self, Reference, ReferenceModel};
use seqlore::classify::{KnnModel, PipelineModel, Svm, SvmModel};
use seqlore::kernels::{LcsJaccard, Levenshtein};
use seqlore::mining::PatternTree;
use seqlore::rand::RngExt;
use seqlore::select::{AllRows, ReferenceEncoderModel};
use seqlore::{
    Classes, Classifier, Clusters, Context, Fitted, Labeller, Model, Sequences, Similarity, Symbol,
    clustering, io,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const LIBRARY: &str = "../fixtures/models/v1-library";

fn check(path: &Path) {
    let model = Model::load(path).unwrap();
    // A model's name starts with that of the data that it was fitted on.
    let name = path.file_name().unwrap().to_str().unwrap();
    let new = match name.split('-').next() {
        Some(table @ ("wide" | "log" | "column")) => format!("{table}.new.csv"),
        Some("dna") => "dna.new.fa".to_owned(),
        _ => "new.txt".to_owned(),
    };
    let data = io::read(&[path.with_file_name(new)], &model.options()).unwrap();
    let names = model.fitted.label_names();
    let found = seqlore_tasks::predict::Request::default().run(&model, data, &Context::default());
    let found = found.unwrap().predictions;

    let expected = fs::read_to_string(path.with_extension("csv")).unwrap();
    assert_eq!(expected.lines().count(), found.labels.len() + 1);
    for (row, line) in expected.lines().skip(1).enumerate() {
        let cells: Vec<&str> = line.split(',').collect();
        assert_eq!(names[found.labels[row]], cells[1], "{}", path.display());
        if let Some(scores) = &found.scores {
            assert!(
                (scores[row] - cells[2].parse::<f32>().unwrap()).abs() < 1e-4,
                "{}",
                path.display()
            );
        }
    }
}

#[test]
fn every_saved_model_predicts_as_it_did() {
    for version in 1..=io::model::VERSION {
        let files = fs::read_dir(format!("../fixtures/models/v{version}"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let models: Vec<_> = files.filter(|path| io::model::is_model(path)).collect();
        assert!(models.len() >= 64, "version {version} has only {}", models.len());
        models.iter().for_each(|path| check(path));
    }
}

/// What release 0.1.0 itself said of its models, through the library.
fn said_by_the_release(file: &str) -> Map<String, Value> {
    serde_json::from_str(&fs::read_to_string(Path::new(LIBRARY).join(file)).unwrap()).unwrap()
}

/// Whether two values are equal, but for the last bits of their numbers.
fn agree(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Number(a), Value::Number(b)) => {
            (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 1e-4
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(name, a)| agree(a, &b[name]))
        }
        _ => ours == theirs,
    }
}

#[test]
fn every_model_of_format_1_explains_itself_as_it_did() {
    let expected = said_by_the_release("explanations.json");
    assert!(expected.len() > 25);
    for (name, expected) in expected {
        let model = Model::load(format!("../fixtures/models/v1/{name}.slm")).unwrap();
        let explanation = match &model.fitted {
            Fitted::Classifier(classes) => json!(classes.model.explain(&model.alphabet, 3)),
            Fitted::Clustering(Clusters { model: clustering::MethodModel::Tree(tree), .. }) => {
                json!(tree.rules(&model.alphabet, |cluster| cluster.to_string()))
            }
            _ => panic!("{name} had an explanation"),
        };
        assert!(agree(&explanation, &expected), "{name}: {explanation} was {expected}");
    }
}

/// A user's own similarity, whose field lies among ours in the file.
#[derive(Serialize, Deserialize)]
struct Agreement {
    least_length: usize,
}

impl Similarity for Agreement {
    fn score(&self, a: &[Symbol], b: &[Symbol]) -> f64 {
        let same = a.iter().zip(b).filter(|(a, b)| a == b).count();
        same as f64 / a.len().max(b.len()).max(self.least_length) as f64
    }
}

#[test]
fn models_that_users_saved_with_format_1_answer_as_they_did_and_can_be_saved_again() {
    fn check<F: Labeller + Serialize + DeserializeOwned>(kind: &str) {
        let old = Model::<F>::load_as(format!("{LIBRARY}/{kind}.slm"), kind).unwrap();
        let saved_again = io::model::from_bytes(&io::model::to_bytes(&old).unwrap()).unwrap();
        for model in [old, saved_again] {
            let new = io::read(&["../fixtures/models/v1/new.txt"], &model.options()).unwrap();
            let found = model.predict(&new.alphabet, new.sequences, &Context::default()).unwrap();
            let found = json!({"labels": found.labels, "scores": found.scores});
            assert!(agree(&found, &said_by_the_release("predictions.json")[kind]), "{kind}");
        }
    }
    check::<Classes<ReferenceModel<Agreement, SvmModel>>>("reference");
    check::<Classes<PipelineModel<ReferenceEncoderModel<Agreement>, KnnModel>>>("pipeline");
    check::<Classes<classification::auto::AutoModel>>("auto-classifier");
    check::<Clusters<clustering::auto::AutoModel>>("auto-clusterer");
    check::<Clusters<clustering::NTreeClusModel>>("ntreeclus");
    check::<Clusters<PatternTree>>("isct");
    check::<Clusters<clustering::NearestRow<Agreement>>>("ward");
}

/// The checksum is made right, so only the saved types' own checks stand in the way.
#[test]
fn a_model_with_any_byte_changed_is_refused_or_works() {
    let names = [
        "cluster-k-3-auto",
        "cluster-k-3-isct",
        "cluster-k-3-ntreeclus",
        "cluster-k-3-pam-om",
        "train-auto",
        "train-reference",
        "train-scip-ma",
        "train-tree",
    ];
    let (alphabet, rows) = Sequences::from_chars(["abcde", "", "edcbaabcz"]);
    for name in names {
        let model = Model::load(format!("../fixtures/models/v1/{name}.slm")).unwrap();
        let bytes = io::model::to_bytes(&model).unwrap();
        let mut rng = Context::default().rng();
        let mut refused = 0;
        for _ in 0..300 {
            let mut changed = bytes.clone();
            changed[rng.random_range(24..bytes.len())] = rng.random_range(0..=40);
            let checksum = crc32fast::hash(&changed[24..]);
            changed[20..24].copy_from_slice(&checksum.to_le_bytes());
            let Ok(model) = io::model::from_bytes::<Model>(&changed) else {
                refused += 1;
                continue;
            };
            if let Ok(found) = model.predict(&alphabet, rows.clone(), &Context::default()) {
                let names = model.fitted.label_names().len();
                assert!(
                    found.labels.iter().all(|&label| label < names || label == clustering::NOISE)
                );
            }
            if let Fitted::Classifier(classes) = &model.fitted {
                classes.model.explain(&model.alphabet, 3);
            }
        }
        assert!(refused > 0, "{name}");
    }
}

#[test]
fn a_model_of_other_parts_keeps_its_alphabet_and_its_kind() {
    type Own<S> = Model<Classes<ReferenceModel<S, SvmModel>>>;

    let (folder, context) = (tempfile::tempdir().unwrap(), Context::default());
    let path = folder.path().join("own.slm");
    let (alphabet, rows) = Sequences::from_words(["m n", "m n n", "y z", "y z z"]);
    let method = Reference::new(AllRows, LcsJaccard, Svm::default());
    let fitted = method.fit(&rows, &[0, 0, 1, 1], None, &context).unwrap();
    let model = Model::new(Classes::new(fitted, ["early", "late"]), alphabet, &context);
    model.save_as(&path, "jaccard").unwrap();

    let loaded = Own::<LcsJaccard>::load_as(&path, "jaccard").unwrap();
    let (alphabet, new) = Sequences::from_words(["y z", "z y z"]);
    assert_eq!(loaded.predict(&alphabet, new, &context).unwrap().labels, [1, 1]);

    let as_other = Own::<Levenshtein>::load_as(&path, "edits").err();
    for error in [as_other, Model::load(&path).err()] {
        let message = error.unwrap().to_string();
        assert!(message.contains("another kind") && message.contains("jaccard"), "{message}");
    }
}
