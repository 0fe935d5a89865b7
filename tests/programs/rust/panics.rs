// expect: catcher { middle { thrower cleanup } after } worker { thrower }
// holds: catcher
// absent: hidden
use std::{arch::asm, panic, ptr, thread};

static mut TOUCHED: u32 = 0;

#[inline(always)]
fn touch(value: u32) {
    unsafe { ptr::write_volatile(ptr::addr_of_mut!(TOUCHED), value) }
}

#[inline(never)]
fn cleanup() {
    touch(1);
}

#[inline(never)]
fn after() {
    touch(2);
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        cleanup();
    }
}

#[inline(never)]
fn thrower() {
    panic!("on purpose");
}

#[inline(never)]
fn middle() {
    let _guard = Guard;
    thrower();
}

#[inline(never)]
#[link_section = ".noprof"]
fn hidden() {
    after();
    touch(3);
}

#[inline(never)]
fn catcher() {
    assert!(panic::catch_unwind(middle).is_err());
    unsafe { asm!("2: dec {0}", "jnz 2b", inout(reg) 100_000_000u64 => _) };
    hidden();
    touch(5);
}

#[inline(never)]
fn worker() {
    touch(4);
    thrower();
}

fn main() {
    panic::set_hook(Box::new(|_| println!("panicked")));
    catcher();
    assert!(thread::spawn(worker).join().is_err());
}
