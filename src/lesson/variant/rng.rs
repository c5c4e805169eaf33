//! A seeded random number generator whose sequence is the same on every platform.

use nalgebra::Vector3;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

pub struct SeededRng(Pcg32);

impl SeededRng {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::new(seed, 0))
    }

    pub fn next_seed(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Returns an index in `0..count`, or 0 if `count` is 0.
    pub fn sample_index(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count.max(1)
    }

    /// Returns a vector with integer entries in `-max_entry..=max_entry`.
    pub fn sample_vector(&mut self, max_entry: i32) -> Vector3<i32> {
        let mut sample_entry =
            || (self.0.next_u32() >> 1).cast_signed() % (2 * max_entry + 1) - max_entry;
        Vector3::new(sample_entry(), sample_entry(), sample_entry())
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.sample_index(last + 1));
        }
    }
}
