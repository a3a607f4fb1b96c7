//! With `seqlore-mining` as the only dependency: mines patterns, and fits rules to labels.

#![allow(clippy::print_stdout)]

use seqlore_mining::{Context, Keep, Miner, Result, Sequences, Support, TreeGrower};

fn main() -> Result<()> {
    let visits = ["look cart pay", "look look cart help pay", "look help quit", "help look quit"];
    let ((alphabet, rows), context) = (Sequences::from_words(visits), Context::default());

    let miner = Miner { min_length: 2, keep: Keep::Closed, ..Miner::frequent(Support::Count(2.0)) };
    let found = miner.mine(&rows, None, &context)?;
    for (pattern, support) in found.iter() {
        println!("{support} visits hold {}", miner.gaps.describe(pattern, &alphabet));
    }
    assert!(found.iter().any(|(pattern, _)| alphabet.join(pattern, " ") == "look cart pay"));

    let (classes, labels) = (["bought", "left"], [0, 0, 1, 1]);
    let built = TreeGrower::leaves(2).grow(&rows, &labels, None, &context)?;
    println!("{}", built.tree.rules(&alphabet, |label| classes[label].to_owned()));
    assert_eq!(built.labels, labels);
    Ok(())
}
