// Gives rustc much generic code to optimise, for the benchmark's recording of the compiler.
use std::collections::{BTreeMap, BinaryHeap, HashMap, VecDeque};
use std::fmt::Debug;
use std::hash::Hash;

fn exercise<T: Ord + Hash + Clone + Debug>(items: Vec<T>) -> String {
    let mut sorted = items.clone();
    sorted.sort();
    sorted.sort_unstable_by(|a, b| b.cmp(a));
    let by_order: BTreeMap<T, usize> = items.iter().cloned().zip(0..).collect();
    let by_hash: HashMap<T, usize> = items.iter().cloned().zip(0..).collect();
    let heap: BinaryHeap<T> = items.iter().cloned().collect();
    let queue: VecDeque<T> = heap.into_sorted_vec().into();
    format!("{sorted:?} {by_order:?} {by_hash:?} {queue:?}")
}

macro_rules! for_lengths {
    ($($length:literal)*) => {
        $(println!("{}", exercise(std::env::args().map(|arg| ([arg.len(); $length], arg)).collect()));)*
    };
}

fn main() {
    for_lengths!(1 2 3 4 5 6 7 8 9 10 11 12);
}
