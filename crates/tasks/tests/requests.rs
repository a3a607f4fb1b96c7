//! Requests as a front end other than the command would send them.

use seqlore::{Alphabet, Context, Model, io};
use seqlore_tasks::methods::{
    ClassifierName, ClustererName, ClustererOptions, EncoderName, MeasureOptions,
};
use seqlore_tasks::{Options, cluster, embed, evaluate, inspect, mine, train};
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

fn request<R: DeserializeOwned>(settings: Value) -> R {
    from_value(settings).unwrap()
}

fn data() -> io::Data {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("days.txt");
    let rows = (0..24).map(|row| match row % 2 {
        0 => format!("busy\t{}rest\n", "work ".repeat(1 + row / 2)),
        _ => format!("idle\t{}sleep\n", "play ".repeat(1 + row / 2)),
    });
    std::fs::write(&path, String::from_iter(rows)).unwrap();
    io::read(&[path], &io::Options::default()).unwrap()
}

#[test]
fn a_request_takes_values_or_their_text_and_gives_values_back() {
    let typed = json!({"folds": "3", "method": "dsp", "min_support": "25%", "exact": "true", "repeats": null});
    let values = json!({"folds": 3, "exact": true, "method": "dsp", "min_support": 0.25});
    assert_eq!(json!(request::<evaluate::Request>(typed)), values);
    assert_eq!(json!(request::<evaluate::Request>(values.clone())), values);
    let unusual = json!({"min_support": "7.5%", "effort": "inf"});
    assert_eq!(json!(request::<mine::Request>(unusual.clone())), unusual);
}

#[test]
fn a_wrong_setting_is_named() {
    for (settings, cause) in [
        (json!({"tres": 3}), "no option \"tres\""),
        (json!({"trees": -1}), "trees: give a whole number"),
        (json!({"k": "8..2"}), "k: give a number, or a range"),
        (json!({"method": "kmeans"}), "method: \"kmeans\" is not one of auto"),
    ] {
        let error = from_value::<cluster::Request>(settings).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_option_that_would_be_ignored_is_refused_with_the_method_that_takes_it() {
    let cluster =
        |settings| request::<cluster::Request>(settings).check().map_err(|error| error.to_string());
    assert_eq!(
        cluster(json!({"score": "gini"})).unwrap_err(),
        r#"score has no effect on method="auto"; use method="isct""#
    );
    assert!(cluster(json!({"method": "isct", "trees": 3})).is_err());
    assert_eq!(cluster(json!({"method": "isct", "guide": "ntreeclus", "trees": 3})), Ok(()));

    let train =
        |settings| request::<train::Request>(settings).check().map_err(|error| error.to_string());
    assert!(
        train(json!({"method": "reference", "alpha": 0.1})).unwrap_err().contains("featuremine")
    );
    assert_eq!(train(json!({"select": "mht", "alpha": 0.1})), Ok(()));
    assert!(
        train(json!({"classifier": "knn", "svm_cost": 2}))
            .unwrap_err()
            .ends_with("with these options")
    );
    assert!(
        train(json!({"method": "scip-ma", "classifier": "nb"}))
            .unwrap_err()
            .starts_with("classifier has no")
    );
    assert!(
        train(json!({"method": "fsp", "min_growth": 2})).unwrap_err().starts_with("min_growth:")
    );
}

#[test]
fn every_name_builds_a_method() {
    for name in ClustererName::ALL {
        request::<cluster::Request>(json!({"method": name.name()})).check().unwrap();
    }
    for name in EncoderName::ALL {
        request::<embed::Request>(json!({"encoder": name.name()})).check().unwrap();
    }
    let names = Vec::from_iter(ClassifierName::all().map(ClassifierName::name));
    assert_eq!(names, Vec::from_iter(seqlore::classification::Method::names()));
    for name in names {
        request::<train::Request>(json!({"method": name})).check().unwrap();
    }
}

#[test]
fn the_defaults_that_a_measure_shows_are_its_own() {
    let resolved = |settings| {
        let method = request::<ClustererOptions>(settings).resolve(&mut Alphabet::new());
        method.ok().map(|(method, _)| format!("{method:?}"))
    };
    let catalogue = MeasureOptions::catalogue();
    let mut checked = 0;
    for option in &catalogue {
        let Some(default) = option.default.as_ref().filter(|text| !text.contains(' ')) else {
            continue;
        };
        for measure in catalogue[0].choices.iter().map(|choice| choice.name) {
            if let Some(given) = resolved(json!({"measure": measure, option.name: default})) {
                assert_eq!(Some(given), resolved(json!({"measure": measure})), "{}", option.name);
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 11);
}

#[test]
fn a_saved_model_holds_a_request_that_makes_it_again() {
    let (data, context) = (data(), Context::seeded(3));
    let costs = json!({"file": null, "states": ["play", "rest", "sleep", "work"],
        "costs": [[0.0, 1.0, 2.0, 2.0], [1.0, 0.0, 1.0, 2.0], [2.0, 1.0, 0.0, 2.0], [2.0, 2.0, 2.0, 0.0]]});
    for (asked, recorded) in [
        (json!({"k": 2, "method": "isct", "score": "gini"}), json!({"score": "gini"})),
        (
            json!({"k": "2..3", "trees": 3}),
            json!({"method": "ntreeclus", "trees": 3, "compare": "cosine"}),
        ),
        (json!({"measure": "om", "costs": costs}), json!({"method": "ward", "costs": costs})),
    ] {
        let first = request::<cluster::Request>(asked).run(&data, &context).unwrap();
        let bytes = io::model::to_bytes(&first.model(&context).unwrap()).unwrap();
        let model: Model = io::model::from_bytes(&bytes).unwrap();
        let saved = inspect::model(&model, io::model::VERSION).request.unwrap();
        for (name, value) in recorded.as_object().unwrap() {
            assert_eq!(&saved[name], value);
        }
        let again = cluster::Request::from_settings(saved).unwrap().run(&data, &context).unwrap();
        assert_eq!(io::model::to_bytes(&again.model(&context).unwrap()).unwrap(), bytes);
    }
}
