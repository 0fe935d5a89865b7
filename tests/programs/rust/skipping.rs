// expect: outer { leaf:3 }
// record: --skip skipping::hidden
// absent: hidden
#[inline(never)]
fn leaf(round: u32) {
    println!("{round}");
}

#[inline(never)]
fn hidden(round: u32) {
    leaf(round);
    println!("hidden");
}

#[inline(never)]
fn outer() {
    (0..3).for_each(hidden);
}

fn main() {
    outer();
}
