//! Points of the limit surface, as a table or a point cloud.

use std::io::Write;
use std::path::{Path, PathBuf};

use planish_mesh::internal::pipeline;
use planish_mesh::{Attribute, Mesh, Topology};
use planish_surface::{Derivatives, Error, LimitSurface, Place, Points};

use crate::access;
use crate::budget::Budget;
use crate::table::{self, bad_row};
use crate::tessellate::{plain_problem, rounded_up};
use crate::unfinished::{Unfinished, refuse_inputs, write_failure};
use crate::{Journal, Model, Problem, Saved, Stage, Subdivision, grouped};

/// Which points of the surface are wanted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Places {
    /// One for each row of a CSV file with `face,corner,u,v`.
    At(PathBuf),
    /// The closest to each row of a CSV file with `x,y,z`, or to each vertex of a mesh.
    ClosestTo(PathBuf),
    /// So many, spread evenly by area, from a seed.
    Scattered(usize, u64),
}

/// What points of the surface are saved as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SampleFormat {
    /// A table with a header, of places, positions, normals, UVs and distances.
    Csv,
    /// A point cloud with normals and colours.
    Ply,
}

planish_mesh::choices! {
    SampleFormat { Csv: "csv", Ply: "ply" }
}

/// Which points to save, and where.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampling {
    /// Which points.
    pub places: Places,
    /// The file, or `-` for standard output.
    pub path: PathBuf,
    /// Its format.
    pub format: SampleFormat,
    /// Adds first and second derivatives to a table.
    pub derivatives: bool,
    /// Allows the file to replace an input.
    pub force: bool,
}

impl Sampling {
    /// With no derivatives, to a file that is none of the inputs.
    pub fn new(places: Places, path: impl Into<PathBuf>, format: SampleFormat) -> Self {
        Self { places, path: path.into(), format, derivatives: false, force: false }
    }
}

struct Samples {
    origin: [f64; 3],
    places: Vec<Place>,
    points: Points,
    uvs: Option<Vec<[f32; 2]>>,
    colors: Option<Vec<[f32; 3]>>,
    distances: Option<Vec<f32>>,
    derivatives: Option<Derivatives>,
}

impl Model {
    /// Works out points of the cage's limit surface, and writes them. Only the rules of `subdivision` count.
    pub fn sample(
        &self,
        sampling: &Sampling,
        subdivision: &Subdivision,
        journal: &mut Journal,
    ) -> Result<Saved, Problem> {
        let input = match &sampling.places {
            Places::At(path) | Places::ClosestTo(path) => Some(path.as_path()),
            Places::Scattered(..) => None,
        };
        if !sampling.force {
            refuse_inputs(&sampling.path, self.files().chain(input))?;
        }
        access::refuse(&self.outside, false, [].into_iter())
            .map_err(|problem| problem.in_file(&self.path))?;
        let samples =
            self.samples(sampling, subdivision, journal).map_err(|problem| problem.in_file(&self.path))?;
        if let Some((distances, input)) = samples.distances.as_ref().zip(input) {
            let mean =
                distances.iter().map(|&distance| f64::from(distance)).sum::<f64>() / distances.len() as f64;
            let [mean, greatest] =
                [mean, distances.iter().copied().fold(0.0, f32::max).into()].map(rounded_up);
            journal.notes.push(format!(
                "{}: the mean distance is {mean}, and the greatest is {greatest}",
                input.display()
            ));
        }
        let (mut file, count) = (Unfinished::create(&sampling.path)?, samples.places.len());
        let written = journal.time(Stage::Write, || match sampling.format {
            SampleFormat::Csv => Ok(samples.write_csv(&mut *file.writer)?),
            SampleFormat::Ply => samples.write_ply(&mut *file.writer),
        });
        written.map_err(|error| write_failure(&sampling.path, error))?;
        journal.notes.push(format!(
            "{}: {} point{}",
            sampling.path.display(),
            grouped(count as u64),
            if count == 1 { "" } else { "s" }
        ));
        Ok(Saved(vec![file]))
    }

    fn samples(
        &self,
        sampling: &Sampling,
        subdivision: &Subdivision,
        journal: &mut Journal,
    ) -> Result<Samples, Problem> {
        let left = self.budget().taking(self.surfaces_bytes(subdivision, true));
        let bytes_for =
            |count: usize| (count as u64).saturating_mul(80 + 60 * u64::from(sampling.derivatives));
        let fits = |count: usize| {
            left.check(&format!("sampling {} points", grouped(count as u64)), bytes_for(count))
        };
        // First, so that the figure of a refusal is enough for the points too.
        if let Places::Scattered(count, _) = sampling.places {
            fits(count)?;
        }
        let budget = self.beside_surfaces(self.budget(), subdivision, true)?;
        let cages = self.prepared(subdivision, journal)?;
        let cage = self.as_one(&cages)?;
        let surface = |count: usize| {
            LimitSurface::new(&cage)
                .map(|own| own.keeping_at_most(budget.bytes.saturating_sub(bytes_for(count))))
        };
        self.advise(&cages, journal);

        match &sampling.places {
            Places::At(path) => {
                let rows = journal.time(Stage::Read, || {
                    table::read(path, [("face", true), ("corner", true), ("u", false), ("v", false)], &budget)
                })?;
                fits(rows.len())?;
                let places = rows
                    .iter()
                    .map(|&([face, corner, u, v], _)| {
                        Place::new(face as u32, corner as u32, [u as f32, v as f32])
                    })
                    .collect();
                journal
                    .time(Stage::Sample, || Samples::new(&surface(rows.len())?, sampling, places, None))
                    .map_err(|error| {
                        let Error::BadPlace { index, cause } = error else { return plain_problem(error) };
                        bad_row(path, rows[index].1, format!("this row is not on the surface: {cause}"))
                    })
            }
            Places::ClosestTo(path) => {
                let targets = self.targets(path, cage.origin(), &budget, journal)?;
                fits(targets.len())?;
                let found = journal.time(Stage::Sample, || {
                    let surface = surface(targets.len())?;
                    let found = surface.closest(&targets)?;
                    Samples::new(&surface, sampling, found.places, Some(found.distances))
                });
                found.map_err(|error| {
                    if let Error::IndexTooLarge { bytes } = error {
                        return budget.refusal(
                            "finding closest points",
                            bytes + bytes_for(targets.len()),
                            "",
                        );
                    }
                    let Error::BadPoint { index } = error else { return plain_problem(error) };
                    Problem::from(planish_subdiv::Error::NotFinite { vertex: index }).in_file(path)
                })
            }
            &Places::Scattered(count, seed) => journal
                .time(Stage::Sample, || {
                    let surface = surface(count)?;
                    Samples::new(&surface, sampling, surface.scatter(count, seed)?, None)
                })
                .map_err(plain_problem),
        }
    }

