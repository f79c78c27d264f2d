//! The attributes of a `Mesh` prim.

use std::collections::BTreeMap;

use openusd::gf::{vec2f, vec3f, vec4f};
use openusd::sdf::Value;
use planish_mesh::{
    Attribute, Blend, Boundary, Kind, Mesh, Part, Role, Scheme, TriangleRule, UvLinear, Values, is_closed,
    linear_color,
};

use super::layer::{Layer, identifier, token};
use super::material::Materials;
use crate::paint::tinted_colors;

pub(super) fn integers(values: impl IntoIterator<Item = u32>) -> Value {
    Value::IntVec(values.into_iter().map(|value| value as i32).collect())
}

fn pairs(values: Vec<[f32; 2]>) -> Value {
    Value::Vec2fVec(values.into_iter().map(|[u, v]| vec2f(u, v)).collect())
}

pub(super) fn vectors(values: impl IntoIterator<Item = [f32; 3]>) -> Value {
    Value::Vec3fVec(values.into_iter().map(|[x, y, z]| vec3f(x, y, z)).collect())
}

/// USD says this of a mesh, and not of its materials. Where they do not say, an open mesh shows its back.
fn is_two_sided(mesh: &Mesh) -> bool {
    let stated = |part: &Part| mesh.materials()[part.labels.material? as usize].two_sided;
    mesh.parts().iter().any(|part| stated(part) == Some(true))
        || mesh.parts().iter().any(|part| stated(part).is_none()) && !is_closed(mesh.topology())
}

pub(super) fn add_mesh(
    layer: &mut Layer,
    prim: &str,
    mesh: &Mesh,
    is_polygonal: bool,
    materials: &mut Materials,
) {
    let topology = mesh.topology();
    layer.attribute(prim, "float3[]", "extent", vectors(mesh.bounds().unwrap_or_default()));
    layer.attribute(prim, "point3f[]", "points", vectors(mesh.positions().iter().copied()));
    layer.attribute(
        prim,
        "int[]",
        "faceVertexCounts",
        integers(topology.faces().map(|face| face.len() as u32)),
    );
    layer.attribute(prim, "int[]", "faceVertexIndices", integers(topology.indices().iter().copied()));
    layer.attribute(prim, "uniform bool", "doubleSided", is_two_sided(mesh));
    add_rules(layer, prim, mesh, is_polygonal);
    if let Some(uvs) = mesh.uvs() {
        primvar(layer, prim, ["texCoord2f[]", "st"], uvs, mesh, pairs);
    }
    // Normals on a subdivision surface are against USD's rules.
    if let Some(normals) = mesh.normals().filter(|_| is_polygonal) {
        primvar(layer, prim, ["normal3f[]", "normals"], normals, mesh, vectors);
    }
    if let Some(colors) = mesh.colors() {
        // USD's shaders cannot multiply.
        primvar(layer, prim, ["color3f[]", "displayColor"], &tinted_colors(mesh, colors), mesh, vectors);
    }

    let mut taken = std::collections::HashSet::from(["st", "normals", "displayColor"].map(str::to_owned));
    for (kind, values) in mesh.attributes().iter().filter(|(kind, _)| kind.is_further()) {
        let mut name = primvar_name(kind.role, &kind.name);
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        add_other(layer, prim, mesh, &name, kind, values);
    }

    let mut subsets = BTreeMap::<_, Vec<_>>::new();
    mesh.parts()
        .iter()
        .for_each(|part| subsets.entry(part.labels.material).or_default().push(part.faces.clone()));
    for (material, runs) in
        subsets.iter().filter_map(|(material, runs)| Some((&mesh.materials()[(*material)? as usize], runs)))
    {
        let path = materials.path(layer, material, [mesh.uvs().is_some(), mesh.colors().is_some()]);
        if subsets.len() == 1 {
            return layer.bind(prim, &path);
        }
        let subset = layer.prim(prim, &material.name, "GeomSubset");
        layer.attribute(&subset, "uniform token", "elementType", token("face"));
        layer.attribute(&subset, "uniform token", "familyName", token("materialBind"));
        layer.attribute(
            &subset,
            "int[]",
            "indices",
            integers(runs.iter().cloned().flatten().map(|face| face as u32)),
        );
        layer.bind(&subset, &path);
    }
    if subsets.len() > 1 {
        layer.attribute(
            prim,
            "uniform token",
            "subsetFamily:materialBind:familyType",
            token("nonOverlapping"),
        );
    }
}

/// That of an attribute. glTF's sets of UVs and colours have only numbers for names.
pub(super) fn primvar_name(role: Role, name: &str) -> String {
    let is_number = name.chars().all(|c| c.is_ascii_digit());
    if role == Role::Uv && is_number {
        format!("st{name}")
    } else if role == Role::Color && is_number {
        format!("color{name}")
    } else if role == Role::Opacity && is_number {
        format!("displayOpacity{name}")
    } else {
        identifier(name)
    }
}

