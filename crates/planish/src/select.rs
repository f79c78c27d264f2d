//! Picks objects by name.

use planish_mesh::{Asset, Code, Excerpts, Labels, Problem, Prototype};
use wildmatch::WildMatch;

/// The instances that a pattern matches, or that lie under a node that it does, and the parts of others that it does.
pub(crate) fn selected(all: &Asset, patterns: &[String]) -> Result<Asset, Problem> {
    let matchers: Vec<_> = patterns
        .iter()
        .map(|pattern| WildMatch::new_case_insensitive(pattern.trim_end_matches('/')))
        .collect();
    let matches = |name: &str| !name.is_empty() && matchers.iter().any(|matcher| matcher.matches(name));
    let has_path = |path: &str| {
        let mut heads = path.match_indices('/').map(|slash| &path[..slash.0]).chain([path]);
        heads.any(|head| matches(head) || head.match_indices('/').any(|slash| matches(&head[slash.0 + 1..])))
    };
    let has_labels = |labels: &Labels| {
        let groups = labels.group.iter().flat_map(|group| group.split(' ').chain([&**group]));
        labels.object.as_deref().into_iter().chain(groups).any(matches)
    };
    let mut chosen = all.clone();
    chosen.prototypes.clear();
    chosen.markers.retain(|marker| has_path(&marker.path()));
    for prototype @ Prototype { mesh, instances, .. } in &all.prototypes {
        let mut add = |mesh, instances: Vec<_>| {
            let mut selection = prototype.with_mesh(mesh);
            selection.instances = instances;
            chosen.prototypes.extend((!selection.instances.is_empty()).then_some(selection));
        };
        let (in_full, others) = instances.iter().cloned().partition(|instance| has_path(&instance.path()));
        add(mesh.clone(), in_full);
        let parts = Vec::from_iter(mesh.parts().iter().filter(|part| has_labels(&part.labels)));
        let elements = Vec::from_iter(mesh.elements().iter().filter(|element| has_labels(&element.labels)));
        if parts.len() + elements.len() > 0 {
            add(Excerpts::new(mesh).of(&parts, &elements)?, others);
        }
    }
    let message = format!("no object matches {}; `planish info` lists them", patterns.join(" or "));
    if chosen.prototypes.is_empty() { Err(Problem::new(Code::Empty, message)) } else { Ok(chosen) }
}

/// What [`by_object`] takes for a mesh, beside a copy of its arrays.
pub(crate) fn by_object_bytes(mesh: &planish_mesh::Mesh) -> u64 {
    /// A mesh, a node and a place in a list.
    const PER_OBJECT: u64 = 1600;
    PER_OBJECT * mesh.parts().len() as u64
}

/// The meshes of a file that has no nodes, with one for each of their objects.
pub(crate) fn by_object(mut all: Asset) -> Result<Asset, Problem> {
    for prototype in std::mem::take(&mut all.prototypes) {
        let is_unnamed =
            matches!(&prototype.instances[..], [only] if only.name().is_empty() && only.parent().is_none());
        let has_only_faces = prototype.mesh.elements().is_empty() && !prototype.mesh.parts().is_empty();
        let objects = if is_unnamed && has_only_faces { objects(&prototype)? } else { None };
        all.prototypes.extend(objects.unwrap_or(vec![prototype]));
    }
    Ok(all)
}

/// `None` if some share vertices, and so are one surface.
fn objects(prototype: &Prototype) -> Result<Option<Vec<Prototype>>, Problem> {
    let mesh = &prototype.mesh;
    let mut objects = Vec::<(&str, Vec<_>)>::new();
    let mut numbers = std::collections::HashMap::new();
    let mut owners = vec![None; mesh.positions().len()];
    for part in mesh.parts() {
        let name = part.labels.object.as_deref().or(part.labels.group.as_deref()).unwrap_or("mesh");
        let number = *numbers.entry(name).or_insert(objects.len());
        if number == objects.len() {
            objects.push((name, Vec::new()));
        }
        objects[number].1.push(part);
        let mut vertices = part.faces.clone().flat_map(|face| mesh.topology().face(face));
        if mesh.parts().len() > 1
            && vertices.any(|&vertex| *owners[vertex as usize].get_or_insert(number) != number)
        {
            return Ok(None);
        }
    }
    let excerpts = Excerpts::new(mesh);
    let object = |(name, parts): &(&str, Vec<_>)| {
        let mut object =
            prototype.with_mesh(if objects.len() == 1 { mesh.clone() } else { excerpts.of(parts, &[])? });
        let node = &prototype.instances[0];
        object.instances[0] = planish_mesh::Node::new(None, &name.replace('/', "_"), node.world())
            .with_visibility(node.visibility());
        Ok(object)
    };
    objects.iter().map(object).collect::<Result<_, Problem>>().map(Some)
}
