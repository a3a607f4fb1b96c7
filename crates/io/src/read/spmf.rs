//! SPMF: `-1` ends an itemset, `-2` a sequence, and `@ITEM=1=name` names an item.

use std::collections::HashMap;

use super::collector::Collector;
use crate::Result;
use crate::source::Text;

pub(super) struct Spmf {
    text: Text,
    /// Whether the file has no `-2`.
    ends_with_line: bool,
    names: HashMap<String, String>,
    has_extras: bool,
}

impl Spmf {
    pub(super) fn new(text: Text, ends_with_line: bool) -> Self {
        Self { text, ends_with_line, names: HashMap::new(), has_extras: false }
    }

    pub(super) fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let Some(block) = self.text.next_block()? else { return Ok(false) };
        for (number, line) in block.lines() {
            let line = line.trim();
            let naming = line.strip_prefix("@ITEM=").and_then(|rest| rest.split_once('='));
            if let Some((item, name)) = naming {
                self.names.insert(item.to_owned(), name.to_owned());
            } else if !line.is_empty() && !line.starts_with(['@', '#', '%']) {
                self.sequence(line, out).map_err(|error| error.at(number))?;
            }
        }
        if self.has_extras {
            out.report.note("time stamps and other figures beside the items were left out");
        }
        Ok(true)
    }

    fn sequence(&mut self, line: &str, out: &mut Collector) -> Result<()> {
        let labelled =
            line.split_once('\t').filter(|(_, rest)| rest.contains(' ') && !rest.contains('\t'));
        let (label, line) = labelled.unwrap_or(("", line));
        let (mut items, mut last) = (Vec::new(), "");
        let words = line.split_ascii_whitespace().take_while(|word| !word.starts_with('#'));
        for word in words.chain(self.ends_with_line.then_some("-2")) {
            if last == "-2" && word.contains(':') {
                self.has_extras = true;
                break;
            } else if word == "-1" || word == "-2" {
                out.tokens.push_set(&mut items, out.options.itemsets)?;
            } else if word.starts_with('-') {
                bail!("{word:?} is no item"; to("format", "lines") => "if this is not SPMF");
            } else if word.starts_with('<') && word.ends_with('>') {
                self.has_extras = true;
            } else {
                let item = &word[..word.bytes().position(|it| it == b'[').unwrap_or(word.len())];
                self.has_extras |= item.len() < word.len();
                items.push(self.names.get(item).map_or(item, String::as_str));
            }
            if word == "-2" {
                out.row(None, label);
                out.tokens.end_row();
            }
            last = word;
        }
        if last != "-2" {
            bail!("the sequence does not end in -2"; to("format", "lines") => "if it is no SPMF");
        }
        Ok(())
    }
}
