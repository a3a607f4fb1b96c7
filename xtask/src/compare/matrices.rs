//! Linkage against fastcluster, and k-means and PCA against scikit-learn, on the same numbers.

use anyhow::{Context as _, Result};
use seqlore::cluster::{KMeans, Linkage, Pca};
use seqlore::{Clusterer, Condensed, Context, Dense};

use super::{Rivals, Timing, best_of, print};

/// The job's name in `matrices.py`, then rows, features, and clusters or components.
type Case = (&'static str, usize, usize, usize);

/// Times our side on the rival's input, and gives the figure that both should reach.
type Ours = fn(Case, Vec<f32>) -> Result<(f64, f64)>;

const LINKAGES: &[Case] = &[
    ("ward", 3000, 20, 10),
    ("ward", 10_000, 20, 10),
    ("average", 5000, 20, 10),
    ("complete", 5000, 20, 10),
    ("single", 5000, 20, 10),
];
const K_MEANS: &[Case] = &[
    ("kmeans", 3000, 3, 3),
    ("kmeans", 5000, 10, 10),
    ("kmeans", 100_000, 20, 20),
    ("kmeans", 5000, 200, 200),
];
const PCAS: &[Case] = &[
    ("pca", 500, 2048, 3),
    ("pca", 5000, 2048, 10),
    ("pca", 100_000, 50, 5),
    ("pca", 10_000, 500, 50),
];

pub(super) fn run(rivals: &Rivals) -> Result<()> {
    let jobs: [(&str, &[Case], Ours); 3] = [
        ("Linkage against fastcluster; the result is the sum of the heights", LINKAGES, linkage),
        ("k-means, 10 starts, against scikit-learn; the result is the inertia", K_MEANS, k_means),
        ("PCA against scikit-learn; the result is the variance found", PCAS, pca),
    ];
    for (title, cases, ours) in jobs {
        let timings = cases.iter().map(|&case| time(rivals, case, ours));
        print(title, &timings.collect::<Result<Vec<_>>>()?);
    }
    Ok(())
}

fn time(rivals: &Rivals, case: Case, ours: Ours) -> Result<Timing> {
    let (job, rows, width, k) = case;
    let file = tempfile::NamedTempFile::new()?;
    let path = file.path().to_str().context("the temporary folder's name is not UTF-8")?;
    let sizes = [rows, width, k].map(|size| size.to_string());
    let theirs = rivals.run("matrices.py", &[job, &sizes[0], &sizes[1], &sizes[2], path])?;
    let number = |name: &str| theirs[name].as_f64().with_context(|| format!("no {name} came"));

    let values =
        std::fs::read(path)?.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect();
    let (seconds, result) = ours(case, values)?;
    Ok(Timing {
        input: format!("{job}, {rows} × {width}, k = {k}"),
        ours: seconds,
        theirs: number("seconds")?,
        results: format!("{result:.3} / {:.3}", number("result")?),
    })
}

fn linkage((name, rows, ..): Case, values: Vec<f32>) -> Result<(f64, f64)> {
    let linkage: Linkage = name.parse()?;
    let mut copies = vec![Condensed::from_vec(rows, values)?; 2];
    best_of(copies.len(), || {
        let distances = copies.pop().context("no copy is left")?;
        let dendrogram = linkage.fit(distances, None, &Context::default())?;
        Ok(dendrogram.merges().iter().map(|merge| merge.height).sum())
    })
}

fn k_means((_, rows, width, k): Case, values: Vec<f32>) -> Result<(f64, f64)> {
    let points = Dense::from_shape_vec((rows, width), values)?;
    best_of(2, || Ok(KMeans::default().cluster(&points, k, None, &Context::default())?.inertia))
}

fn pca((_, rows, width, k): Case, values: Vec<f32>) -> Result<(f64, f64)> {
    let points = Dense::from_shape_vec((rows, width), values)?;
    let (seconds, scores) =
        best_of(3, || Ok(Pca::new(k).fit_transform(&points, None, &Context::default())?))?;
    Ok((seconds, scores.mapv(f64::from).pow2().sum() / rows as f64))
}
