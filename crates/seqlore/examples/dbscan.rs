//! A clustering method of one's own, through `Job`, the report and the model file. DBSCAN (Ester et
//! al., 1996) chooses its number of clusters, leaves rows as noise, and keeps no distance matrix.

#![allow(clippy::print_stdout)]

use seqlore::clustering::{Assign, ClusterMethod, Fit, Job, NOISE};
use seqlore::kernels::Levenshtein;
use seqlore::reporting::Reporter;
use seqlore::{Clusters, Context, Model, Result, Sequences, Similarity, Symbol, io, labels};
use serde::{Deserialize, Serialize};

struct Dbscan {
    radius: f64,
    min_weight: f64,
}

/// A new row joins the first core row within the radius.
#[derive(Serialize, Deserialize)]
struct Cores {
    radius: f64,
    rows: Sequences,
    labels: Vec<usize>,
}

impl ClusterMethod for Dbscan {
    type Model = Cores;

    fn fit(
        &self,
        rows: &Sequences,
        _: Option<usize>,
        weights: &[f64],
        context: &Context,
    ) -> Result<Fit<Cores>> {
        let weight_around = |row| {
            neighbours(&rows[row], rows, self.radius).map(|other| weights[other]).sum::<f64>()
        };
        let cores =
            Vec::from_iter((0..rows.len()).filter(|&row| weight_around(row) >= self.min_weight));
        let cores = rows.select(&cores);
        let model =
            Cores { radius: self.radius, labels: components(&cores, self.radius), rows: cores };
        Ok(Fit::new(model.assign(rows, context)?, model, None))
    }
}

impl Assign for Cores {
    fn assign(&self, rows: &Sequences, _: &Context) -> Result<Vec<usize>> {
        let cores = rows.iter().map(|row| neighbours(row, &self.rows, self.radius).next());
        Ok(cores.map(|core| core.map_or(NOISE, |core| self.labels[core])).collect())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let [input, page, saved] =
        ["days.txt", "days.html", "days.slm"].map(|name| folder.path().join(name));
    std::fs::write(
        &input,
        "bus work bus\nbus work work bus\ncar work bus\nsea sun\nsea sun sun\nsea sea sun\nfly fly fly fly fly\n",
    )?;
    let (data, context) = (io::read(&[input], &io::Options::default())?, Context::default());

    let found =
        Job::new(Dbscan { radius: 1.0, min_weight: 3.0 }).run(&data.sequences, None, &context)?;
    println!("{} clusters, and noise in rows {:?}", found.clusters.len(), found.noise());
    assert_eq!(found.labels, [0, 0, 0, 1, 1, 1, NOISE]);
    std::fs::write(page, Reporter::new(&data, "DBSCAN", &context).clustering(&found, &[])?.html)?;

    let clusters = Clusters::new(found.model, found.clusters.len());
    Model::of(clusters, &data, &context).save_as(&saved, "dbscan 1")?;
    let model: Model<Clusters<Cores>> = Model::load_as(&saved, "dbscan 1")?;
    let (alphabet, new) = Sequences::from_words(["sea sun sea", "ski ski ski ski"]);
    assert_eq!(model.predict(&alphabet, new, &context)?.labels, [1, NOISE]);
    Ok(())
}

/// The places of the `rows` within `radius` edits of `row`.
fn neighbours(row: &[Symbol], rows: &Sequences, radius: f64) -> impl Iterator<Item = usize> {
    (0..rows.len()).filter(move |&other| Levenshtein.score(row, &rows[other]) <= radius)
}

/// Numbers the sets of `rows` that steps within the radius connect.
fn components(rows: &Sequences, radius: f64) -> Vec<usize> {
    let mut components = vec![NOISE; rows.len()];
    while let Some(start) = components.iter().position(|&label| label == NOISE) {
        let label = labels::count_clusters(&components);
        let mut pending = vec![start];
        while let Some(row) = pending.pop() {
            components[row] = label;
            pending.extend(
                neighbours(&rows[row], rows, radius).filter(|&next| components[next] == NOISE),
            );
        }
    }
    components
}
