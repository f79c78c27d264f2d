//! A model's arrays, with all its instances as one mesh.

use bytemuck::cast_slice;
use planish::options::values::misuse;
use planish::{Options, Problem};
use planish_mesh::{Mesh, VertexBuffer};

use crate::answer::Answer;
use crate::kept::{self, Held};
use crate::request::Request;

/// What each of these takes for a corner.
const TRIANGLE_BYTES: u64 = 12;
const EDGE_BYTES: u64 = 32;
const BUFFER_BYTES: u64 = 48;

fn check(held: &Held, what: &str, bytes_per_corner: u64) -> Result<(), Problem> {
    let corners = held.model.asset().total(|mesh| mesh.topology().indices().len() as u64);
    held.model.budget().check(what, corners.saturating_mul(bytes_per_corner))
}

pub fn get(request: &mut Request, answer: &mut Answer) -> Result<(), Problem> {
    let held = kept::model(request)?;
    let mesh = held.model.mesh()?.clone();
    let topology = mesh.topology();
    match request.text("array")?.as_str() {
        "positions" => answer.within("array", mesh, |mesh| cast_slice(mesh.positions())),
        "origin" => answer.numbers("array", mesh.origin().to_vec()),
        "indices" => answer.within("array", mesh, |mesh| cast_slice(mesh.topology().indices())),
        "faceSizes" => answer.numbers("array", topology.faces().map(<[u32]>::len).collect()),
        "creases" => {
            answer.numbers("array", topology.creases().iter().map(|crease| crease.vertices).collect())
        }
        "sharpness" => {
            answer.numbers("array", topology.creases().iter().map(|crease| crease.sharpness).collect())
        }
        "triangles" => {
            check(&held, "cutting it into triangles", TRIANGLE_BYTES)?;
            answer.numbers("array", VertexBuffer::triangles_of(&mesh)?);
        }
        "edges" => {
            check(&held, "finding its edges", EDGE_BYTES)?;
            answer.numbers("array", topology.edges().map(|edge| edge.vertices).collect());
        }
        "buffers" => {
            check(&held, "giving each vertex one normal", BUFFER_BYTES)?;
            if held.has_chosen_normals {
                buffers(&mesh, answer);
            } else {
                buffers(planish::smooth(&held.model, &Options::default())?.mesh()?, answer);
            }
        }
        other => return Err(misuse(format!("a mesh has no {other}"))),
    }
    Ok(())
}

fn buffers(mesh: &Mesh, answer: &mut Answer) {
    let buffer = VertexBuffer::new(mesh);
    if let Some(colors) = mesh.colors() {
        answer.numbers("colors", buffer.sources.iter().map(|&vertex| colors[vertex as usize]).collect());
    }
    answer.numbers("normals", buffer.normals);
    answer.numbers("uvs", buffer.uvs);
    answer.numbers("triangles", buffer.triangles);
    answer.numbers("sources", buffer.sources);
}
