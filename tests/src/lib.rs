//! Whole-method and plug-in tests live in `tests/`. This file makes doctests of the manual's snippets.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        $(#[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {})*

        #[test]
        fn every_page_is_listed() {
            for page in std::fs::read_dir("../docs").unwrap() {
                let path = format!("docs/{}", page.unwrap().file_name().display());
                assert!(!path.ends_with(".md") || [$($path),*].contains(&path.as_str()), "{path}");
            }
        }
    };
}

pages! {
    readme: "README.md",
    architecture: "docs/architecture.md",
    auto_classifier: "docs/auto-classifier.md",
    auto_clusterer: "docs/auto-clusterer.md",
    choosing: "docs/choosing.md",
    classification: "docs/classification.md",
    cli: "docs/cli.md",
    clustering: "docs/clustering.md",
    components: "docs/components.md",
    event_logs: "docs/event-logs.md",
    dna: "docs/dna.md",
    forest_encoder: "docs/forest-encoder.md",
    indices: "docs/indices.md",
    input: "docs/input.md",
    life_courses: "docs/life-courses.md",
    matrix_methods: "docs/matrix-methods.md",
    measures: "docs/measures.md",
    mining: "docs/mining.md",
    model_file: "docs/model-file.md",
    performance: "docs/performance.md",
    reports: "docs/reports.md",
    reproduction: "docs/reproduction.md",
    search: "docs/search.md",
}
