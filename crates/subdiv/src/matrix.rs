//! A plan as a sparse matrix, found by running it.
//!
//! Refining a one at some vertex, with zeros at all others, gives that vertex's column. A point depends only on the
//! vertices round its face, so vertices that share no such *support* can be run together: they get one colour, and a
//! few dozen runs give the whole matrix (Curtis, Powell and Reid 1974). No rule is written a second time.

use planish_mesh::NO_INDEX;
use planish_parallel::{OutOfMemory, fill, for_each, stage, zeroed};

use crate::{Error, Plan};

/// How many colours one run takes.
const LANES: usize = 4;
/// How many rows one job takes.
const JOB: usize = 4096;

/// Weights in compressed rows, which is the CSR form of SciPy, Eigen and PyTorch.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SparseMatrix {
    /// The number of columns: one for each vertex of the cage.
    pub width: usize,
    /// Row `r` has the entries `starts[r]..starts[r + 1]`.
    pub starts: Vec<usize>,
    /// Of each entry. They ascend within a row.
    pub columns: Vec<u32>,
    /// Of each entry.
    pub weights: Vec<f32>,
}

impl SparseMatrix {
    /// The columns and weights of each row.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = (&[u32], &[f32])> {
        self.starts.windows(2).map(|ends| (&self.columns[ends[0]..ends[1]], &self.weights[ends[0]..ends[1]]))
    }
}

/// Takes bytes from what is left, or fails with the sum that was wanted.
struct Allowance {
    taken: u64,
    most: u64,
}

impl Allowance {
    fn take(&mut self, count: usize, size: u64) -> Result<(), OutOfMemory> {
        self.taken = self.taken.saturating_add(size.saturating_mul(count as u64));
        if self.taken > self.most { Err(OutOfMemory { bytes: self.taken }) } else { Ok(()) }
    }
}

/// Gives each vertex the first colour that no vertex in a support with it has.
fn colors(supports: &[Vec<u32>], count: usize) -> Vec<u32> {
    let mut faces_of = vec![Vec::new(); count];
    for (face, support) in supports.iter().enumerate() {
        support.iter().for_each(|&vertex| faces_of[vertex as usize].push(face as u32));
    }
    // For each support, a bit for each colour that is in it so far.
    let mut used = vec![Vec::<u64>::new(); supports.len()];
    let color = |faces: &Vec<u32>| {
        let taken = |word: usize| {
            faces.iter().fold(0, |all, &face| all | used[face as usize].get(word).unwrap_or(&0))
        };
        let (word, bits) =
            (0..).map(|word| (word, taken(word))).find(|numbered| numbered.1 != u64::MAX).unwrap_or_default();
        for &face in faces {
            let of_face = &mut used[face as usize];
            of_face.resize(of_face.len().max(word + 1), 0);
            of_face[word] |= 1 << bits.trailing_ones();
        }
        64 * word as u32 + bits.trailing_ones()
    };
    faces_of.iter().map(color).collect()
}

impl Plan {
    /// The weights of the cage's vertices in each refined one. Times the cage's values, it gives what
    /// [`evaluate`](crate::Evaluator::evaluate) does, and so it is also that function's derivative.
    pub fn matrix(&self) -> Result<SparseMatrix, Error> {
        self.matrix_within(false, u64::MAX)
    }

    /// The same for [`evaluate_limit`](crate::Evaluator::evaluate_limit).
    pub fn limit_matrix(&self) -> Result<SparseMatrix, Error> {
        self.matrix_within(true, u64::MAX)
    }

    /// Either, unless making it takes more than `most` bytes.
    pub fn matrix_within(&self, limit: bool, most: u64) -> Result<SparseMatrix, Error> {
        stage(self.vertex_count(), || self.probe(limit, Allowance { taken: 0, most }))
    }

