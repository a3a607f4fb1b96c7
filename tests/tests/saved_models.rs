//! Models saved by every version of the format still open, and predict what they did then.

use std::fs;
use std::path::Path;

use seqlore::io::{self, Options};
use seqlore::{Context, Fitted, Model};

fn check(path: &Path) {
    let model = Model::load(path).unwrap();
    let options = Options { like: model.layout.clone(), ..Options::default() };
    let data = io::read(&[path.with_file_name("new.txt")], &options).unwrap();
    let found = model.predict(&data.alphabet, data.sequences, &Context::default()).unwrap();

    let expected = fs::read_to_string(path.with_extension("csv")).unwrap();
    assert_eq!(expected.lines().count(), found.labels.len() + 1);
    for (row, line) in expected.lines().skip(1).enumerate() {
        let cells: Vec<&str> = line.split(',').collect();
        let label = match &model.fitted {
            Fitted::Classifier { classes, .. } => classes[found.labels[row]].clone(),
            Fitted::Clustering { .. } => (found.labels[row] + 1).to_string(),
        };
        assert_eq!(label, cells[1], "{}", path.display());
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
        assert!(models.len() >= 40, "version {version} has only {}", models.len());
        models.iter().for_each(|path| check(path));
    }
}
