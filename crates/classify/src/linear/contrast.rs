//! Compares each feature inside a class with the same feature outside it.

use rayon::prelude::*;

use super::targets::Targets;
use super::view::Row;

/// Weighted sums over some rows, for one column.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sums {
    pub(super) values: f32,
    pub(super) squares: f32,
    /// The weight of the rows in which the column is positive.
    pub(super) holders: f32,
}

/// One column and one class that has it.
pub(super) struct Contrast {
    pub(super) column: usize,
    pub(super) inside: Sums,
    pub(super) overall: Sums,
    /// The weight of the class's rows, and of all rows.
    pub(super) sizes: (f32, f32),
}

/// The sums of every column, in each class and over all rows.
pub(super) struct Contrasts {
    /// For each class, its weight and the columns that its rows have.
    classes: Vec<(f32, Vec<(u32, Sums)>)>,
    total: f32,
    pub(super) overall: Vec<Sums>,
}

impl Contrasts {
    /// `rows` may be a prefix of those that `targets` describes.
    pub(super) fn new(rows: &[Row<'_>], width: usize, targets: &Targets) -> Self {
        let mut members = vec![Vec::new(); targets.classes];
        for (number, &row) in rows.iter().enumerate() {
            targets.of(number).iter().for_each(|&(class, w)| members[class].push((row, w as f32)));
        }
        let shares = members.par_chunks(members.len().div_ceil(rayon::current_num_threads()));
        let classes = shares.flat_map_iter(|classes| {
            let (mut running, mut touched) = (vec![Sums::default(); width], vec![0; width + 1]);
            classes.iter().map(move |rows| {
                (rows.iter().map(|row| row.1).sum(), add_up(rows, &mut running, &mut touched))
            })
        });
        let classes: Vec<(f32, Vec<_>)> = classes.collect();
        let mut overall = vec![Sums::default(); width];
        for (column, inside) in classes.iter().flat_map(|class| &class.1) {
            let sums = &mut overall[*column as usize];
            sums.values += inside.values;
            sums.squares += inside.squares;
            sums.holders += inside.holders;
        }
        Self { total: classes.iter().map(|class| class.0).sum(), classes, overall }
    }

    /// For each class, the columns that are positive in one of its rows.
    pub(super) fn by_class(
        &self,
    ) -> impl IndexedParallelIterator<Item = impl Iterator<Item = Contrast>> {
        self.classes.par_iter().map(move |(size, columns)| {
            let held = columns.iter().filter(|(_, inside)| inside.holders > 0.0);
            held.map(move |&(column, inside)| {
                let (column, sizes) = (column as usize, (*size, self.total));
                Contrast { column, inside, overall: self.overall[column], sizes }
            })
        })
    }
}

/// The sums of the columns that some weighted rows have. `running` is all zero before and after.
fn add_up(rows: &[(Row<'_>, f32)], running: &mut [Sums], touched: &mut [u32]) -> Vec<(u32, Sums)> {
    let mut count = 0;
    for ((columns, values), weight) in rows {
        for (&column, &value) in columns.iter().zip(*values) {
            let sums = &mut running[column as usize];
            let square = weight * value * value;
            touched[count] = column;
            count += usize::from((sums.squares == 0.0) & (square > 0.0));
            sums.values += weight * value;
            sums.squares += square;
            sums.holders += weight * f32::from(value > 0.0);
        }
    }
    let take = |&column: &u32| (column, std::mem::take(&mut running[column as usize]));
    touched[..count].iter().map(take).collect()
}
