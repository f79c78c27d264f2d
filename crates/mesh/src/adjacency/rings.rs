use planish_parallel::{OutOfMemory, zeroed};

/// The corners at each vertex, in ascending order.
#[derive(Clone, Debug)]
pub struct Rings {
    /// Vertex `v` has `corners[starts[v]..starts[v + 1]]`.
    pub starts: Vec<u32>,
    /// Every corner once.
    pub corners: Vec<u32>,
}

impl Rings {
    /// Sorts the corners by their vertex.
    pub fn new(vertex_count: usize, indices: &[u32]) -> Result<Self, OutOfMemory> {
        let mut starts = zeroed::<u32>(vertex_count + 2)?;
        for &vertex in indices {
            starts[vertex as usize + 2] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut corners = zeroed(indices.len())?;
        for (corner, &vertex) in indices.iter().enumerate() {
            let cursor = &mut starts[vertex as usize + 1];
            corners[*cursor as usize] = corner as u32;
            *cursor += 1;
        }
        starts.pop();
        Ok(Self { starts, corners })
    }

    /// Where a vertex's corners lie in `corners`.
    #[inline]
    pub fn range(&self, vertex: usize) -> std::ops::Range<usize> {
        self.starts[vertex] as usize..self.starts[vertex + 1] as usize
    }

    /// The corners at a vertex.
    #[inline]
    pub fn at(&self, vertex: usize) -> &[u32] {
        &self.corners[self.range(vertex)]
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.starts.len() - 1
    }
}
