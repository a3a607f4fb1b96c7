//! Models saved by every version of the format still open, and predict what they did then.

use std::fs;
use std::path::Path;

use seqlore::classification::{Reference, ReferenceModel};
use seqlore::classify::{Svm, SvmModel};
use seqlore::io;
use seqlore::kernels::{LcsJaccard, Levenshtein};
use seqlore::select::AllRows;
use seqlore::{Classes, Classifier, Context, Labeller, Model, Sequences};

fn check(path: &Path) {
    let model = Model::load(path).unwrap();
    // A model's name starts with that of the data that it was fitted on.
    let name = path.file_name().unwrap().to_str().unwrap();
    let new = match name.split('-').next() {
        Some(table @ ("wide" | "log" | "column")) => format!("{table}.new.csv"),
        _ => "new.txt".to_owned(),
    };
    let data = io::read(&[path.with_file_name(new)], &model.options()).unwrap();
    let names = model.fitted.label_names();
    let found = model.predict(&data.alphabet, data.sequences, &Context::default()).unwrap();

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
