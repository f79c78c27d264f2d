//! Points of a surface with all their values, and their files.

use std::io::Write;

use planish_mesh::{Attribute, Mesh, Topology};
use planish_parallel::pipeline;
use planish_surface::{Derivatives, Error, LimitSurface, Place, Points};

pub(crate) struct Samples {
    origin: [f64; 3],
    pub places: Vec<Place>,
    points: Points,
    uvs: Option<Vec<[f32; 2]>>,
    colors: Option<Vec<[f32; 3]>>,
    pub distances: Option<Vec<f32>>,
    derivatives: Option<Derivatives>,
}

/// Which values of each point are wanted, beside its position and its normal.
#[derive(Clone, Copy)]
pub(crate) struct Columns {
    pub uvs: bool,
    pub colors: bool,
    pub derivatives: bool,
}

impl Columns {
    /// What so many points take.
    pub(crate) fn bytes(self, count: usize) -> u64 {
        /// A place, a position, a normal, UVs or a colour, and what it was found from.
        const POINT: u64 = 80;
        let derivatives = if self.derivatives { size_of::<[[f32; 3]; 5]>() as u64 } else { 0 };
        (count as u64).saturating_mul(POINT + derivatives)
    }
}

/// Adds cells to a row. A face that has no UVs gets empty ones.
fn add_cells(row: &mut String, values: &[f32]) {
    let mut buffer = zmij::Buffer::new();
    for &value in values {
        row.push(',');
        if !value.is_nan() {
            row.push_str(buffer.format(value));
        }
    }
}

impl Samples {
    pub(crate) fn new(surface: &LimitSurface, columns: Columns, places: Vec<Place>) -> Result<Self, Error> {
        Ok(Self {
            origin: surface.cage().origin(),
            points: surface.points(&places)?,
            uvs: if columns.uvs { surface.uvs(&places)? } else { None },
            colors: if columns.colors { surface.colors(&places)? } else { None },
            derivatives: columns.derivatives.then(|| surface.derivatives(&places)).transpose()?,
            distances: None,
            places,
        })
    }

    pub(crate) fn write_ply(self, out: &mut (dyn Write + Send)) -> Result<(), Box<dyn std::error::Error>> {
        let cloud = Mesh::new(self.points.positions, Topology::new(self.places.len(), Vec::new(), &[])?)?
            .with_origin(self.origin)
            .with_normals(Some(Attribute::per_vertex(self.points.normals)))?
            .with_colors(self.colors)?;
        Ok(planish_export::write_ply(&cloud, out).map(drop)?)
    }

    fn named_derivatives(&self) -> impl Iterator<Item = (&str, &Vec<[f32; 3]>)> {
        self.derivatives.iter().flat_map(|all| {
            [("du", &all.du), ("dv", &all.dv), ("duu", &all.duu), ("duv", &all.duv), ("dvv", &all.dvv)]
        })
    }

    fn add_row(&self, row: usize, text: &mut String) {
        let place = self.places[row];
        text.extend([itoa::Buffer::new().format(place.face), ",", itoa::Buffer::new().format(place.corner)]);
        add_cells(text, &place.uv);
        for (x, origin) in self.points.positions[row].into_iter().zip(self.origin) {
            if origin == 0.0 {
                add_cells(text, &[x]);
            } else {
                text.extend([",", zmij::Buffer::new().format(origin + f64::from(x))]);
            }
        }
        add_cells(text, &self.points.normals[row]);
        if let Some(uvs) = &self.uvs {
            add_cells(text, &uvs[row]);
        }
        if let Some(distances) = &self.distances {
            add_cells(text, &[distances[row]]);
        }
        for (_, values) in self.named_derivatives() {
            add_cells(text, &values[row]);
        }
        text.push('\n');
    }

    pub(crate) fn write_csv(&self, out: &mut (dyn Write + Send)) -> std::io::Result<()> {
        const JOB: usize = 4096;
        let mut header = "face,corner,u,v,x,y,z,nx,ny,nz".to_owned();
        if self.uvs.is_some() {
            header += ",s,t";
        }
        if self.distances.is_some() {
            header += ",distance";
        }
        header.extend(self.named_derivatives().map(|(name, _)| format!(",{name}x,{name}y,{name}z")));
        writeln!(out, "{header}")?;
        let print = |first: usize, text: &mut String| {
            text.clear();
            for row in first..self.places.len().min(first + JOB) {
                self.add_row(row, text);
            }
        };
        pipeline((0..self.places.len()).step_by(JOB), print, |text| out.write_all(text.as_bytes()))
    }
}
