use planish_gpu::{Chunk, GpuMesh, buffer_of, checked, refined_spacing, submit};
use planish_mesh::{Mesh, Scheme};
use planish_subdiv::Plan;
use wgpu::{Buffer, BufferUsages, Device, Queue};

use crate::Error;
use crate::parameters::Parameters;
use crate::passes::{Dispatch, DispatchMaker, Kernels};
use crate::skeleton::SkeletonPasses;
use crate::table::Table;
use crate::tiles::Tiles;

/// One thread walks round a vertex or a face, and drivers stop a thread that runs too long.
const LONGEST_WALK: usize = 4096;

/// What a [`GpuEvaluator`] makes. The default is the refined surface with smooth normals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    limit: bool,
    flat: bool,
}

impl Options {
    /// Moves the points onto the limit surface, and gives them its exact normals.
    pub fn limit(self, limit: bool) -> Self {
        Self { limit, ..self }
    }

    /// Gives each face one normal.
    pub fn flat(self, flat: bool) -> Self {
        Self { flat, ..self }
    }
}

/// The work in one [`GpuEvaluator::record`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cost {
    /// The number of dispatches.
    pub dispatches: usize,
    /// The bytes that they write, plus those that they read if each is read once.
    pub bytes_moved: u64,
}

/// Subdivides one cage's poses on the GPU, into a [`GpuMesh`] that it keeps.
///
/// Normals are weighted by angle, and split at the creases that are still sharp.
#[derive(Debug)]
pub struct GpuEvaluator {
    pub(crate) plan: Plan,
    pub(crate) tiles: Vec<Tiles>,
    pub(crate) mesh: GpuMesh,
    points: Buffer,
    /// The skeleton's passes, and then each chunk's. Those that make normals are marked.
    passes: Vec<(Dispatch, bool)>,
    cost: Cost,
}

/// A buffer of points or indices, if it fits a binding.
fn storage(
    device: &Device,
    what: &'static str,
    size: usize,
    usage: BufferUsages,
) -> Result<Buffer, planish_gpu::Error> {
    let size = within_limit(device, what, size)?.max(16);
    let usage = usage | BufferUsages::STORAGE;
    checked(device, || {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(what),
            size,
            usage,
            mapped_at_creation: false,
        })
    })
}

fn submit_alone(device: &Device, queue: &Queue, dispatch: &Dispatch) -> Result<(), planish_gpu::Error> {
    let mut encoder = device.create_command_encoder(&Default::default());
    dispatch.record(&mut encoder.begin_compute_pass(&Default::default()));
    submit(device, queue, encoder)
}

pub(crate) fn check_supported(cage: &Mesh, level: u32) -> Result<(), Error> {
    if cage.rules().scheme != Scheme::CatmullClark {
        Err(Error::Unsupported("Loop or bilinear subdivision"))
    } else if level == 0 {
        Err(Error::Unsupported("level 0"))
    } else {
        Ok(())
    }
}

fn binding_limit(device: &Device) -> u64 {
    device.limits().max_storage_buffer_binding_size.min(device.limits().max_buffer_size).min(1 << 31)
}

fn within_limit(device: &Device, what: &'static str, size: usize) -> Result<u64, planish_gpu::Error> {
    let found = size as u64;
    let limit = binding_limit(device);
    if found > limit { Err(planish_gpu::Error::PastLimit { what, found, limit }) } else { Ok(found) }
}

impl GpuEvaluator {
    /// Plans `level` steps by the cage's own rules, writes the edges, and uploads the cage's positions.
    /// The mesh has its shape once the passes of [`record`](Self::record) have run.
    pub fn new(
        device: &Device,
        queue: &Queue,
        cage: &Mesh,
        level: u32,
        options: &Options,
    ) -> Result<Self, Error> {
        Self::with_kernels(&Kernels::new(device), queue, cage, level, options)
    }

    /// Like [`new`](Self::new), with shaders that may be compiled already.
    pub fn with_kernels(
        kernels: &Kernels,
        queue: &Queue,
        cage: &Mesh,
        level: u32,
        options: &Options,
    ) -> Result<Self, Error> {
        check_supported(cage, level)?;
        planish_subdiv::check_finite(cage)?;
        let evaluator =
            Self::of_plan(kernels, queue, Plan::new(cage.topology(), &cage.rules(), level)?, cage, options)?;
        evaluator.set_positions(queue, cage.positions())?;
        Ok(evaluator)
    }

