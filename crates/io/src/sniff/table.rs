//! Gives each column of a table its role.

use std::collections::{HashMap, HashSet};

use super::{Head, Sniffer, states, timing};
use crate::cell::{Stage, guard, names, number, series, spelling};
use crate::options::is_file_label;
use crate::plan::{Body, Events, Lifecycle, Plan, Roles, Spells, States, TablePlan, TableShape};
use crate::source::{Form, Rows};
use crate::{Format, Options, Result};

impl Sniffer<'_> {
    /// The plan for the table that begins with `first`.
    pub(crate) fn table(mut self, first: &Rows, form: &Form) -> Result<TablePlan> {
        if self.given.sheet.is_some() && form.delimiter.is_some() {
            return Err(error!("only a workbook has a use for ").naming("sheet"));
        }
        self.options.delimiter = form.delimiter;
        self.options.header = form.is_frame.then_some(true).or(self.options.header);
        let head = Head::find(first, &self.options)?;
        let mut roles = self.roles(&head)?;
        let body = self.body(&head, &roles, first)?;
        let used: HashSet<usize> = body.columns().into_iter().collect();
        let mut repeats: HashMap<&str, usize> = HashMap::new();
        for place in (0..head.width).filter(|place| !used.contains(place)) {
            if !roles.takes(place) {
                let title = head.title(place);
                let repeat = *repeats.entry(title).and_modify(|seen| *seen += 1).or_insert(0);
                let unnamed = title.is_empty().then(|| (format!("column {}", place + 1), 0));
                roles.others.push((place, unnamed.unwrap_or((title.to_owned(), repeat))));
            }
        }
        self.describe(&head, form, &body, &roles);
        name_numbered_columns(&head, &mut self.options);
        self.options.header = Some(head.header.is_some());
        let header = head.header.iter().flat_map(|row| row.iter()).map(str::to_owned).collect();
        let Head { rows_above, width, .. } = head;
        let shape = TableShape { header, rows_above, width, roles, body };
        Ok(Plan { shape, options: self.options })
    }

    pub(super) fn was_wide(&self) -> bool {
        self.given.earlier().is_some_and(|earlier| earlier.format == Some(Format::Wide))
    }

    fn body(&mut self, head: &Head, roles: &Roles, first: &Rows) -> Result<Body> {
        let mut free = Vec::from_iter(usize::from(self.has_row_names(head))..head.width);
        free.retain(|&place| !roles.takes(place) && !head.is_blank(place));
        let format = match self.options.table_format()? {
            Format::Table if free.len() == 1 && !self.was_wide() => Format::Column,
            Format::Table => Format::Wide,
            format => format,
        };
        let Options { sequence, event, begin, end, .. } = self.options.clone();
        let absent = |option| head.refusal(error!("this layout also needs ").naming(option));
        let one = |option, name: Option<String>| head.needed(option, &name.ok_or(absent(option))?);
        let names = || head.several("event", event.as_ref().ok_or_else(|| absent("event"))?);
        let body = match format {
            Format::Events if roles.id.is_none() => return Err(absent("case")),
            Format::Spells if roles.id.is_none() => return Err(absent("id")),
            Format::Events => {
                let names = names()?;
                let taken = |place| roles.takes(place) || names.contains(&place);
                let timing = timing::of(head, &self.options, taken)?;
                let key = timing.key.as_ref().filter(|_| self.options.keep_times);
                let twin = key.and_then(|key| timing::twin(head, key));
                Body::Events(Events {
                    lifecycle: self.lifecycle(head, &names)?,
                    names,
                    timing,
                    twin,
                })
            }
            Format::Spells => {
                let (begin, end) = (one("begin", begin)?, one("end", end)?);
                let notation = timing::notation(head, begin, &self.options)?;
                Body::Spells(Spells { names: names()?, begin, end, notation })
            }
            Format::Column => {
                let is_only = sequence.is_none() && free.len() == 1;
                let place = if is_only { free[0] } else { one("sequence", sequence)? };
                let rows = first.iter().skip(head.rows_above);
                let mut cells = Vec::from_iter(rows.map(|row| guard::unguarded(row.get(place))));
                cells.retain(|it| {
                    !spelling::is_absent(it, &self.options) && !number::is_rounded(it)
                });
                Body::Column { place, cut: self.cut(&cells)? }
            }
            _ => Body::Wide(self.channels(head, roles, &free)?),
        };
        self.settle(format).map(|()| body)
    }

    /// Whether the first column holds the names of rows, and no option gives it another use.
    fn has_row_names(&self, head: &Head) -> bool {
        let Options { sequence, label, weight, states, .. } = &self.options;
        let lists = [sequence, label, weight, states].into_iter().flatten();
        let mut names = lists.flat_map(|list| list.split("..")).flat_map(|list| list.split(','));
        head.has_row_names() && !names.any(|name| matches!(head.column(name), Ok(Some(0))))
    }

    fn roles(&mut self, head: &Head) -> Result<Roles> {
        let id = match &self.options.case {
            Some(case) => Some(head.needed("case", case)?),
            None => self.role(head, "id", |options| &mut options.id)?,
        };
        let label = self.role(head, "label", |options| &mut options.label)?;
        let weight = self.role(head, "weight", |options| &mut options.weight)?;
        let is_by_row = !matches!(self.options.table_format()?, Format::Events | Format::Spells);
        let id = id.or((is_by_row && self.has_row_names(head)).then_some(0));
        Ok(Roles { id, label, weight, others: Vec::new() })
    }

    /// The place of the column that `option` names, or else of the one that it named in a model's
    /// data, if this file has that too. The option's `field` then names it again.
    fn role(&mut self, head: &Head, option: &'static str, field: Field) -> Result<Option<usize>> {
        let before = self.given.earlier().and_then(|earlier| field(&mut earlier.clone()).take());
        let now = field(&mut self.options).clone();
        let Some(name) = now.clone().or(before) else { return Ok(None) };
        let place = match (head.by_name(&name)?, head.column(&name)?) {
            // pandas also calls its second column of states "1".
            _ if option == "id" && name == "1" && head.has_row_names() => Some(0),
            (Some(place), _) => Some(place),
            _ if now.is_some() && option == "label" && is_file_label(&name) => return Ok(None),
            _ if now.is_some() => Some(head.needed(option, &name)?),
            // A number fits any file, so it does not show that the column is there.
            _ if self.given.states.is_some() || self.given.sequence.is_some() => None,
            (_, Some(place)) if self.was_wide() && holds_states(head, place) => {
                bail!("column {name} held the model's {option}, but here it looks like states";
                    to(option, &name), to("states", "1..") => "or whichever they are");
            }
            (_, Some(place)) if self.was_wide() && series::stem(head.title(place)).is_some() => {
                None
            }
            (_, place) => place,
        };
        *field(&mut self.options) = place.and(Some(name));
        Ok(place)
    }

    /// The column that is given or named for the lifecycle, or else one that holds only stages.
    fn lifecycle(&mut self, head: &Head, events: &[usize]) -> Result<Option<Lifecycle>> {
        let given = self.role(head, "lifecycle", |options| &mut options.lifecycle)?;
        let free = || (0..head.width).filter(|place| !events.contains(place));
        let name = |place: usize| String::from_iter(names::folded(head.title(place)));
        if let Some(place) = given.or(free().find(|&place| name(place).contains("lifecycle"))) {
            return Ok(Some(Lifecycle { place, is_sure: true }));
        }
        // The first rows may hold only starts, so the whole column must settle it.
        let stages = |place: usize| head.values(place).map(Stage::named);
        let fitting =
            free().filter(|&it| stages(it).next().is_some() && stages(it).all(|s| s.is_some()));
        let place = fitting.min_by_key(|&place| !stages(place).any(|it| it == Some(Stage::Start)));
        Ok(place.map(|place| Lifecycle { place, is_sure: false }))
    }

    fn describe(&mut self, head: &Head, form: &Form, body: &Body, roles: &Roles) {
        let name = |place: &usize| head.shown(&[*place]);
        self.report.describe(match body {
            Body::Column { place, .. } => format!("a sequence in each cell of {}", name(place)),
            Body::Wide(States { channels, .. }) if !channels.is_empty() => {
                format!("a wide table with the channels {}", channels.join(", "))
            }
            Body::Wide(states) => {
                let ends = [states.places.first(), states.places.last()];
                let [first, last] = ends.map(|end| name(end.unwrap_or(&0)));
                format!("a wide table with states in columns {first} to {last}")
            }
            Body::Events(Events { names, timing, .. }) => {
                let key = timing.key.as_ref().map(|key| head.shown(&key.columns()));
                let order = key.map_or("in file order".into(), |key| format!("sorted by {key}"));
                format!("an event log of {}, {order}", head.shown(names))
            }
            Body::Spells(Spells { names, begin, end, .. }) => {
                format!("spells of {} from {} to {}", head.shown(names), name(begin), name(end))
            }
        });
        self.report.describe(&form.description);
        let header = head.header.map(|header| format!("a header on line {}", header.line));
        self.report.describe(header.unwrap_or("no header".into()));
        for (role, place) in [("ids", roles.id), ("weights", roles.weight)] {
            let source = place.map(|place| name(&place));
            let row_names = (place == Some(0) && head.has_row_names()).then(|| "row names".into());
            row_names.or(source).inspect(|it| self.report.describe(format!("{role} from {it}")));
        }
        let above = head.rows_above - usize::from(head.header.is_some());
        self.report.count("rows above the table that were passed over", above);
    }
}

type Field = fn(&mut Options) -> &mut Option<String>;

fn holds_states(head: &Head, place: usize) -> bool {
    let apart = states::apart(head, &Vec::from_iter(0..head.width));
    head.values(place).next().is_some() && !apart.contains(&place)
}

/// Puts names in the place of numbers, so that a model finds its columns wherever they stand.
fn name_numbered_columns(head: &Head, all: &mut Options) {
    let Options { id, label, weight, sequence, case, event, time, begin, end, lifecycle, .. } = all;
    let columns = [id, label, weight, sequence, case, event, time, begin, end, lifecycle];
    for given in columns.into_iter().flatten() {
        if let (Ok(None), Ok(Some(place))) = (head.by_name(given), head.column(given))
            && !(place == 0 && head.has_row_names())
            && head.by_name(head.title(place)).is_ok_and(|found| found == Some(place))
        {
            *given = head.title(place).to_owned();
        }
    }
}
