use bytemuck::{Pod, Zeroable};

pub(crate) const ALL_QUADS: u32 = 1;
pub(crate) const SMOOTH_TRIANGLES: u32 = 2;
pub(crate) const LIMIT: u32 = 4;

/// The parameters of one dispatch. `net.wgsl` has the same fields, and says what each is.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Parameters {
    pub count: u32,
    pub level: u32,
    pub n: u32,
    pub flags: u32,
    pub vertex_count: u32,
    pub edge_count: u32,
    pub source: u32,
    pub destination: u32,
    pub vertices: u32,
    pub ring_corners: u32,
    pub edges: u32,
    pub corners: u32,
    pub face_starts: u32,
    pub corner_faces: u32,
    pub fans: u32,
    pub first_grid: u32,
    pub first_row: u32,
    pub row_count: u32,
    pub source_first_row: u32,
    pub source_row_count: u32,
}

#[test]
fn the_shaders_lay_out_parameters_and_masks_as_rust_does() {
    use planish_shaders::{SUBDIVIDE, assert_mirrors};
    assert_mirrors!(
        SUBDIVIDE,
        "Parameters",
        Parameters {
            count,
            level,
            n,
            flags,
            vertex_count,
            edge_count,
            source,
            destination,
            vertices,
            ring_corners,
            edges,
            corners,
            face_starts,
            corner_faces,
            fans,
            first_grid,
            first_row,
            row_count,
            source_first_row,
            source_row_count
        }
    );
    assert_mirrors!(SUBDIVIDE, "Mask", planish_subdiv::Mask { corner, crease, spokes });
}
