// Usage: kinds KIND. Behaves as blocker.h describes.
use std::sync::{mpsc, Condvar, Mutex, RwLock};
use std::{env, io, thread, time::Instant};

static THE_MUTEX: Mutex<()> = Mutex::new(());
static THE_RWLOCK: RwLock<()> = RwLock::new(());
static THE_CONDITION: Condvar = Condvar::new();

#[inline(never)]
fn blocks(block: Box<dyn FnOnce() + Send>) -> Instant {
    block();
    Instant::now()
}

#[inline(never)]
fn releases(release: Box<dyn FnOnce()>) {
    release();
    eprint!("");
}

fn main() {
    let (block, release): (Box<dyn FnOnce() + Send>, Box<dyn FnOnce()>) =
        match env::args().nth(1).unwrap().as_str() {
            "mutex" => {
                let held = THE_MUTEX.lock();
                (Box::new(|| drop(THE_MUTEX.lock())), Box::new(|| drop(held)))
            }
            "reader" => {
                let held = THE_RWLOCK.write();
                (Box::new(|| drop(THE_RWLOCK.read())), Box::new(|| drop(held)))
            }
            "condition" => (
                Box::new(|| drop(THE_CONDITION.wait(THE_MUTEX.lock().unwrap()))),
                Box::new(|| THE_CONDITION.notify_one()),
            ),
            _ => {
                let (sender, receiver) = mpsc::channel();
                (
                    Box::new(move || receiver.recv().unwrap()),
                    Box::new(move || sender.send(()).unwrap()),
                )
            }
        };
    let waiter = thread::spawn(|| {
        println!("ready");
        let start = Instant::now();
        println!("{}", (blocks(block) - start).as_nanos());
    });
    io::stdin().read_line(&mut String::new()).unwrap();
    releases(release);
    waiter.join().unwrap();
}
