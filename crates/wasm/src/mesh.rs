//! Models from arrays, and smoothed.

use std::rc::Rc;

use planish::options::values::misuse;
use planish::{Model, Normals, Problem, Reading};
use planish_mesh::{Attribute, Choice, Crease, INFINITELY_SHARP, Mesh, SharpVertex, Topology};

use crate::answer::Answer;
use crate::kept::{self, Held, Kept};
use crate::request::Request;

/// What messages call a model that came from no file.
const NAME: &str = "mesh";

/// Keeps a model, and answers with its number and with what is known of it at no cost.
pub fn keep(held: Held, answer: &mut Answer) {
    let asset = held.model.asset();
    answer.journal(held.model.journal());
    answer.text("vertexCount", asset.vertex_count());
    answer.text("faceCount", asset.face_count());
    answer.text("triangleCount", asset.triangle_count());
    if let Some(up) = asset.up {
        answer.text("up", up.name());
    }
    if let Some(unit) = asset.meters_per_unit {
        answer.text("metersPerUnit", unit);
    }
    for clip in &asset.clips {
        answer.text("clip", &clip.name);
        answer.text("seconds", f64::from(clip.seconds));
    }
    answer.text("size", held.model.bytes());
    answer.text("id", kept::insert(Kept::Model(Rc::new(held))));
}

/// A copy of a model for one job: under that job's limit on memory, and in its pose if it has one.
pub fn for_job(held: &Held, limits: &Reading) -> Result<Model, Problem> {
    let model = planish::mend(&held.model, limits)?;
    // Only a file has clips.
    if cfg!(feature = "obj") { planish::pose_as_read(model, limits) } else { Ok(model) }
}

/// A value for each of `count` things, from that many or from one.
fn each(request: &mut Request, name: &str, count: usize) -> Result<Vec<f32>, Problem> {
    let values = request.optional(name)?.unwrap_or(vec![INFINITELY_SHARP]);
    match values[..] {
        [value] => Ok(vec![value; count]),
        _ if values.len() == count => Ok(values),
        _ => Err(misuse(format!("{name} has {} numbers, and must have one or {count}", values.len()))),
    }
}

fn attribute<const N: usize>(
    request: &mut Request,
    values: &str,
    indices: &str,
) -> Result<Option<Attribute<N>>, Problem> {
    match (request.optional(values)?, request.optional(indices)?) {
        (Some(values), Some(indices)) => Ok(Some(Attribute::indexed(values, indices)?)),
        (None, Some(_)) => Err(misuse(format!("{indices} needs {values}"))),
        (values, None) => Ok(values.map(Attribute::per_vertex)),
    }
}

/// One size stands for all faces.
pub fn topology(request: &mut Request, vertex_count: usize) -> Result<Topology, Problem> {
    let indices: Vec<u32> = request.numbers("indices")?;
    let mut sizes: Vec<u32> = request.numbers("faceSizes")?;
    if let [size] = sizes[..]
        && size > 0
    {
        sizes = vec![size; indices.len().div_ceil(size as usize)];
    }
    Ok(Topology::new(vertex_count, indices, &sizes)?)
}

pub fn new(request: &mut Request, answer: &mut Answer) -> Result<(), Problem> {
    let reading = request.options.limits(&["weld", "weld_distance", "quads", "no_uvs", "max_memory"])?;
    request.finish_options()?;
    let positions: Vec<[f32; 3]> = request.numbers("positions")?;
    let edges: Vec<[u32; 2]> = request.numbers("creases")?;
    let creases = edges.iter().zip(each(request, "sharpness", edges.len())?);
    let vertices: Vec<u32> = request.numbers("corners")?;
    let corners = vertices.iter().zip(each(request, "cornerSharpness", vertices.len())?);
    let topology = topology(request, positions.len())?
        .with_creases(creases.map(|(&[from, to], sharpness)| Crease::new(from, to, sharpness)).collect())?
        .with_sharp_vertices(
            corners.map(|(&vertex, sharpness)| SharpVertex::new(vertex, sharpness)).collect(),
        )?
        .with_holes(request.numbers("holes")?)?;
    let mesh = Mesh::new(positions, topology)?
        .with_uvs(attribute(request, "uvs", "uvIndices")?)?
        .with_normals(attribute(request, "normals", "normalIndices")?)?
        .with_colors(request.optional("colors")?)?;
    planish_subdiv::check_finite(&mesh)?;
    let model = planish::mend(&Model::new(NAME, mesh, &reading), &reading)?;
    keep(Held { model, files: Rc::default(), has_chosen_normals: false }, answer);
    Ok(())
}

pub fn subdivide(request: &mut Request, answer: &mut Answer) -> Result<(), Problem> {
    let held = kept::model(request)?;
    let mut options = request.options.smoothing()?;
    let limits = request.options.limits(&["max_memory", "time", "clip"])?;
    request.finish_options()?;
    let has_chosen_normals = options.normals != Normals::default();
    options.keeps_normals = !has_chosen_normals;
    let model = planish::smooth(&for_job(&held, &limits)?, &options)?;
    keep(Held { model, files: held.files.clone(), has_chosen_normals }, answer);
    Ok(())
}
