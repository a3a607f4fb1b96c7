use crate::{Context, Result, Sequences};

/// Labels `rows` a batch at a time, so that working memory stays flat.
pub fn in_batches<T>(
    rows: &Sequences,
    batch: usize,
    context: &Context,
    label: impl Fn(&Sequences, &Context) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let stage = context.stage("labelling", rows.len());
    let mut labels = Vec::with_capacity(rows.len());
    while labels.len() < rows.len() {
        let part: Sequences =
            (labels.len()..rows.len()).take(batch).map(|row| &rows[row]).collect();
        labels.extend(label(&part, &context.silent())?);
        stage.advance(part.len())?;
    }
    Ok(labels)
}
