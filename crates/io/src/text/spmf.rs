use std::collections::HashMap;

use crate::collector::Collector;
use crate::error::quoted;
use crate::reader::Parser;
use crate::source::Text;
use crate::{Error, Itemsets, Result};

/// SPMF's sequence database: `-1` ends an itemset, `-2` a sequence, and `@ITEM=1=name` names an item.
pub(crate) struct Spmf {
    text: Text,
    names: HashMap<String, String>,
}

impl Spmf {
    pub(crate) fn new(text: Text, out: &mut Collector) -> Self {
        out.describe("SPMF");
        match out.options.itemsets {
            Some(Itemsets::Join) => out.describe("simultaneous items are joined by +"),
            Some(Itemsets::Flatten) => out.describe("simultaneous items follow one another"),
            None => {}
        }
        Self { text, names: HashMap::new() }
    }

    fn sequence(&self, line: &str, out: &mut Collector) -> Result<()> {
        let (mut items, mut ended) = (Vec::new(), true);
        for word in line.split_whitespace() {
            ended = word == "-2";
            if word == "-1" || ended {
                itemset(&mut items, out)?;
            } else if word.starts_with('<') && word.ends_with('>') {
                out.note("the time stamps in angle brackets were left out");
            } else if word.starts_with('-') {
                return Err(Error::new(format!(
                    "{} is not an SPMF item; if this is not SPMF, add --format lines",
                    quoted(word)
                )));
            } else {
                items.push(self.names.get(word).map_or(word, String::as_str));
            }
            if ended {
                out.row(None, "");
                out.tokens.end_row();
            }
        }
        if ended {
            return Ok(());
        }
        Err(Error::new("the sequence does not end in -2; if this is not SPMF, add --format lines"))
    }
}

fn itemset(items: &mut Vec<&str>, out: &mut Collector) -> Result<()> {
    match out.options.itemsets {
        Some(Itemsets::Join) if items.len() > 1 => {
            items.sort_unstable();
            out.tokens.push(&items.join("+"));
        }
        None if items.len() > 1 => {
            return Err(Error::new(format!(
                "the items {} are simultaneous; add --itemsets join to make them one token, or \
                 --itemsets flatten to put them one after another",
                quoted(&items.join(" "))
            )));
        }
        _ => items.iter().for_each(|item| out.tokens.push(item)),
    }
    items.clear();
    Ok(())
}

impl Parser for Spmf {
    fn step(&mut self, out: &mut Collector) -> Result<bool> {
        let Some(block) = self.text.next_block()? else { return Ok(false) };
        for (number, line) in block.lines() {
            let line = line.trim();
            if let Some((item, name)) =
                line.strip_prefix("@ITEM=").and_then(|rest| rest.split_once('='))
            {
                self.names.insert(item.to_owned(), name.to_owned());
            } else if !line.starts_with(['@', '#', '%']) {
                self.sequence(line, out).map_err(|error| error.on_line(number))?;
            }
        }
        Ok(true)
    }
}
