//! Compares each feature inside a class with the same feature outside it.

use super::table::Row;
use super::targets::Targets;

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
    pub(super) class: usize,
    pub(super) column: usize,
    pub(super) inside: Sums,
    pub(super) overall: Sums,
    /// The weight of the class's rows, and of all rows.
    pub(super) sizes: (f32, f32),
}

/// Visits each class and each column that is positive in one of its rows, and gives the sums of
/// each column over all rows. `rows` may be a prefix of those that `targets` describes.
pub(super) fn for_each(
    rows: &[Row<'_>],
    width: usize,
    targets: &Targets,
    mut visit: impl FnMut(Contrast),
) -> Vec<Sums> {
    let mut members = vec![Vec::new(); targets.classes];
    for (number, &row) in rows.iter().enumerate() {
        targets.of(number).iter().for_each(|&(class, w)| members[class].push((row, w as f32)));
    }
    let sizes: Vec<f32> = members.iter().map(|rows| rows.iter().map(|row| row.1).sum()).collect();
    let (mut overall, mut running) = (vec![Sums::default(); width], vec![Sums::default(); width]);
    let (mut touched, mut found) = (vec![0; width + 1], Vec::new());
    for (class, members) in members.iter().enumerate() {
        let mut count = 0;
        for ((columns, values), weight) in members {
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
        for &column in &touched[..count] {
            let inside = std::mem::take(&mut running[column as usize]);
            let sums = &mut overall[column as usize];
            sums.values += inside.values;
            sums.squares += inside.squares;
            sums.holders += inside.holders;
            found.extend((inside.holders > 0.0).then_some((class as u32, column, inside)));
        }
    }
    let total = sizes.iter().sum();
    for (class, column, inside) in found {
        let (class, column) = (class as usize, column as usize);
        let sizes = (sizes[class], total);
        visit(Contrast { class, column, inside, overall: overall[column], sizes });
    }
    overall
}
