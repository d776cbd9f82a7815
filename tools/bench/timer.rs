//! Times the library in process, for `tools/benchmark`.
//!
//! `timer MODULE OUTPUT "ID:VALUE ..."` prints the seconds that one variant of the prepared module
//! takes, and writes it. `timer MODULE` prints the seconds that optimizing it takes.

use spv_nir_opt::{Optimizer, Specialization};
use std::error::Error;
use std::time::Instant;

const RUNS: usize = 5;

/// The time and the result of the median run.
fn timed<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let mut run = || {
        let (start, result) = (Instant::now(), work());
        (start.elapsed().as_secs_f64(), result)
    };
    let mut runs: Vec<_> = (0..RUNS).map(|_| run()).collect();
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    runs.swap_remove(RUNS / 2)
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let bytes = std::fs::read(args.first().ok_or("name a module")?)?;
    let words: Vec<u32> = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .collect();
    let optimizer = Optimizer::new();
    let seconds = if let [_, path, settings] = &args[..] {
        let mut values = Specialization::new();
        for (id, value) in settings
            .split_whitespace()
            .filter_map(|pair| pair.split_once(':'))
        {
            values = values.id(id.parse()?, value);
        }
        let prepared = optimizer.freeze_spec_constants(true).prepare(&words)?;
        let (seconds, variant) = timed(|| prepared.specialize(&values));
        std::fs::write(path, variant?.to_bytes())?;
        seconds
    } else {
        let (seconds, output) = timed(|| optimizer.optimize(&words));
        output.map(|_| seconds)?
    };
    println!("{seconds}");
    Ok(())
}
