//! Progress bars on standard error.

use std::fmt::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{
    HumanDuration, MultiProgress, ProgressBar, ProgressFinish, ProgressState, ProgressStyle,
};
use seqlore::Progress;

/// Quick stages never show a bar, so that short commands do not flicker.
const DELAY: Duration = Duration::from_millis(300);
const TEMPLATE: &str = "{msg:24!} {wide_bar} {percent:>3}%, {left:>3} left";

#[derive(Default)]
pub(crate) struct Bars(MultiProgress);

impl Progress for Bars {
    fn begin(&self, name: &str, total: u64) -> Box<dyn Fn(u64) + Send + Sync> {
        let (bars, name, started) = (self.0.clone(), name.to_owned(), Instant::now());
        let (done, bar) = (AtomicU64::new(0), OnceLock::new());
        Box::new(move |steps| {
            let done = done.fetch_add(steps, Ordering::Relaxed) + steps;
            if started.elapsed() >= DELAY {
                bar.get_or_init(|| new_bar(&bars, &name, total, started)).set_position(done);
            }
        })
    }
}

fn new_bar(bars: &MultiProgress, name: &str, total: u64, started: Instant) -> ProgressBar {
    // indicatif's own estimate would take the steps from before the bar appeared as instant.
    let left = move |state: &ProgressState, out: &mut dyn Write| {
        let done = f64::from(state.fraction()).max(1e-6);
        let _ = write!(out, "{:#}", HumanDuration(started.elapsed().mul_f64((1.0 - done) / done)));
    };
    let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
    let bar = bars.add(ProgressBar::new(total)).with_style(style.with_key("left", left));
    bar.with_message(name.to_owned()).with_finish(ProgressFinish::AndClear)
}