    pub(crate) fn of_plan(
        kernels: &Kernels,
        queue: &Queue,
        plan: Plan,
        cage: &Mesh,
        options: &Options,
    ) -> Result<Self, Error> {
        let starts = &plan.channel().grids.net.adjacency.rings.starts;
        if starts.windows(2).any(|ring| (ring[1] - ring[0]) as usize > LONGEST_WALK) {
            return Err(Error::Unsupported("a vertex or a face with more than 4,096 corners"));
        }
        checked(&kernels.device, || Self::build(kernels, queue, plan, cage, options))?
    }

    fn build(
        kernels: &Kernels,
        queue: &Queue,
        plan: Plan,
        cage: &Mesh,
        options: &Options,
    ) -> Result<Self, Error> {
        let device = &kernels.device;
        let mut table = Table::default();
        let SkeletonPasses { steps, levels, point_count } =
            SkeletonPasses::new(&plan, &mut table, options.limit);
        within_limit(device, "the size of the plan", 4 * table.0.len())?;
        let points =
            storage(device, "the size of the grids' borders", 12 * point_count, BufferUsages::COPY_DST)?;
        let table = buffer_of(device, &table.0, BufferUsages::STORAGE)?;
        let mut maker = DispatchMaker::new(kernels, &table, &points);
        let mut passes = Vec::new();
        let mut chunks = Vec::new();
        let mut bytes_moved = table.size() + 2 * points.size();
        for (kernel, params) in steps {
            passes.push((maker.pass(kernel, params, &[])?, false));
        }

        let tiles = Tiles::cover(&plan, binding_limit(device));
        let depth = plan.channel().depth;
        let scratch = |level: u32| {
            let points = tiles.iter().map(|tiles| tiles.point_count(level)).max().unwrap_or(0);
            storage(device, "the size of three rows of a grid", 12 * points, BufferUsages::empty())
        };
        // The last level goes in the first, and the levels above it take turns.
        let scratch = [scratch(depth)?, scratch(depth.saturating_sub(1))?];
        for tiles in &tiles {
            let chunk = new_chunk(device, tiles, &plan, cage)?;
            let params = |level: u32, rows: std::ops::Range<usize>, source_level: u32| {
                let source = tiles.point_rows(source_level);
                let [first_row, row_count, source_first_row, source_row_count, first_grid] =
                    [rows.start, rows.len(), source.start, source.len(), tiles.grids.start].map(|x| x as u32);
                let count = tiles.grids.len() as u32 * row_count * ((1 << level) + 1);
                Parameters {
                    count,
                    first_grid,
                    first_row,
                    row_count,
                    source_first_row,
                    source_row_count,
                    ..levels[level as usize]
                }
            };
            for level in 1..=depth {
                let [fine, coarse] = [level, level + 1].map(|level| &scratch[(depth + level) as usize % 2]);
                let params = params(level, tiles.point_rows(level), level - 1);
                passes.push((maker.pass("tile_step", params, &[(0, coarse), (1, fine)])?, false));
                bytes_moved += 2 * 12 * u64::from(params.count);
            }
            let last = params(depth, tiles.rows.start..tiles.rows.end + 1, depth);
            let outputs = [(0, &scratch[0]), (1, &chunk.positions), (2, &chunk.normals)];
            for kernel in ["finish"].into_iter().chain(options.flat.then_some("facet")) {
                passes.push((maker.pass(kernel, last, &outputs)?, true));
                bytes_moved += 2 * 12 * u64::from(last.count);
            }
            let faces =
                Parameters { count: (tiles.grids.len() * tiles.rows.len() * tiles.n()) as u32, ..last };
            passes.push((
                maker.pass("write_triangles", faces, &[(1, &chunk.positions), (3, &chunk.triangles)])?,
                false,
            ));
            bytes_moved += 12 * u64::from(last.count) + 24 * u64::from(faces.count);
            let edges = maker.pass("write_edges", faces, &[(4, &chunk.edges), (5, &chunk.isolines)])?;
            submit_alone(device, queue, &edges)?;
            chunks.push(chunk);
        }

        let spacing = refined_spacing(cage, plan.level());
        let mut mesh = GpuMesh::from_chunks(chunks, cage.bounds().unwrap_or_default(), spacing);
        mesh.is_faceted = options.flat;
        Ok(Self { cost: Cost { dispatches: passes.len(), bytes_moved }, plan, tiles, mesh, points, passes })
    }

