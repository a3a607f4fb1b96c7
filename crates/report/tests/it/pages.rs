use seqlore_core::{Alphabet, Condensed, Context, Result, Sequences, labels};
use seqlore_report::plots::Compared;
use seqlore_report::{
    ClassifierReport, ClusterSummary, ClusteringReport, Column, Report, Run, Source,
};

/// The page of given clusters, of which the first 1,200 rows were compared.
fn page(source: Source, labels: &[usize], column: &str) -> Result<Report> {
    let compared: Vec<usize> = (0..labels.len().min(1200)).collect();
    let distances =
        Condensed::from_fn(compared.len(), |i, j| labels[i].abs_diff(labels[j]) as f32)?;
    let ones = vec![1.0; compared.len()];
    let summary = |rows: Vec<usize>| ClusterSummary {
        medoid: rows[0],
        silhouette: Some(1.0),
        stability: None,
        patterns: &[],
    };
    let report = ClusteringReport {
        source,
        run: Run { command: Some(column.into()), notes: vec![column.into()], ..Run::default() },
        labels,
        clusters: labels::members(labels).into_iter().map(summary).collect(),
        silhouette: Some(1.0),
        distance: "test",
        compared: Compared {
            distances: &distances,
            labels: &labels[..ones.len()],
            weights: &ones,
            silhouettes: &ones,
        },
        compared_rows: &compared,
        findings: Vec::new(),
        by_k: &[],
        criterion: None,
        dendrogram: None,
        tree: None,
        fidelity: None,
        agreement: None,
        columns: vec![Column { name: column, values: vec![column; labels.len()] }],
    };
    report.render(&Context::default())
}

#[test]
fn users_text_stays_text() {
    let odd = "<u>&\"'\u{1}\u{202e}";
    let (alphabet, rows) = Sequences::from_tokens([[odd, odd], [odd, "a"]]);
    let source = Source { ids: Some(&[odd, odd]), ..Source::new(&alphabet, &rows) };
    let Report { html, plots, .. } = page(source, &[0, 1], odd).unwrap();
    assert!(html.contains(r"&lt;u&gt;&amp;&quot;&#39;\u{1}\u{202e}"));
    for text in plots.iter().map(|(_, plot)| plot.to_svg()).chain([html.clone()]) {
        assert!(!text.contains("<u>") && !text.contains(['\u{1}', '\u{202e}']));
    }
    let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    assert!(plots.iter().all(|(name, _)| is_plain(name)));
}

#[test]
fn one_row_and_empty_rows_make_a_page() {
    for rows in [&["a"][..], &[""], &["", ""], &["", "ab"]] {
        let (alphabet, sequences) = Sequences::from_chars(rows.iter().copied());
        let html =
            page(Source::new(&alphabet, &sequences), &vec![0; rows.len()], "c").unwrap().html;
        assert!(html.contains("1 cluster in") && !html.contains("NaN"), "{rows:?}");
    }
}

#[test]
fn a_page_of_much_noise_in_many_clusters_stays_small() {
    let alphabet = Alphabet::from((0..9).map(|state| state.to_string()).collect::<Vec<_>>());
    let noise = |at: u64| (at.pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as u32 % 9;
    let row = |row: u64| (0..100).map(|at| noise(100 * row + at)).collect::<Vec<_>>();
    let rows: Sequences = (0..30_000).map(row).collect();
    let labels: Vec<usize> = (0..rows.len()).map(|row| row % 200).collect();
    let report = page(Source::new(&alphabet, &rows), &labels, "c").unwrap();
    assert!(report.html.contains("id=\"cluster-200\"") && report.html.contains("180 smaller"));
    assert!(report.plots.iter().any(|(name, _)| name == "cluster-20-index"));
    assert!(report.html.len() < 4 << 20, "{}", report.html.len());
}

#[test]
fn parts_that_do_not_belong_together_are_refused() {
    let (alphabet, rows) = Sequences::from_chars(["ab", "ba"]);
    let source = Source::new(&alphabet, &rows);
    assert!(page(source, &[0, 1, 1], "c").is_err());
    assert!(page(Source { ids: Some(&["one"]), ..source }, &[0, 1], "c").is_err());
    assert!(page(Source { alphabet: &Alphabet::new(), ..source }, &[0, 1], "c").is_err());
    assert!(page(Source { weights: Some(&[1.0, f64::NAN]), ..source }, &[0, 1], "c").is_err());

    let classifier = ClassifierReport {
        source,
        run: Run::default(),
        classes: &["x".into(), "y".into()],
        labels: &[0, 1],
        evaluation: None,
        evidence: vec![vec![("starts with a", 1.0)]],
        evidence_legend: "rules",
        tree: None,
    };
    assert!(classifier.render().unwrap().html.contains("starts with a"));
    assert!(ClassifierReport { labels: &[0, 2], ..classifier }.render().is_err());
}
