//! SVG plots and an offline HTML report for seqlore's results.
