//! Moves values between the tiles on the GPU and a mesh in the CPU's numbering.

use planish_gpu::{buffer_of, read_buffer};
use planish_mesh::{Attribute, Mesh, linear_color};
use wgpu::{Buffer, BufferUsages, Device, Queue};

use crate::{Error, GpuEvaluator};

pub(crate) fn read_all<T: bytemuck::Pod>(
    device: &Device,
    queue: &Queue,
    buffer: &Buffer,
) -> Result<Vec<T>, Error> {
    let copy = |encoder: &mut wgpu::CommandEncoder, to: &Buffer| {
        encoder.copy_buffer_to_buffer(buffer, 0, to, 0, None)
    };
    Ok(read_buffer(device, queue, buffer.size(), copy)?)
}

impl GpuEvaluator {
    /// Gives the GPU's mesh the UVs and colours of `refined`, which is the same cage at the same level.
    /// They do not move, so once is enough.
    pub fn set_attributes(&mut self, device: &Device, refined: &Mesh) -> Result<(), Error> {
        self.check(refined)?;
        let topology = refined.topology();
        for (index, tiles) in self.tiles.iter().enumerate() {
            let corners = || tiles.vertices().map(|vertex| self.corners(vertex).next());
            let uvs = refined.uvs().map(|uvs| {
                let values: Vec<_> = corners()
                    .map(|corner| corner.and_then(|c| uvs.at(topology, c)).unwrap_or_default())
                    .collect();
                buffer_of(device, &values, BufferUsages::VERTEX)
            });
            let colors = refined.colors().map(|colors| {
                let color = |corner: usize| linear_color(colors[topology.indices()[corner] as usize]);
                let values: Vec<_> = corners().map(|corner| corner.map(color).unwrap_or_default()).collect();
                buffer_of(device, &values, BufferUsages::VERTEX)
            });
            self.mesh.chunks[index].uvs = uvs.transpose()?;
            self.mesh.chunks[index].colors = colors.transpose()?;
        }
        Ok(())
    }

    /// Waits for what was submitted, and returns `refined` with the GPU's positions in place of its own.
    /// If it has normals, their values are replaced too, unless the GPU's are flat.
    pub fn read_back(&self, device: &Device, queue: &Queue, refined: Mesh) -> Result<Mesh, Error> {
        self.check(&refined)?;
        let read = |buffer: &Buffer| read_all::<[f32; 3]>(device, queue, buffer);
        let topology = refined.topology();
        let numbering = self.plan.channel().numbering();
        // A vertex of no face is in no tile, and stays where it is.
        let mut positions = refined.positions().to_vec();
        let old_normals = refined.normals().filter(|_| !self.mesh.is_faceted);
        let mut normals = old_normals.map(|normals| (normals.values().to_vec(), normals.indices(topology)));
        for (tiles, chunk) in self.tiles.iter().zip(&self.mesh.chunks) {
            for ([grid, i, j], position) in tiles.vertices().zip(read(&chunk.positions)?) {
                positions[numbering.point(4 * grid, i, j)] = position;
            }
            let Some((values, indices)) = &mut normals else { continue };
            for (vertex, normal) in tiles.vertices().zip(read(&chunk.normals)?) {
                for corner in self.corners(vertex) {
                    if let Some(value) = values.get_mut(indices[corner] as usize) {
                        *value = normal;
                    }
                }
            }
        }
        let normals = normals.map(|(values, indices)| {
            if old_normals.is_some_and(Attribute::is_per_vertex) {
                Attribute::per_vertex(values)
            } else {
                Attribute::trusted(values, indices.to_vec())
            }
        });
        let normals = normals.or(refined.normals().cloned());
        Ok(refined.with_positions(positions)?.with_normals(normals)?)
    }

    /// For tests: the indices of the triangles, edges and isolines that are drawn, as the CPU numbers vertices.
    pub fn read_indices(&self, device: &Device, queue: &Queue) -> Result<[Vec<u32>; 3], Error> {
        let numbering = self.plan.channel().numbering();
        let mut lists = <[Vec<u32>; 3]>::default();
        for (tiles, chunk) in self.tiles.iter().zip(&self.mesh.chunks) {
            let numbers: Vec<u32> =
                tiles.vertices().map(|[grid, i, j]| numbering.point(4 * grid, i, j) as u32).collect();
            for (list, (buffer, width)) in
                [(&chunk.triangles, 3), (&chunk.edges, 2), (&chunk.isolines, 2)].into_iter().enumerate()
            {
                let indices = read_all::<u32>(device, queue, buffer)?;
                for part in &chunk.parts {
                    let range = [&part.triangles, &part.edges, &part.isolines][list];
                    let items =
                        indices[width * range.start as usize..width * range.end as usize].chunks(width);
                    let drawn = items.filter(|item| width == 3 || item[0] != item[1]);
                    lists[list].extend(drawn.flatten().map(|&index| numbers[index as usize]));
                }
            }
        }
        Ok(lists)
    }

    fn check(&self, refined: &Mesh) -> Result<(), planish_mesh::Error> {
        let counts = [
            ("refined vertices", refined.positions().len(), self.plan.vertex_count()),
            ("refined corners", refined.topology().indices().len(), 4 * self.plan.face_count()),
        ];
        let wrong = counts.into_iter().find(|count| count.1 != count.2);
        wrong.map_or(Ok(()), |(what, found, expected)| {
            Err(planish_mesh::Error::WrongCount { what, found, expected })
        })
    }

    /// The corners of the refined mesh that a grid has at one of its points. A hole has none.
    fn corners(&self, [grid, i, j]: [usize; 3]) -> impl Iterator<Item = usize> {
        let n = 1 << self.plan.channel().depth;
        let visible = self.plan.visible_grids();
        let slot = if visible.get(grid) == Some(&(grid as u32)) {
            Some(grid)
        } else {
            visible.binary_search(&(grid as u32)).ok()
        };
        [[0, 0], [1, 0], [1, 1], [0, 1]].into_iter().zip(0..).filter_map(move |([right, up], corner)| {
            let [i, j] = [i.wrapping_sub(right), j.wrapping_sub(up)];
            slot.filter(|_| i < n && j < n).map(|slot| 4 * ((slot * n + j) * n + i) + corner)
        })
    }
}
