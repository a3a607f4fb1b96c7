use seqlore_core::{Alphabet, Sequences};
use seqlore_metrics::Confusion;
use seqlore_mining::{Node, PatternTree, Split, Test};
use seqlore_report::plots::{self, States};
use seqlore_report::{Palette, RowOrder, StateStyle, Style};

use crate::{outline, texts};

fn states(rows: &[&str], weights: Option<&[f64]>) -> States {
    let (alphabet, rows) = Sequences::from_chars(rows.iter().copied());
    States::new(&alphabet, &rows, &vec![0; rows.len()], weights).unwrap()
}

#[test]
fn state_plots_follow_the_weights() {
    let states = states(&["aab", "b"], Some(&[4.0, 1.0]));
    let [a, b] = [0, 1].map(|state| states.palette().colour(state));

    // `b` lies at the bottom with 20%, 0% and 80%; with `a` on top, 100%, 80% and 80%.
    let svg = states.distribution(0).to_svg();
    assert_eq!(outline(&svg, &format!("fill=\"{b}\"")), "M0 100V80h1V100h1V20h1V100z");
    assert_eq!(outline(&svg, &format!("fill=\"{a}\"")), "M0 100V0h1V20h2V100z");

    let svg = states.index(0).unwrap().to_svg();
    assert_eq!(outline(&svg, &format!("fill=\"{a}\"")), "M0 0h2v120H0z");
    assert_eq!(texts(&states.transitions(0).to_svg())[1..], ["a\u{200e} → b", "0.80"]);
}

#[test]
fn state_plots_do_not_depend_on_row_order() {
    let mut rows = ["abba", "aaab", "bbba", "ab", "", "aaab", "bab"];
    let first = states(&rows, None).index(0).unwrap();
    rows.reverse();
    assert_eq!(first, states(&rows, None).index(0).unwrap());
}

#[test]
fn of_too_many_states_the_rare_share_one_grey() {
    let states = states(&["aabbccddeeffgghhiijklmnopqrstu"], None);
    let colours: Vec<_> = (0..21).map(|state| states.palette().colour(state)).collect();
    assert_eq!(colours[9], colours[20]);
    assert_eq!(colours.iter().collect::<std::collections::BTreeSet<_>>().len(), 10);
    assert!(texts(&states.distribution(0).to_svg()).ends_with(&["h", "i", "other"]));
}

#[test]
fn a_state_keeps_its_colour_however_common_it_is() {
    let [one, other] = ["aaaabbbccdefghijkl", "abcdefghiijjjkkkkl"].map(|row| {
        let states = states(&[row], None);
        Vec::from_iter((0..12).map(|state| states.palette().colour(state).to_owned()))
    });
    assert_eq!(one, other);
    assert_eq!(std::collections::BTreeSet::from_iter(one).len(), 12);
}

fn styled(rows: &[&str], style: &Style) -> States {
    let (alphabet, rows) = Sequences::from_chars(rows.iter().copied());
    States::styled(&alphabet, &rows, &vec![0; rows.len()], None, style).unwrap()
}

#[test]
fn a_style_orders_labels_and_colours_the_states() {
    let (label, colour) = (Some("Work".into()), Some("#0072B2".parse().unwrap()));
    let listed = ["c", "b"].map(StateStyle::new);
    let states = [&listed[..], &[StateStyle { label, colour, ..StateStyle::new("w") }]].concat();
    let style = Style { states, time_title: Some("Age".into()), ..Style::default() };
    let all = styled(&["abcw"], &style);
    assert!(texts(&all.distribution(0).to_svg()).ends_with(&["Age", "c", "b", "Work", "a"]));
    let colours = Vec::from_iter((0..4).map(|state| all.palette().colour(state)));
    assert_eq!(colours[3], "#0072b2");
    assert_eq!(std::collections::BTreeSet::from_iter(&colours).len(), 4);
    // A subgroup that lacks states keeps the colours of the others.
    assert_eq!(styled(&["bw"], &style).palette().colour(0), colours[1]);
}

#[test]
fn an_index_plot_shows_every_row_in_the_chosen_order() {
    let starts_of_c = |order: RowOrder| {
        let states = styled(
            &["ba", "ac", "cb", "bb"],
            &Style { order, every_row: true, ..Style::default() },
        );
        let (svg, c) = (states.index(0).unwrap().to_svg(), states.palette().colour(2));
        let marks = outline(&svg, &format!("fill=\"{c}\"")).split(['M', 'h']).skip(1).step_by(2);
        marks.collect::<Vec<_>>().join(", ")
    };
    assert_eq!(starts_of_c(RowOrder::FromStart), "1 0, 0 150000");
    assert_eq!(starts_of_c(RowOrder::FromEnd), "0 100000, 1 150000");
    let ranked = RowOrder::Ranked { name: "age".into(), ranks: vec![7, 3, 0, 7] };
    assert_eq!(starts_of_c(ranked), "0 0, 1 50000");
}