    /// The points of a table or the vertices of a mesh, measured from `origin`.
    fn targets(
        &self,
        path: &Path,
        origin: [f64; 3],
        budget: &Budget,
        journal: &mut Journal,
    ) -> Result<Vec<[f32; 3]>, Problem> {
        let local = |point: [f64; 3]| std::array::from_fn(|axis| (point[axis] - origin[axis]) as f32);
        let is_table = |ending: &std::ffi::OsStr| {
            ["csv", "tsv", "txt", "xyz"].iter().any(|known| ending.eq_ignore_ascii_case(known))
        };
        if path.extension().is_none_or(is_table) {
            let rows = journal.time(Stage::Read, || {
                table::read(path, [("x", false), ("y", false), ("z", false)], budget)
            })?;
            return Ok(rows.into_iter().map(|row| local(row.0)).collect());
        }
        let mut reading = self.reading;
        (reading.weld, reading.quads) = (None, false);
        let other = Self::read(path, &reading)?.allowing(&self.allowed)?;
        access::refuse(&other.outside, false, [].into_iter()).map_err(|problem| problem.in_file(path))?;
        journal.merge(&other.journal);
        let other = other.merged(&other.assembly.in_space(self.assembly.space()))?;
        if other.positions().is_empty() {
            return Err(Problem::new("empty", "it has no vertices").in_file(path));
        }
        Ok((0..other.positions().len()).map(|vertex| local(other.world_position(vertex))).collect())
    }
}

impl Samples {
    fn new(
        surface: &LimitSurface,
        sampling: &Sampling,
        places: Vec<Place>,
        distances: Option<Vec<f32>>,
    ) -> Result<Self, Error> {
        let is_table = sampling.format == SampleFormat::Csv;
        Ok(Self {
            origin: surface.cage().origin(),
            points: surface.points(&places)?,
            uvs: if is_table { surface.uvs(&places)? } else { None },
            colors: if is_table { None } else { surface.colors(&places)? },
            derivatives: (is_table && sampling.derivatives)
                .then(|| surface.derivatives(&places))
                .transpose()?,
            places,
            distances,
        })
    }

    fn write_ply(self, out: &mut (dyn Write + Send)) -> Result<(), Box<dyn std::error::Error>> {
        let cloud = Mesh::new(self.points.positions, Topology::new(self.places.len(), Vec::new(), &[])?)?
            .with_origin(self.origin);
        let cloud =
            cloud.with_normals(Some(Attribute::per_vertex(self.points.normals)))?.with_colors(self.colors)?;
        Ok(planish_export::write_ply(&cloud, out).map(drop)?)
    }

    fn write_csv(&self, out: &mut (dyn Write + Send)) -> std::io::Result<()> {
        const JOB: usize = 4096;
        let mut header = "face,corner,u,v,x,y,z,nx,ny,nz".to_owned();
        header.extend(
            self.uvs.as_ref().map(|_| ",s,t").into_iter().chain(self.distances.as_ref().map(|_| ",distance")),
        );
        let derivatives = self.derivatives.iter().flat_map(|all| {
            [("du", &all.du), ("dv", &all.dv), ("duu", &all.duu), ("duv", &all.duv), ("dvv", &all.dvv)]
        });
        header.extend(derivatives.clone().map(|(name, _)| format!(",{name}x,{name}y,{name}z")));
        writeln!(out, "{header}")?;
        let print = |first: usize, text: &mut String| {
            text.clear();
            for (row, place) in self.places.iter().enumerate().skip(first).take(JOB) {
                text.extend([
                    itoa::Buffer::new().format(place.face),
                    ",",
                    itoa::Buffer::new().format(place.corner),
                ]);
                // A face that has no UVs gets empty cells.
                let add = |text: &mut String, values: &[f32]| {
                    let mut buffer = zmij::Buffer::new();
                    values
                        .iter()
                        .for_each(|&x| text.extend([",", if x.is_nan() { "" } else { buffer.format(x) }]));
                };
                add(text, &place.uv);
                for (x, origin) in self.points.positions[row].into_iter().zip(self.origin) {
                    if origin == 0.0 {
                        add(text, &[x])
                    } else {
                        text.extend([",", zmij::Buffer::new().format(origin + f64::from(x))])
                    }
                }
                add(text, &self.points.normals[row]);
                self.uvs.iter().for_each(|uvs| add(text, &uvs[row]));
                self.distances.iter().for_each(|distances| add(text, &[distances[row]]));
                derivatives.clone().for_each(|(_, values)| add(text, &values[row]));
                text.push('\n');
            }
        };
        pipeline((0..self.places.len()).step_by(JOB), print, |text| out.write_all(text.as_bytes()))
    }
}
