use rand::RngExt;
use seqlore_core::Rng;
use seqlore_events::{
    Classifier, Context, ContextTree, ContextTreeModel, Predict, Sequences, Symbol,
};

const EVENTS: Symbol = 5;

type Rule = fn(&[Symbol]) -> Symbol;

/// Every prefix of cases that follow `rule` four times in five, with the event after it.
fn prefixes(rng: &mut Rng, cases: usize, rule: Rule) -> (Sequences, Vec<usize>) {
    let (mut rows, mut labels) = (Sequences::new(), Vec::new());
    for _ in 0..cases {
        let mut case: Vec<Symbol> = (0..3).map(|_| rng.random_range(0..EVENTS)).collect();
        while case.len() < 14 {
            let next = if rng.random_bool(0.8) { rule(&case) } else { rng.random_range(0..EVENTS) };
            rows.push(&case);
            labels.push((next % EVENTS) as usize);
            case.push(next % EVENTS);
        }
    }
    (rows, labels)
}

/// The accuracy on new cases of the last event's rule, and of the whole tree.
fn accuracies(cases: usize, rule: Rule) -> [f64; 2] {
    let context = Context::default();
    let rng = &mut context.rng();
    let ((rows, labels), (new_rows, truth)) =
        (prefixes(rng, cases, rule), prefixes(rng, 500, rule));
    [ContextTree::LAST_EVENT, ContextTree::default()].map(|tree| {
        let model = tree.fit(&rows, &labels, None, &context).unwrap();
        let predicted = model.predict(&new_rows, &context).unwrap();
        predicted.iter().zip(&truth).filter(|(a, b)| a == b).count() as f64 / truth.len() as f64
    })
}

fn back(case: &[Symbol], places: usize) -> Symbol {
    case[case.len().saturating_sub(places + 1)]
}

#[test]
fn without_longer_memory_it_is_the_rule_of_the_last_event() {
    for cases in [20, 200, 2000] {
        let [last_event, tree] = accuracies(cases, |case| 2 * back(case, 0) + 1);
        assert_eq!(tree, last_event, "{cases} cases");
    }
}

/// No classifier can be right more than 84% of the time.
#[test]
fn it_learns_each_kind_of_longer_memory() {
    let rules: [Rule; 6] = [
        |case| back(case, 0) + back(case, 1),
        |case| back(case, 0) + back(case, 1) + back(case, 2),
        |case| back(case, 5) + 1,
        |case| back(case, 0) + case[0],
        |case| back(case, 0) + 1 + Symbol::from(case.iter().filter(|&&it| it == 2).count() > 1),
        |case| case.len() as Symbol / 2,
    ];
    for (number, rule) in rules.into_iter().enumerate() {
        let [last_event, tree] = accuracies(1000, rule);
        assert!(
            tree > 0.79 && tree > last_event + 0.1,
            "rule {number}: {tree} against {last_event}"
        );
    }
}

#[test]
fn a_model_explains_itself_and_is_checked_on_load() {
    let (alphabet, rows) = Sequences::from_words(["card check", "cash check", "card"]);
    let context = Context::default();
    let model = ContextTree::default().fit(&rows, &[0, 1, 1], Some(&[30.0; 3]), &context).unwrap();
    assert_eq!(model.explain(&alphabet, 1).classes[0][0].feature, "after card → check (100%)");
    let scores =
        model.scores(&Sequences::from(vec![vec![], vec![9, 1], vec![0, 2]]), &context).unwrap();
    assert!(scores.outer_iter().all(|row| (row.sum() - 1.0).abs() < 1e-6));

    let mut saved = serde_json::to_value(&model).unwrap();
    assert_eq!(serde_json::from_value::<ContextTreeModel>(saved.clone()).unwrap(), model);
    saved["nodes"][0]["children"][0][1] = 0.into();
    assert!(serde_json::from_value::<ContextTreeModel>(saved).is_err());
}