    /// Uploads a new pose, for the next passes that are submitted. Nothing else is ever uploaded again.
    pub fn set_positions(&self, queue: &Queue, cage: &[[f32; 3]]) -> Result<(), Error> {
        let found = cage.len();
        let expected = self.plan.channel().cage().vertex_count();
        if found != expected {
            return Err(planish_mesh::Error::WrongCount { what: "positions", found, expected }.into());
        }
        queue.write_buffer(&self.points, 0, bytemuck::cast_slice(cage));
        Ok(())
    }

    /// Records a copy of a pose that is on the device already, for the passes that are recorded next.
    ///
    /// From `offset` on, `poses` has `[f32; 3]` for each of the cage's vertices, with no gaps. It needs `COPY_SRC`.
    pub fn copy_positions(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        poses: &Buffer,
        offset: u64,
    ) -> Result<(), Error> {
        let found = (poses.size().saturating_sub(offset) / 12) as usize;
        let expected = self.plan.channel().cage().vertex_count();
        if found < expected {
            return Err(planish_mesh::Error::WrongCount { what: "positions", found, expected }.into());
        } else if !poses.usage().contains(BufferUsages::COPY_SRC)
            || !offset.is_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT)
        {
            return Err(planish_gpu::Error::Device(
                "a pose needs a buffer with COPY_SRC, and an offset in whole words".to_owned(),
            )
            .into());
        }
        encoder.copy_buffer_to_buffer(poses, offset, &self.points, 0, 12 * expected as u64);
        Ok(())
    }

    /// Submits what [`record`](Self::record) records, a dispatch at a time. A driver resets a device that spends about
    /// two seconds on one submission, so this is the way for a level that is too high to run every frame.
    pub fn submit(&self, device: &Device, queue: &Queue) -> Result<(), Error> {
        Ok(self.passes.iter().try_for_each(|(pass, _)| submit_alone(device, queue, pass))?)
    }

    /// Records one compute pass that subdivides the pose and makes its normals.
    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timestamps: Option<wgpu::ComputePassTimestampWrites>,
    ) {
        self.record_some(encoder, timestamps, |_| true);
    }

    /// For benchmarks: records only the dispatches that make normals, or only the others.
    pub fn record_some(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
        is_wanted: impl Fn(bool) -> bool,
    ) {
        let mut compute = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("subdivide"), timestamp_writes });
        self.passes
            .iter()
            .filter(|(_, makes_normals)| is_wanted(*makes_normals))
            .for_each(|(pass, _)| pass.record(&mut compute));
    }

    /// The result, for the renderer or, as its [`buffers`](GpuMesh::buffers), for any other. Its parts are numbered as the cage's are.
    pub fn mesh(&self) -> &GpuMesh {
        &self.mesh
    }

    /// The plan that it runs.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The work in one [`record`](Self::record).
    pub fn cost(&self) -> Cost {
        self.cost
    }
}

fn new_chunk(device: &Device, tiles: &Tiles, plan: &Plan, cage: &Mesh) -> Result<Chunk, planish_gpu::Error> {
    const WHAT: &str = "the size of one row of a grid";
    let vertices =
        || storage(device, WHAT, 12 * tiles.vertex_count(), BufferUsages::VERTEX | BufferUsages::COPY_SRC);
    let indices = |list: usize, bytes: usize| {
        storage(
            device,
            WHAT,
            bytes * tiles.sizes()[list] * tiles.grids.len(),
            BufferUsages::INDEX | BufferUsages::COPY_SRC,
        )
    };
    Ok(Chunk {
        positions: vertices()?,
        normals: vertices()?,
        uvs: None,
        colors: None,
        triangles: indices(0, 12)?,
        edges: indices(1, 8)?,
        isolines: indices(2, 8)?,
        parts: tiles.parts(plan, cage),
    })
}
