//! The jobs that go through the command line.

use anyhow::Result;

use crate::ranking::Work::{self, Cells, Numbers, Pairs, Tokens};
use crate::runner::{Run, Runner};
use crate::shapes::Input;

/// `K` is the number of classes. A `predict` reads the model that its flags name after `of`.
pub(crate) const ALL: &[(&str, Work)] = &[
    ("inspect", Tokens),
    ("cluster", Cells),
    ("cluster -k K --report page.html", Cells),
    ("cluster --method tree -k K", Cells),
    ("cluster --method ntreeclus", Pairs),
    ("cluster --method isct", Pairs),
    ("cluster --method isct -k K", Pairs),
    ("cluster --method ward", Cells),
    ("cluster --method pam", Cells),
    ("cluster --method pam --measure om -k K", Numbers),
    ("train --save model", Tokens),
    ("train --save model --report page.html", Tokens),
    ("train --save model --method reference", Cells),
    ("train --save model --method tree", Tokens),
    ("train --save model --method dsp", Tokens),
    ("evaluate", Tokens),
    ("evaluate --method reference", Cells),
    ("predict of train", Tokens),
    ("predict of train --classifier knn", Cells),
    ("predict of cluster --method ntreeclus -k K", Pairs),
    ("mine --top 1000", Tokens),
    ("mine --top 1000 --max-gap 2", Tokens),
    ("mine --top 1000 --closed", Tokens),
    ("distance -o out.npy", Cells),
    ("distance -o out.csv", Cells),
    ("embed --long -o out.csv", Tokens),
    ("embed --long -o out.csv --encoder ntreeclus", Tokens),
    ("embed -o out.npy --encoder reference", Cells),
    ("embed -o out.npy --encoder subsequences", Tokens),
    ("embed -o out.npy --encoder patterns", Tokens),
];

pub(crate) fn run(runner: &Runner, command: &str, input: &Input) -> Result<Run> {
    let command = command.replace('K', &input.size.classes.to_string());
    let Some(fit) = command.strip_prefix("predict of ") else {
        return runner.command(&command, input);
    };
    let fitted = runner.command(&format!("{fit} --save model"), input)?;
    if fitted.failure.is_some() {
        return Ok(fitted);
    }
    runner.command("predict model -o out.csv", input)
}
