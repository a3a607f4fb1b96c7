//! One run of the command: what was asked for, the repeats kept on disk, and the tolerances.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::ops::RangeInclusive;

use anyhow::{Context as _, Result, ensure};
use seqlore::Context;
use seqlore::io::Output;
use serde::{Serialize, de::DeserializeOwned};

use super::Args;
use super::data::SETS;
use super::report::Markdown;

const QUICK_SETS: [&str; 4] = ["aslbu", "context", "question", "reuters"];
const QUICK_METHODS: [&str; 6] = ["RF", "RF+position", "ISCT", "R-A", "R-MHT", "R-GAHC"];

pub(super) struct Study<'a> {
    pub(super) args: &'a Args,
    /// The methods that some table offered, to catch a misspelt `--method`.
    offered: RefCell<BTreeSet<String>>,
    checks: RefCell<Vec<Check>>,
}

struct Check {
    what: String,
    value: f64,
    allowed: RangeInclusive<f64>,
}

impl<'a> Study<'a> {
    pub(super) fn new(args: &'a Args) -> Self {
        Self { args, offered: RefCell::default(), checks: RefCell::default() }
    }

    /// The benchmark sets that were asked for.
    pub(super) fn sets(&self) -> Vec<&'static str> {
        let asked = &self.args.set;
        let wanted = |set: &&str| asked.is_empty() || asked.iter().any(|name| name == set);
        if self.args.quick { QUICK_SETS.into() } else { SETS.into_iter().filter(wanted).collect() }
    }

    /// Whether the sets are those for which tolerances are stated: all, or the quick ones.
    pub(super) fn has_stated_sets(&self) -> bool {
        self.args.quick || self.sets() == SETS
    }

    /// Those of `methods` that were asked for.
    pub(super) fn wanted<M: ToString>(&self, methods: impl IntoIterator<Item = M>) -> Vec<M> {
        let asked = &self.args.method;
        let is_wanted = |method: &M| {
            let name = method.to_string();
            self.offered.borrow_mut().insert(name.clone());
            if self.args.quick {
                return QUICK_METHODS.contains(&name.as_str());
            }
            asked.is_empty() || asked.iter().any(|asked| asked.eq_ignore_ascii_case(&name))
        };
        methods.into_iter().filter(is_wanted).collect()
    }

    /// The outcomes of up to `in_paper` repeats of the experiment `name`, each with its own seed.
    pub(super) fn repeat<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        in_paper: usize,
        mut work: impl FnMut(&Context) -> Result<T>,
    ) -> Result<Vec<T>> {
        let asked =
            if self.args.quick { 1 } else { self.args.repeats.map_or(in_paper, Into::into) };
        let mut outcomes = Vec::new();
        for repeat in 0..in_paper {
            let file =
                self.args.results.as_ref().map(|to| to.join(format!("{name}/{repeat}.json")));
            if let Some(file) = file.as_ref().filter(|file| file.exists()) {
                let kept = serde_json::from_slice(&fs::read(file)?);
                outcomes.push(kept.with_context(|| format!("delete {}", file.display()))?);
            } else if repeat < asked {
                let outcome = work(&Context::default().derive("repeat", repeat));
                let outcome = outcome.with_context(|| format!("{name}, repeat {repeat}"))?;
                if let Some(file) = file {
                    file.parent().map(fs::create_dir_all).transpose()?;
                    let mut output = Output::create(file)?;
                    output.write_all(&serde_json::to_vec(&outcome)?)?;
                    output.finish()?;
                }
                outcomes.push(outcome);
            }
        }
        Ok(outcomes)
    }

    /// Holds `value` to a stated range. `--quick` is a small sample, and widens it by `slack`.
    pub(super) fn check(&self, what: String, value: f64, range: RangeInclusive<f64>, slack: f64) {
        let slack = if self.args.quick { slack } else { 0.0 };
        let allowed = (range.start() - slack).max(-1.0)..=(range.end() + slack).min(1.0);
        self.checks.borrow_mut().push(Check { what, value, allowed });
    }

    /// Prints the tolerances, and fails if one was missed.
    pub(super) fn finish(self) -> Result<()> {
        let offered = Vec::from_iter(self.offered.take());
        for asked in &self.args.method {
            let known = offered.iter().any(|name| name.eq_ignore_ascii_case(asked));
            ensure!(known, "these tables have no method {asked:?}, only {}", offered.join(", "));
        }
        let checks = self.checks.take();
        if checks.is_empty() {
            println!("\nNo tolerance is stated for this choice of tables, sets and methods.");
        }
        let mut table = Markdown::new("Tolerances", ["Figure", "Ours", "Allowed", "Verdict"]);
        let mut missed = 0;
        for Check { what, value, allowed } in checks {
            let met = allowed.contains(&value);
            missed += usize::from(!met);
            let allowed = format!("{:.3} to {:.3}", allowed.start(), allowed.end());
            let verdict = if met { "met" } else { "**missed**" };
            table.row(what, [format!("{value:.3}"), allowed, verdict.into()]);
        }
        table.print();
        ensure!(missed == 0, "tolerances missed: {missed}");
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use super::*;

    #[test]
    fn a_missed_tolerance_or_an_unknown_method_fails() {
        let passes = |quick, value| {
            let args = Args { quick, ..Args::default() };
            let study = Study::new(&args);
            study.check("ARI".into(), value, 0.5..=0.6, 0.1);
            study.finish().is_ok()
        };
        assert!(passes(false, 0.55) && passes(true, 0.45));
        assert!(!passes(false, 0.45) && !passes(true, 0.35) && !passes(false, f64::NAN));

        let args = Args { method: vec!["rf".into(), "fr".into()], ..Args::default() };
        let study = Study::new(&args);
        assert_eq!(study.wanted(["DT", "RF"]), ["RF"]);
        assert!(study.finish().unwrap_err().to_string().contains("\"fr\""));
    }

    #[test]
    fn a_run_resumes_from_the_kept_repeats() {
        let folder = tempfile::tempdir().unwrap();
        let run = |repeats| {
            let (results, repeats) = (Some(folder.path().into()), NonZeroUsize::new(repeats));
            let (args, mut calls) = (Args { results, repeats, ..Args::default() }, 0);
            let seeds = Study::new(&args).repeat("set/method", 3, |context| {
                calls += 1;
                Ok(context.seed())
            });
            (seeds.unwrap(), calls)
        };
        let ((first, _), (all, calls)) = (run(2), run(9));
        assert_eq!((&all[..2], all.len(), calls), (&first[..], 3, 1));
        assert_eq!(run(1), (all, 0));
    }
}
