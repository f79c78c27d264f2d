//! Numbers in sets that can be joined (Tarjan 1975).

/// The numbers up to some count, each at first in a set of its own.
pub struct Sets {
    parents: Vec<u32>,
}

impl Sets {
    /// So many sets of one.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// The lowest number in the same set.
    pub fn leader(&mut self, mut number: u32) -> u32 {
        while self.parents[number as usize] != number {
            let grandparent = self.parents[self.parents[number as usize] as usize];
            self.parents[number as usize] = grandparent;
            number = grandparent;
        }
        number
    }

    /// Makes one set of those of two numbers.
    pub fn join(&mut self, a: u32, b: u32) {
        let [a, b] = [a, b].map(|number| self.leader(number));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}