/// An attribute that is none of the common three, if it has at most four numbers.
fn add_other(layer: &mut Layer, prim: &str, mesh: &Mesh, name: &str, kind: &Kind, values: &Values) {
    if let Some(numbers) = values.of_width::<1>() {
        let is_id = kind.blend == Blend::Inherited
            && values.numbers().iter().all(|&number| number as i32 as f32 == number);
        if is_id {
            let integers = |values: Vec<[f32; 1]>| {
                Value::IntVec(values.into_iter().map(|[number]| number as i32).collect())
            };
            primvar(layer, prim, ["int[]", name], numbers, mesh, integers);
        } else {
            primvar(layer, prim, ["float[]", name], numbers, mesh, |values| {
                Value::FloatVec(values.into_flattened())
            });
        }
    } else if let Some(numbers) = values.of_width::<2>() {
        primvar(
            layer,
            prim,
            [if kind.role == Role::Uv { "texCoord2f[]" } else { "float2[]" }, name],
            numbers,
            mesh,
            pairs,
        );
    } else if let Some(colors) = values.of_width::<3>().filter(|_| kind.role == Role::Color) {
        primvar(layer, prim, ["color3f[]", name], &colors.map(linear_color), mesh, vectors);
    } else if let Some(numbers) = values.of_width::<3>() {
        primvar(layer, prim, ["float3[]", name], numbers, mesh, vectors);
    } else if let Some(numbers) = values.of_width::<4>() {
        let fours = |values: Vec<[f32; 4]>| {
            Value::Vec4fVec(values.into_iter().map(|[x, y, z, w]| vec4f(x, y, z, w)).collect())
        };
        primvar(layer, prim, ["float4[]", name], numbers, mesh, fours);
    }
}

/// Every rule is written out, since USD's defaults are not ours.
fn add_rules(layer: &mut Layer, prim: &str, mesh: &Mesh, is_polygonal: bool) {
    let rules = mesh.rules();
    let topology = mesh.topology();
    let scheme = match rules.scheme {
        _ if is_polygonal => "none",
        Scheme::Loop => "loop",
        Scheme::Bilinear => "bilinear",
        Scheme::CatmullClark => "catmullClark",
    };
    layer.attribute(prim, "uniform token", "subdivisionScheme", token(scheme));
    if !topology.holes().is_empty() {
        layer.attribute(prim, "int[]", "holeIndices", integers(topology.holes().iter().copied()));
    }
    if is_polygonal {
        return;
    }
    let boundary = match rules.boundary {
        Boundary::None => "none",
        Boundary::EdgeAndCorner => "edgeAndCorner",
        Boundary::EdgeOnly => "edgeOnly",
    };
    let uv_linear = match rules.uv_linear {
        UvLinear::None => "none",
        UvLinear::CornersOnly => "cornersOnly",
        UvLinear::CornersPlus1 => "cornersPlus1",
        UvLinear::CornersPlus2 => "cornersPlus2",
        UvLinear::All => "all",
        UvLinear::Boundaries => "boundaries",
    };
    layer.attribute(prim, "token", "interpolateBoundary", token(boundary));
    layer.attribute(prim, "token", "faceVaryingLinearInterpolation", token(uv_linear));
    layer.attribute(
        prim,
        "token",
        "triangleSubdivisionRule",
        token(if rules.triangles == TriangleRule::Smooth { "smooth" } else { "catmullClark" }),
    );
    let creases = topology.creases();
    let corners = topology.sharp_vertices();
    if !creases.is_empty() {
        layer.attribute(
            prim,
            "int[]",
            "creaseIndices",
            integers(creases.iter().flat_map(|crease| crease.vertices)),
        );
        layer.attribute(prim, "int[]", "creaseLengths", integers(creases.iter().map(|_| 2)));
        layer.attribute(
            prim,
            "float[]",
            "creaseSharpnesses",
            Value::FloatVec(creases.iter().map(|crease| crease.sharpness).collect()),
        );
    }
    if !corners.is_empty() {
        layer.attribute(prim, "int[]", "cornerIndices", integers(corners.iter().map(|corner| corner.vertex)));
        layer.attribute(
            prim,
            "float[]",
            "cornerSharpnesses",
            Value::FloatVec(corners.iter().map(|corner| corner.sharpness).collect()),
        );
    }
}

/// UVs are always by corner, since only then do they follow the rules for UVs.
fn primvar<const N: usize>(
    layer: &mut Layer,
    prim: &str,
    [kind, name]: [&str; 2],
    attribute: &Attribute<N>,
    mesh: &Mesh,
    convert: impl Fn(Vec<[f32; N]>) -> Value,
) {
    let mut values = attribute.values().to_vec();
    let indices = attribute.indices(mesh.topology());
    let count = values.len() as u32;
    let is_by_vertex = attribute.is_per_vertex() && kind != "texCoord2f[]";
    // A corner that has no value gets one that changes nothing.
    let neutral = if kind == "color3f[]" || name == "displayOpacity" { 1.0 } else { 0.0 };
    values.extend(indices.iter().any(|&index| index >= count).then_some([neutral; N]));
    layer
        .attribute(prim, kind, &format!("primvars:{name}"), convert(values))
        .add("interpolation", token(if is_by_vertex { "vertex" } else { "faceVarying" }));
    if !is_by_vertex {
        layer.attribute(
            prim,
            "int[]",
            &format!("primvars:{name}:indices"),
            integers(indices.iter().map(|&index| index.min(count))),
        );
    }
}
