//! Tables between states, for a person.

use seqlore_tasks::methods::CostTable;

use crate::terminal;

const STATES_SHOWN: usize = 12;

/// A square table in which the columns are numbered as the rows are, since many states leave no room
/// for their names above them.
pub(crate) fn square(title: &str, states: &[&str], cell: impl Fn(usize, usize) -> f64) -> String {
    let numbers = Vec::from_iter((1..=states.len()).map(|number| format!("→ {number}")));
    let mut header = vec![title];
    header.extend(numbers.iter().map(String::as_str));
    let line = |(row, state)| {
        let cells = (0..states.len()).map(|column| format!("{:.3}", cell(row, column)));
        [format!("{} {state}", row + 1)].into_iter().chain(cells).collect()
    };
    terminal::table(&header, states.iter().enumerate().map(line))
}

/// The costs that a measure learned, unless they are too many to show.
pub(crate) fn learned(table: &Option<CostTable>) -> Option<String> {
    let CostTable { states, costs, .. } =
        table.as_ref().filter(|it| it.states.len() <= STATES_SHOWN)?;
    let states = Vec::from_iter(states.iter().map(String::as_str));
    Some(square("learned costs", &states, |row, column| costs[row][column]))
}
