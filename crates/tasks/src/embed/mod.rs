//! Encodes rows as features, batch by batch and in flat memory.

mod reservoir;

use seqlore::embedding::{Method, MethodModel};
use seqlore::io::Data;
use seqlore::select::{AnySelector, ReferenceEncoder};
use seqlore::{
    Alphabet, Context, Encode, Error, Note, Result, Sequences, Setting, Sparse, Topic, message,
};
use serde::Serialize;

use self::reservoir::Reservoir;
use crate::Group;
use crate::methods::{ChannelCount, EncoderOptions, refuse_both_strands};
use crate::options::options;

/// Rows are encoded so few at a time that even dense features stay within this many cells.
const BATCH_CELLS: usize = 1 << 24;

options! {
    /// The encoder to fit.
    pub struct Request in Group::MAIN {
        /// Fit the encoder on every row, however many there are.
        exact: bool,
    } with {
        /// The encoder.
        encoder: EncoderOptions,
    }
}

/// Rows that come in batches, each with an alphabet of its own.
pub trait Source {
    /// Whether they can be read a second time, as a file can and a pipe cannot.
    fn can_repeat(&self) -> bool;

    /// Hands each batch to `take`, from the first.
    fn read(&mut self, take: &mut dyn FnMut(Data) -> Result<()>) -> Result<()>;
}

/// Where features go.
pub trait Sink {
    /// Hears the `names` of the features, before any of them. At least so many `rows` will follow.
    fn begin(&mut self, names: &[String], rows: usize) -> Result<()>;

    /// Takes the `features` of the next rows, which have these `ids`.
    fn write(&mut self, ids: &[&str], features: &Sparse) -> Result<()>;
}

/// What was encoded.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The number of rows.
    pub sequences: usize,
    /// The name of each feature.
    pub features: Vec<String>,
    /// What the user should know, for the front end to word.
    #[serde(skip)]
    pub notes: Vec<Note>,
}

impl Request {
    /// Fails if an option is wrong, or would be ignored. It needs no data, so it can come first.
    pub fn check(&self) -> Result<()> {
        self.encoder.resolve(&mut Alphabet::new()).map(drop)
    }

    /// Fits the encoder on a sample, and sends every row's features to `sink`. The sample is from
    /// all the rows of a source that can be repeated, and from the start of any other.
    pub fn run(
        &self,
        source: &mut impl Source,
        sink: &mut impl Sink,
        context: &Context,
    ) -> Result<Outcome> {
        let (method, _) = self.encoder.resolve(&mut Alphabet::new())?;
        let most = if self.exact || context.is_exact() { usize::MAX } else { method.most_rows() };
        let can_repeat = source.can_repeat();
        let mut sample = Reservoir::new(most, context);
        let (mut held, mut request) = (Vec::new(), self.clone());
        let mut encoding = None::<Encoding>;
        source.read(&mut |batch| {
            if let Some(encoding) = &mut encoding {
                return encoding.append(batch, sink, context);
            }
            request.encoder.measure.channels = ChannelCount::of(&batch);
            refuse_both_strands(&batch.layout, "an encoder")?;
            sample.add(&batch);
            held.push(batch);
            match sample.seen() > most {
                true if can_repeat => held.clear(),
                true => encoding = Some(request.begin(&sample, &mut held, sink, context)?),
                false => {}
            }
            Ok(())
        })?;
        let mut encoding = match encoding {
            Some(encoding) => encoding,
            None => request.begin(&sample, &mut held, sink, context)?,
        };
        if encoding.rows == 0 {
            source.read(&mut |batch| encoding.append(batch, sink, context))?;
        }

        let mut notes = Vec::new();
        if sample.seen() > most {
            let which = if can_repeat { "drawn at random" } else { "near the start" };
            notes.push(Note::sampled(format!("the encoder was fitted on {most} rows {which}")));
        }
        if let Method::References(ReferenceEncoder { selector: AnySelector::Mht(_), .. }) = method {
            let leak = "mht chose these features by the rows' labels, so cross-validation on this \
                        table would score too high; evaluate with ";
            let remedy =
                message!(leak, Setting::to("select", "mht"), " chooses again in each fold");
            notes.push(Note::new(Topic::Caution, remedy));
        }
        Ok(Outcome { sequences: encoding.rows, features: encoding.names, notes })
    }

    /// Fits on the `sample`, and encodes the batches that were `held` back until then.
    fn begin(
        &self,
        sample: &Reservoir,
        held: &mut Vec<Data>,
        sink: &mut impl Sink,
        context: &Context,
    ) -> Result<Encoding> {
        let (alphabet, model) =
            sample.fit(|alphabet| Ok(self.encoder.resolve(alphabet)?.0), context)?;
        let names = model.feature_names(&alphabet);
        if names.is_empty() {
            return Err(Error::data(message!(
                "the encoder found no features; try a smaller ",
                Setting::named("n")
            )));
        }
        sink.begin(&names, sample.seen())?;
        let mut encoding = Encoding { alphabet, model, names, rows: 0 };
        held.drain(..).try_for_each(|batch| encoding.append(batch, sink, context))?;
        Ok(encoding)
    }
}

/// A fitted encoder, and the number of rows that it has encoded.
struct Encoding {
    alphabet: Alphabet,
    model: MethodModel,
    names: Vec<String>,
    rows: usize,
}

impl Encoding {
    fn append(&mut self, mut batch: Data, sink: &mut impl Sink, context: &Context) -> Result<()> {
        self.alphabet.adopt(&batch.alphabet, &mut batch.sequences);
        let ids = Vec::from_iter(batch.ids.iter());
        let mut rows = batch.sequences.iter();
        for ids in ids.chunks((BATCH_CELLS / self.names.len()).max(256)) {
            let part: Sequences = rows.by_ref().take(ids.len()).collect();
            sink.write(ids, &self.model.encode(&part, context)?)?;
        }
        self.rows += ids.len();
        Ok(())
    }
}
