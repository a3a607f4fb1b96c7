use seqlore::{Error, Result};
use serde_json::Value as Json;

use crate::options::{Value, text};

/// A share from 0 to 1. As text it is `0.05` or `5%`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share(pub f64);

impl Value for Share {
    const PLACEHOLDER: &str = "SHARE";

    fn to_json(&self) -> Json {
        self.0.into()
    }

    fn from_json(name: &'static str, json: &Json) -> Result<Self> {
        let text = text(json);
        let share = match text.strip_suffix('%') {
            Some(percent) => percent.parse::<f64>().map(|percent| percent / 100.0),
            None => text.parse(),
        };
        match share {
            Ok(share @ 0.0..=1.0) => Ok(Self(share)),
            _ => Err(Error::parameter(
                name,
                format!("give a share, such as 0.05 or 5%, not {text:?}"),
            )),
        }
    }
}
