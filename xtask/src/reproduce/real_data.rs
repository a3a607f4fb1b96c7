//! The nTreeClus paper's proteins, coronavirus genomes and Austrian wages.

use anyhow::{Context as _, Result};
use seqlore::io::Options;
use seqlore::{Context, Sequences, labels, metrics};

use super::clusterers::Contender::{self, Auto, Rf, Tree};
use super::clusterers::{INDICES, best_k, print_scores};
use super::data::{self, Labelled};
use super::published;
use super::report::{Markdown, figure};
use super::study::Study;

/// That of the authors' program; the paper gives none.
const GENOME_WINDOW: usize = 99;

pub(super) fn proteins(study: &Study) -> Result<()> {
    let (sequence, label) = (Some("Sequence".into()), Some("Function [CC]".into()));
    let options = Options { sequence, label, ..Options::default() };
    let data = Labelled::of(data::read(study.args, "tables/protein.csv", &options)?)?;
    let mut found = Vec::new();
    for method in study.wanted(Contender::ALL) {
        let score = |context: &_| method.score(&data, Some(11), context);
        found.push((method, study.repeat(&format!("table-7/{method}"), 1, score)?));
    }
    print_scores("nTreeClus, Table 7: proteins", published::NTREECLUS_7, &found);
    Ok(())
}

pub(super) fn coronavirus(study: &Study) -> Result<()> {
    let options = Options { label: Some("file".into()), ..Options::default() };
    let data = data::read(study.args, "genomes", &options)?;
    let files = data.labels.as_ref().context("the genomes have no file names")?;
    let names: Vec<&str> = (0..data.sequences.len()).map(|row| files.name(row)).collect();
    let (groups, of_row) = Sequences::from_tokens(names.iter().map(|name| name.split('_').take(1)));
    let truth: Vec<usize> = of_row.symbols().iter().map(|&group| group as usize).collect();

    let title = format!("nTreeClus, section 3.6.1: the genomes in {} clusters", groups.len());
    let mut table = Markdown::new(title, ["Method", "ARI", "Each cluster's genomes, by group"]);
    let mut trees = Vec::new();
    for method in study.wanted([Rf, Auto, Tree]) {
        let runs = study.repeat(&format!("coronavirus/{method}"), 1, |context| {
            let found =
                method.fit(&data.sequences, Some(groups.len()), Some(GENOME_WINDOW), context)?;
            let tree = found.fit.details.dendrogram.as_ref();
            let newick = tree.map(|tree| tree.expand(&found.distinct.of_input)?.to_newick(&names));
            Ok((found.labels, newick.transpose()?))
        })?;
        for (clusters, newick) in runs {
            let describe = |members: &Vec<usize>| {
                let sizes =
                    labels::sizes(&labels::select(&truth, members), &vec![1.0; members.len()]);
                let parts = groups.tokens().iter().zip(sizes).filter(|(_, size)| *size > 0.0);
                Vec::from_iter(parts.map(|(group, size)| format!("{size} of {group}"))).join(" + ")
            };
            let contents = Vec::from_iter(labels::members(&clusters).iter().map(describe));
            let ari = metrics::agreement(&truth, &clusters, None)?.ari;
            table.row(method, [figure(ari), contents.join("; ")]);
            trees.extend(newick);
        }
    }
    table.print();
    for newick in trees {
        println!("\nRF's tree, in Newick format:\n\n```text\n{}\n```", newick.trim_end());
    }
    Ok(())
}

pub(super) fn wages(study: &Study) -> Result<()> {
    let options = Options { states: Some("1..".into()), header: Some(false), ..Options::default() };
    let data = data::read(study.args, "tables/wages.csv", &options)?;
    for method in study.wanted([Rf]) {
        let context = Context::default();
        let found = method.fit(&data.sequences, Some(2), Some(1), &context)?;
        let by_k = found.by_k(2..=10, found.distances()?, &context)?;
        let title = "nTreeClus, section 3.6.2: the number of wage clusters";
        let mut table = Markdown::new(title, ["k"]).and(2..=10).and(["Best", "Paper"]);
        for (index, paper, digits) in [(INDICES[0], 5, 3), (INDICES[1], 6, 0)] {
            let values =
                by_k.iter().map(|it| format!("{:.digits$}", index.1(it).unwrap_or(f64::NAN)));
            table.row(index.0, values.chain([best_k(&by_k, index), paper].map(|k| k.to_string())));
        }
        table.print();

        let title = "nTreeClus, section 3.6.2: share of each cluster's years at each wage level";
        let mut table = Markdown::new(title, ["Cluster", "Workers"]).and(data.alphabet.tokens());
        for k in [4, 5] {
            let clusters = labels::members(&found.distinct.expand(&found.cut(k)?));
            for (number, members) in clusters.iter().enumerate() {
                let (workers, mut years) =
                    (data.sequences.select(members), vec![0.0; data.alphabet.len()]);
                workers.symbols().iter().for_each(|&level| years[level as usize] += 1.0);
                let shares = years.iter().map(|years| years / workers.token_count() as f64);
                let cells = shares.map(|share| format!("{share:.2}"));
                let name = format!("{} of {k}", number + 1);
                table.row(name, [members.len().to_string()].into_iter().chain(cells));
            }
        }
        table.print();
    }
    Ok(())
}
