//! Progress bars on standard error.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};
use seqlore::Progress;

/// Quick stages never show a bar, so that short commands do not flicker.
const DELAY: Duration = Duration::from_millis(300);
const TEMPLATE: &str = "{msg:24!} {wide_bar} {percent:>3}%, {eta:>3} left";

#[derive(Default)]
pub(crate) struct Bars(MultiProgress);

impl Progress for Bars {
    fn begin(&self, name: &str, total: u64) -> Box<dyn Fn(u64) + Send + Sync> {
        let (bars, name, started) = (self.0.clone(), name.to_owned(), Instant::now());
        let (done, bar) = (AtomicU64::new(0), OnceLock::new());
        Box::new(move |steps| {
            let done = done.fetch_add(steps, Ordering::Relaxed) + steps;
            if started.elapsed() >= DELAY {
                bar.get_or_init(|| new_bar(&bars, &name, total, done)).set_position(done);
            }
        })
    }
}

fn new_bar(bars: &MultiProgress, name: &str, total: u64, done: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
    let bar = bars.add(ProgressBar::new(total)).with_style(style).with_message(name.to_owned());
    let bar = bar.with_finish(ProgressFinish::AndClear).with_position(done);
    bar.reset_eta();
    bar
}
