//! What every reader needs beside its bytes: other files, a memory limit, and somewhere to put warnings.

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use planish_mesh::{Code, Locator, Node, Problem, Texture, Tile, disk};

/// The most that a file and all that it refers to may come to.
const MAX_BYTES: u64 = 64 << 30;
/// The most places that all its meshes may have.
const MAX_INSTANCES: u64 = 1 << 21;
/// The deepest that its nodes may nest.
pub(crate) const MAX_DEPTH: usize = 256;

pub(crate) fn malformed(message: impl Display) -> Problem {
    Problem::new(Code::Malformed, message)
}

pub(crate) fn too_deep() -> Problem {
    malformed(format!("it nests more than {MAX_DEPTH} deep, or contains itself"))
}

pub(crate) fn check_instance_count(count: u64) -> Result<(), Problem> {
    if count > MAX_INSTANCES {
        return Err(Problem::new(Code::TooLarge, format!("it has more than {MAX_INSTANCES} instances")));
    }
    Ok(())
}

#[derive(Default)]
pub(crate) struct Context {
    pub path: PathBuf,
    pub warnings: Vec<Problem>,
    pub layers: Vec<PathBuf>,
    pub sources: Vec<PathBuf>,
    pub locator: Locator,
    /// The variants that are chosen, each as its set and its name.
    pub variants: Vec<[String; 2]>,
    limit: u64,
    spent: u64,
    instances: u64,
}

impl Context {
    pub(crate) fn new(path: &Path, max_memory: Option<u64>) -> Self {
        Self {
            path: path.to_owned(),
            limit: max_memory.unwrap_or(u64::MAX).min(MAX_BYTES),
            ..Self::default()
        }
    }

    pub(crate) fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }

    /// Counts memory that is about to be taken.
    pub(crate) fn spend(&mut self, bytes: u64) -> Result<(), Problem> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent <= self.limit {
            return Ok(());
        }
        let [needed, limit] = [self.spent, self.limit].map(|bytes| bytes as f64 / 1e6);
        let message = format!("reading it needs at least {needed:.1} MB, and {limit:.1} MB is allowed");
        let mut problem = Problem::new(Code::TooLarge, message);
        problem.bytes_needed = Some(self.spent);
        Err(problem)
    }

    pub(crate) fn load(&mut self, path: &Path) -> Result<Vec<u8>, Problem> {
        let failed = |error| Problem::unreadable(error).in_file(path);
        let file = disk::open(path).map_err(failed)?;
        let size = disk::size(path);
        self.spend(size)?;
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size + self.left() + 1).read_to_end(&mut bytes).map_err(failed)?;
        self.spend((bytes.len() as u64).saturating_sub(size)).map(|()| bytes)
    }

    /// Problems of one code are one warning, with the first one's words.
    pub(crate) fn warn(&mut self, code: Code, message: impl Display) {
        match self.warnings.iter_mut().find(|warning| warning.code == code) {
            Some(warning) => warning.count += 1,
            None => self.warnings.push(Problem::new(code, message)),
        }
    }

    /// Notes `count` things of a kind that is not read.
    pub(crate) fn skip(&mut self, kind: &str, count: usize) {
        let mut problem = Problem::new(Code::Unsupported, format!("{kind} are not read, and were skipped"));
        match self.warnings.iter_mut().find(|warning| warning.message == problem.message) {
            Some(warning) => warning.count += count,
            None => {
                problem.count = count;
                self.warnings.extend((count > 0).then_some(problem));
            }
        }
    }

    /// Counts a node that has been made.
    pub(crate) fn node(&mut self, node: Node) -> Result<Node, Problem> {
        const NODE: usize = 320;
        self.spend((NODE + node.name().len()) as u64)?;
        Ok(node)
    }

    /// Counts a node at which a mesh stands.
    pub(crate) fn instance(&mut self, node: &Node) -> Result<Node, Problem> {
        /// Its place in each list that it is put in on the way.
        const INSTANCE: u64 = 320;
        self.instances += 1;
        self.spend(INSTANCE)?;
        check_instance_count(self.instances)?;
        if !node.world().is_finite() {
            return Err(malformed(format!("the transform of {} is not finite", node.path())));
        }
        Ok(node.clone())
    }

    /// The regular file that a name in the model means, or else where it should have been.
    pub(crate) fn find(&mut self, name: &str) -> Result<PathBuf, PathBuf> {
        self.locator.find(self.path.parent().unwrap_or(Path::new("")), name)
    }

    pub(crate) fn texture(&mut self, name: &str) -> Texture {
        let found = self.find(name);
        Texture::new(
            found
                .inspect_err(|_| {
                    self.warn(Code::MissingTexture, format!("the texture {name:?} was not found"))
                })
                .unwrap_or_else(|path| path),
        )
    }

    /// An image that is packed into the model. Its path is inside the model's, so no file has it.
    pub(crate) fn packed_texture(&self, name: &str, tiles: Vec<Tile>) -> Texture {
        let steps = name
            .split(['/', '\\'])
            .filter(|step| !matches!(*step, "" | "." | ".."))
            .map(|step| step.replace(':', "_"));
        let mut texture = Texture::new(steps.fold(self.path.clone(), |path, step| path.join(step)));
        texture.packed = tiles;
        texture
    }
}
