//! Mining, matching, and the searches behind pattern trees and cluster descriptions.

use criterion::{Criterion, criterion_group, criterion_main};
use seqlore::Context;
use seqlore::mining::{Gaps, Keep, Miner, Support, TreeGrower, class_supports, contrasts};
use seqlore::synth::{Generated, LifeCourses, Planted};

fn inputs() -> [(&'static str, Generated); 3] {
    let context = Context::default();
    let planted = |symbols, length| {
        let recipe = Planted { rows: 3000, symbols, length, ..Planted::default() };
        recipe.generate(&context).expect("the recipe is valid")
    };
    let runs = LifeCourses::default().generate(&context).expect("the recipe is valid");
    [("short rows", planted(20, 15..=25)), ("long rows", planted(4, 200..=400)), ("runs", runs)]
}

fn mining(criterion: &mut Criterion) {
    let context = Context::default();
    let frequent = Miner { max_length: Some(4), ..Miner::frequent(Support::Share(0.01)) };
    let miners = [
        ("top 512", Miner::top(512)),
        ("frequent", frequent.clone()),
        ("gap 2", Miner { gaps: Gaps::up_to(2), ..frequent.clone() }),
        ("closed", Miner { keep: Keep::Closed, ..frequent }),
    ];
    for (input, Generated { sequences: rows, labels, .. }) in inputs() {
        let mut group = criterion.benchmark_group(format!("mining/{input}"));
        group.sample_size(10);
        for (name, miner) in &miners {
            group.bench_function(*name, |b| b.iter(|| miner.mine(&rows, None, &context)));
        }
        let top = Miner::top(512).mine(&rows, None, &context).expect("the request is valid");
        group.bench_function("class supports", |b| {
            b.iter(|| class_supports(&top.sequences, Gaps::ANY, &rows, &labels, None, &context));
        });
        group.bench_function("contrasts", |b| {
            b.iter(|| contrasts(&rows, &labels, None, 3, &context));
        });
        group.bench_function("tree of 8 leaves", |b| {
            b.iter(|| TreeGrower::leaves(8).grow(&rows, &labels, None, &context));
        });
        group.finish();
    }
}

criterion_group!(benches, mining);
criterion_main!(benches);
