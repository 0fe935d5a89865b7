// Four threads look for the longest Collatz chain.
//
//   rustc -O collatz.rs && weft record ./collatz && weft report
use std::thread;

const THREADS: u64 = 4;
const LIMIT: u64 = 400_000;

#[inline(never)]
fn chain_length(mut number: u64) -> u32 {
    let mut length = 1;
    while number != 1 {
        number = if number % 2 == 0 { number / 2 } else { 3 * number + 1 };
        length += 1;
    }
    length
}

#[inline(never)]
fn longest_chain(first: u64) -> (u32, u64) {
    let starts = (first..=LIMIT).step_by(THREADS as usize);
    starts.map(|start| (chain_length(start), start)).max().unwrap()
}

// This keeps a function out of the profile.
#[inline(never)]
#[link_section = ".noprof"]
fn announce((length, start): (u32, u64)) {
    println!("{} takes {} steps", start, length);
}

fn main() {
    let workers: Vec<_> = (1..=THREADS)
        .map(|first| thread::spawn(move || longest_chain(first)))
        .collect();
    announce(workers.into_iter().map(|worker| worker.join().unwrap()).max().unwrap());
}
