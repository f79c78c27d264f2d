//! The cages that are compared.

use std::path::{Path, PathBuf};

use anyhow::Result;
use planish_cages::{Trouble, with_scheme};
use planish_mesh::{Choice, Mesh, Scheme, UvLinear};

pub struct Case {
    pub name: String,
    pub cage: Mesh,
    /// The cage's own file, so that OpenSubdiv does not depend on our reader and writer.
    pub file: Option<PathBuf>,
    pub levels: Vec<u32>,
    pub uv_modes: Vec<UvLinear>,
}

impl Case {
    /// The cage under each UV mode that is compared.
    pub fn variants(&self) -> impl Iterator<Item = Mesh> {
        self.uv_modes.iter().map(|&mode| {
            let mut rules = self.cage.rules();
            rules.uv_linear = mode;
            self.cage.clone().with_rules(rules)
        })
    }
}

fn thorough(name: &str, cage: Mesh, file: Option<PathBuf>, highest: u32) -> Case {
    let uv_modes =
        UvLinear::ALL.iter().copied().take(if cage.uvs().is_some() { usize::MAX } else { 1 }).collect();
    Case { name: name.to_owned(), cage, file, levels: (1..=highest).collect(), uv_modes }
}

pub fn in_folder(dir: &Path) -> Result<Vec<Case>> {
    let mut paths = std::fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj")));
    paths.sort();
    let case = |path: PathBuf| {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let scheme = name.split('_').next().and_then(Scheme::named).unwrap_or_default();
        Ok(thorough(&name, with_scheme(planish_obj::read(&path)?.mesh, scheme), Some(path), 4))
    };
    paths.into_iter().map(case).collect()
}

pub fn own(count: u64) -> Result<Vec<Case>> {
    let asset = |text: &str| planish_obj::parse(text.as_bytes(), None).map(|obj| obj.mesh);
    let pillow = planish_cages::mesh(
        vec![[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.], [0.5, 0.5, 0.5]],
        [[0, 1, 2, 4], [0, 4, 2, 3]],
    );
    let mut cases = vec![
        thorough("jug", asset(planish_assets::JUG)?, None, 3),
        thorough("star", asset(planish_assets::STAR)?, None, 4),
        thorough("star, Loop", with_scheme(asset(planish_assets::STAR)?, Scheme::Loop), None, 4),
        thorough("valence 2", pillow, None, 4),
        thorough("valence 360", planish_cages::spindle(360), None, 2),
    ];
    for seed in 0..count {
        let scheme = [
            Scheme::CatmullClark,
            Scheme::CatmullClark,
            Scheme::Loop,
            Scheme::CatmullClark,
            Scheme::Bilinear,
        ][seed as usize % 5];
        let trouble = [Trouble::Sharp, Trouble::Messy, Trouble::Degenerate][seed as usize % 3];
        let cage = planish_cages::random(seed, scheme, trouble);
        let name = format!("random {seed}: {trouble:?}, {:?}", cage.rules());
        let uv_modes = vec![cage.rules().uv_linear];
        cases.push(Case { name, cage, file: None, levels: vec![1 + seed as u32 % 4], uv_modes });
    }
    Ok(cases)
}