#[test]
fn an_axis_of_months_has_a_tick_each_year() {
    let months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(' ');
    let names =
        (93..97).flat_map(|year| months.clone().map(move |month| format!("{month}.{year}")));
    let states = states(&[&"a".repeat(48)], None).with_positions(&Vec::from_iter(names));
    let ticks = ["time", "Jan.93", "Jan.94", "Jan.95", "Jan.96", "a"];
    assert!(texts(&states.distribution(0).to_svg()).ends_with(&ticks));
}

#[test]
fn positions_suit_timelines_but_not_genomes_or_text() {
    assert!(states(&["abc", "acb"], None).suits_positions());
    assert!(states(&[&("a".repeat(5000) + &"b".repeat(5000))], None).suits_positions());
    let text: String = ('\u{4e00}'..'\u{4e60}').collect();
    for row in ["ACGT".repeat(100), text, String::new()] {
        let states = states(&[&row], None);
        assert!(!states.suits_positions() && !states.suits_transitions());
    }
}

#[test]
fn a_cross_table_adds_weights_and_orders_numbers() {
    let weights = [1.0, 2.0, 0.5, 4.0];
    let plot = plots::cross_table("age", &["10", "9", "10", ""], &[0, 1, 0, 1], Some(&weights));
    let svg = plot.unwrap().to_svg();
    assert_eq!(texts(&svg)[3..], ["1", "2", "9", "2", "10", "1.5", "(none)", "4"]);
    assert!(plots::cross_table("age", &["1"], &[0, 0], None).is_err());
}

#[test]
fn many_numbers_become_ranges() {
    let numbers: Vec<String> = (1..=60).map(|number| number.to_string()).collect();
    let values: Vec<&str> = numbers.iter().map(String::as_str).collect();
    let svg = plots::cross_table("age", &values, &[0; 60], None).unwrap().to_svg();
    assert_eq!(texts(&svg)[4..8], ["1 to 10", "10", "11 to 20", "10"]);
}

#[test]
fn a_large_confusion_matrix_keeps_the_classes_that_are_confused() {
    let truth: Vec<usize> = (0..200).collect();
    let predicted: Vec<usize> = truth.iter().map(|&class| class.min(198)).collect();
    let names: Vec<String> = truth.iter().map(|class| format!("c{class}")).collect();
    let confusion = Confusion::new(&truth, &predicted, None).unwrap();
    let svg = plots::confusion(&confusion, &names, 1).unwrap().to_svg();
    assert!(texts(&svg).ends_with(&["c198", "1", "c199", "1", "176 others", "176"]));
}

#[test]
fn a_deep_tree_is_folded() {
    let node = |split| Node { split, weight: 1.0, label: 0, label_weights: vec![1.0] };
    let test = |at: usize| Split { test: Test::Gapped(vec![0]), yes: 2 * at + 1, no: 2 * at + 2 };
    let chain = (0..500).flat_map(|at| [node(Some(test(at))), node(None)]).chain([node(None)]);
    let tree = PatternTree::new(chain.collect()).unwrap();
    let alphabet = Alphabet::from(vec!["a".to_owned()]);
    let svg = plots::pattern_tree(&tree, &alphabet, &Palette::of_clusters(&[1.0])).to_svg();
    let times = |words: &str| texts(&svg).iter().filter(|&&text| text == words).count();
    assert_eq!(["a", "yes", "Cluster 1", "more tests"].map(times), [63, 63, 63, 1]);
}

#[test]
fn indices_that_are_flat_or_not_finite_still_draw() {
    for value in [0.0, 7.0, -1e300, f64::NAN, f64::INFINITY] {
        let svg = plots::by_k("index", &[(2, value), (3, value)], 2).to_svg();
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{value}");
    }
    assert!(plots::by_k("index", &[], 2).to_svg().ends_with("</svg>\n"));
}

#[test]
fn a_mark_of_a_missing_value_leaves_numbers_in_ranges() {
    let numbers: Vec<String> = (1..=60).map(|number| number.to_string()).collect();
    let values: Vec<&str> = numbers.iter().map(String::as_str).chain(["NaN", "."]).collect();
    let svg = plots::cross_table("age", &values, &[0; 62], None).unwrap().to_svg();
    for line in [">1 to 10<", ">51 to 60<", ">NaN<", ">.<"] {
        assert!(svg.contains(line), "{line}");
    }
}
