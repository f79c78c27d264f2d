//! Holds each case's errors to their tolerances, and prints the table.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::cases::Case;

/// How many values of a kind that may be excused there were, and how many of them were compared.
#[derive(Default)]
pub struct Tally {
    offered: AtomicUsize,
    compared: AtomicUsize,
}

impl Tally {
    pub fn offer(&self, count: usize) {
        self.offered.fetch_add(count, Relaxed);
    }

    pub fn compare(&self, count: usize) {
        self.compared.fetch_add(count, Relaxed);
    }

    /// Fails unless at least the share `floor` was compared.
    pub fn check(self, what: &str, floor: f64) -> Result<()> {
        let offered = self.offered.into_inner();
        let compared = self.compared.into_inner();
        println!("\nCompared {compared} of {offered} {what}.\n");
        ensure!(compared > 0 && compared as f64 >= floor * offered as f64, "too many {what} were excused");
        Ok(())
    }
}

/// NaN counts as infinite.
pub fn largest(errors: impl Iterator<Item = f32>) -> f32 {
    errors.map(|error| if error.is_nan() { f32::INFINITY } else { error }).fold(0.0, f32::max)
}

pub fn worse<const N: usize>(a: [f32; N], b: [f32; N]) -> [f32; N] {
    std::array::from_fn(|kind| largest([a[kind], b[kind]].into_iter()))
}

/// `kinds` has the name and the tolerance of each error that `measure` gives.
pub fn judge<const N: usize>(
    cases: &[Case],
    kinds: [(&str, f32); N],
    measure: impl Fn(&Case) -> Result<[f32; N]> + Sync + Send,
) -> Result<()> {
    let results: Vec<_> = cases.par_iter().map(measure).collect();
    println!("| cage | {} | |\n|{}", kinds.map(|kind| kind.0).join(" | "), "---|".repeat(N + 2));
    let row = |name: &str, errors: [f32; N], verdict: &str| {
        println!("| {name} | {} | {verdict} |", errors.map(|error| format!("{error:.1e}")).join(" | "))
    };
    let mut failures = 0;
    let mut worst = [0.0; N];
    for (case, result) in cases.iter().zip(results) {
        let errors = *result.as_ref().unwrap_or(&[f32::INFINITY; N]);
        let is_match = errors.iter().zip(kinds).all(|(&error, kind)| error <= kind.1);
        if !is_match || !case.name.starts_with("random") {
            let verdict = if is_match { "ok" } else { "DIFFERS" };
            row(&case.name, errors, &result.map_or_else(|error| error.to_string(), |_| verdict.to_owned()));
        }
        failures += usize::from(!is_match);
        worst = worse(worst, errors);
    }
    row(&format!("worst of {}", cases.len()), worst, "");
    row("allowed", kinds.map(|kind| kind.1), "");
    ensure!(failures == 0, "{failures} of {} cages differ from OpenSubdiv", cases.len());
    Ok(())
}