    fn probe(&self, limit: bool, mut allowance: Allowance) -> Result<SparseMatrix, Error> {
        let width = self.cage().vertex_count();
        let height = self.vertex_count();
        allowance.take(height, if limit { 48 } else { 32 })?;
        let mut supports = self.supports(&mut allowance)?;
        let faces = self.faces_of_points()?;
        let colors = colors(&supports, width);
        supports
            .iter_mut()
            .for_each(|support| support.sort_unstable_by_key(|&vertex| colors[vertex as usize]));
        let runs = (0..colors.iter().max().map_or(0, |last| last + 1)).step_by(LANES);
        let mut evaluator = self.evaluator();
        let mut ones = zeroed::<[f32; LANES]>(width)?;
        let mut shares = zeroed::<[f32; LANES]>(height)?;
        let mut run = |first: u32, shares: &mut [[f32; LANES]]| {
            fill(&mut ones, |vertex| {
                std::array::from_fn(|lane| f32::from(colors[vertex] == first + lane as u32))
            });
            evaluator.run(LANES, ones.as_flattened(), shares.as_flattened_mut(), limit)
        };

        // The first round counts, so that the entries are allocated once.
        let mut filled = zeroed::<u32>(height)?;
        let mut starts = zeroed::<usize>(height + 1)?;
        for first in runs.clone() {
            run(first, &mut shares)?;
            for (count, of_row) in starts[1..].iter_mut().zip(&shares) {
                *count += of_row.iter().filter(|&&share| share != 0.0).count();
            }
        }
        (0..height).for_each(|row| starts[row + 1] += starts[row]);
        allowance.take(starts[height], 8)?;
        let mut matrix = SparseMatrix {
            width,
            columns: zeroed(starts[height])?,
            weights: zeroed(starts[height])?,
            starts,
        };
        for first in runs {
            run(first, &mut shares)?;
            matrix.for_each_row(&mut filled, |row, count, columns, weights| {
                for (color, share) in (first..).zip(shares[row]).filter(|colored| colored.1 != 0.0) {
                    // A point of no face is a vertex of the cage that stays as it is.
                    let column = supports.get(faces[row] as usize).map_or(row as u32, |support| {
                        support[support.partition_point(|&vertex| colors[vertex as usize] < color)]
                    });
                    let end = *count as usize;
                    let slot = columns[..*count as usize].partition_point(|&earlier| earlier < column);
                    columns.copy_within(slot..end, slot + 1);
                    weights.copy_within(slot..end, slot + 1);
                    columns[slot] = column;
                    weights[slot] = share;
                    *count += 1;
                }
            });
        }
        Ok(matrix)
    }

    /// For each face of the cage, the vertices of all the faces that touch it.
    fn supports(&self, allowance: &mut Allowance) -> Result<Vec<Vec<u32>>, Error> {
        let cage = self.cage();
        let rings = &self.cage().adjacency()?.rings;
        let distinct = |mut items: Vec<u32>| {
            items.sort_unstable();
            items.dedup();
            items.shrink_to_fit();
            items
        };
        let support = |face: &[u32]| {
            let corners = face.iter().flat_map(|&vertex| rings.at(vertex as usize));
            let faces =
                distinct(corners.map(|&corner| cage.layout().face_of(corner as usize) as u32).collect());
            let support =
                distinct(faces.iter().flat_map(|&face| cage.face(face as usize)).copied().collect());
            allowance.take(support.len() + 12, 12).map(|()| support)
        };
        Ok(cage
            .faces()
            .take(if self.level() == 0 { 0 } else { usize::MAX })
            .map(support)
            .collect::<Result<_, _>>()?)
    }

    /// For each refined vertex, a face of the cage that it lies in or on.
    fn faces_of_points(&self) -> Result<Vec<u32>, Error> {
        let numbering = self.channel().numbering();
        let mut faces = zeroed(self.vertex_count())?;
        faces.fill(NO_INDEX);
        for grid in 0..if self.level() == 0 { 0 } else { numbering.face_count() } {
            let face = self.face_of_grid(grid as u32) as u32;
            for row in (0..=numbering.n).map(|j| numbering.row(grid, j)) {
                (0..=row.length).for_each(|i| faces[row.point(i) as usize] = face);
            }
        }
        Ok(faces)
    }
}

impl SparseMatrix {
    /// Hands each row's number, count and entries to `work`, on all threads.
    fn for_each_row(
        &mut self,
        counts: &mut [u32],
        work: impl Fn(usize, &mut u32, &mut [u32], &mut [f32]) + Sync,
    ) {
        let starts = &self.starts;
        let mut columns = &mut self.columns[..];
        let mut weights = &mut self.weights[..];
        let jobs = counts.chunks_mut(JOB).zip((0..).step_by(JOB)).map(|(counts, first)| {
            let length = ..starts[first + counts.len()] - starts[first];
            (
                first,
                counts,
                columns.split_off_mut(length).unwrap_or_default(),
                weights.split_off_mut(length).unwrap_or_default(),
            )
        });
        for_each(jobs, |(first, counts, columns, weights)| {
            for (count, row) in counts.iter_mut().zip(first..) {
                let entries = starts[row] - starts[first]..starts[row + 1] - starts[first];
                work(row, count, &mut columns[entries.clone()], &mut weights[entries]);
            }
        });
    }
}
