// Spins in a trait method, for the demangler and the inlined frames of iterators.
fn black_box(value: u64) -> u64 {
    unsafe { std::ptr::read_volatile(&value) }
}

trait Wind {
    fn wind(&self) -> u64;
}

struct Spool(u64);

impl Wind for Spool {
    #[inline(never)]
    fn wind(&self) -> u64 {
        (0..self.0).map(black_box).fold(0, u64::wrapping_add)
    }
}

fn main() {
    println!("{}", Spool(black_box(400_000_000)).wind());
}
