//! With `seqlore-kernels` as the only dependency: finds the known row nearest to each new one.

#![allow(clippy::print_stdout)]

use seqlore_kernels::{Context, Levenshtein, Result, Sequences, levenshtein, pairwise};

fn main() -> Result<()> {
    let (alphabet, known) = Sequences::from_words(["look cart pay", "help call", "look quit"]);
    assert_eq!(levenshtein(&known[0], &known[2]), 2);

    // Rows can be compared only in one alphabet. A token that it lacks matches nothing.
    let (their_alphabet, mut new) = Sequences::from_words(["help chat call", "look cart cart pay"]);
    alphabet.adopt(&their_alphabet, &mut new);

    let edits = pairwise::cross_distances(&Levenshtein, &known, &new, &Context::default())?;
    let mut found = Vec::new();
    for (row, edits) in edits.outer_iter().enumerate() {
        let nearest = (0..known.len()).min_by(|&a, &b| edits[a].total_cmp(&edits[b])).unwrap_or(0);
        println!("row {row} is nearest to {}", alphabet.join(&known[nearest], " "));
        found.push(nearest);
    }
    assert_eq!(found, [1, 0]);
    Ok(())
}
