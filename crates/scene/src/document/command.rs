use std::path::PathBuf;

use planish::{Fineness, Normals};
use planish_mesh::{Axis, Choice};
use planish_render::{Style, View};
use planish_subdiv::MAX_LEVEL;

use crate::{Handle, ObjectId, Settings};

/// Something for a [`Scene`](crate::Scene) to do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Command {
    /// Shows these files in place of the present ones, or with none the built-in scene.
    Open(Vec<PathBuf>),
    /// Reads the files again, and keeps the camera and the level.
    Reload,
    /// Saves an object in the format that the extension names.
    Export(ObjectId, PathBuf, Export),
    /// Replaces all the settings.
    Set(Box<Settings>),
    /// Gives an object normals of its own, or with `None` those of the settings.
    SetNormals(ObjectId, Option<Normals>),
    /// Shows or hides an object, or one of its [groups](crate::Object::groups).
    SetVisible(ObjectId, Option<String>, bool),
    /// Puts the rigs in a pose. Work that is under way is let finish, so this may come at every frame.
    SetPose(planish::Pose),
    /// Goes to a level.
    SetLevel(u32),
    /// Goes up or down from the level last asked for.
    StepLevel(i32),
    /// Solid, wire, line.
    NextMode,
    /// The next way to colour faces.
    NextStyle,
    /// Flat or smooth.
    NextShading,
    /// By vertex or by pixel.
    NextLighting,
    /// The limit surface.
    ToggleLimit,
    /// Edges over the solid.
    ToggleEdges,
    /// Only the cage's edges.
    ToggleIsolines,
    /// The cage.
    ToggleCage,
    /// Feature edges.
    ToggleFeatures,
    /// Normals as lines.
    ToggleNormals,
    /// The ground grid.
    ToggleGrid,
    /// Parallel or perspective projection.
    ToggleOrthographic,
    /// Turns the camera to a standard direction, and frames the cages.
    Look(View),
    /// Stands the models on another axis, and frames them.
    SetUp(Axis),
    /// Frames the cages.
    FrameAll,

    /// Selects these edges and vertices, and no others.
    Select(Vec<Handle>),
    /// Adds one to the selection, or takes it out.
    ToggleSelected(Handle),
    /// Adds the loop through an edge.
    SelectLoop(Handle),
    /// Selects every edge of the files that are shown.
    SelectAll,
    /// Gives the selection a sharpness.
    SetSharpness(f32),
    /// The same while a slider is held. All of these, and the `SetSharpness` that ends them, are one step.
    DragSharpness(f32),
    /// Adds to the sharpness of each of the selection.
    StepSharpness(f32),
    /// Makes the selection infinitely sharp, or smooth if it all is.
    ToggleSharp,
    /// Takes back the last change of sharpness.
    Undo,
    /// Makes it again.
    Redo,
    /// Saves an object's cages with their creases, as OBJ or USD.
    SaveCage(ObjectId, PathBuf),
    /// Shows the next file alone.
    NextAlone,
}

impl Command {
    /// Makes whatever change this is to the settings.
    pub(crate) fn change(self, settings: &mut Settings) {
        let Settings { subdivision, normals, display, overlays, reference, range, .. } = settings;
        match self {
            Self::SetLevel(level) => subdivision.level = level.min(MAX_LEVEL),
            Self::StepLevel(step) => {
                subdivision.level = subdivision.level.saturating_add_signed(step).min(MAX_LEVEL)
            }
            Self::NextMode => display.mode = display.mode.next(),
            Self::NextStyle => {
                display.style = display.style.next();
                *range = None;
                if display.style == Style::Distance && reference.is_none() {
                    display.style = display.style.next();
                }
            }
            Self::NextShading => normals.shading = normals.shading.next(),
            Self::NextLighting => display.lighting = display.lighting.next(),
            Self::ToggleLimit => subdivision.refining.limit ^= true,
            Self::ToggleEdges => display.edges ^= true,
            Self::ToggleIsolines => display.isolines ^= true,
            Self::ToggleCage => overlays.cage ^= true,
            Self::ToggleFeatures => overlays.features ^= true,
            Self::ToggleNormals => overlays.normals ^= true,
            Self::ToggleGrid => overlays.grid ^= true,
            Self::Set(new) => *settings = *new,
            Self::Open(_)
            | Self::Reload
            | Self::Export(..)
            | Self::SetPose(_)
            | Self::SetNormals(..)
            | Self::SetVisible(..)
            | Self::ToggleOrthographic
            | Self::Look(_)
            | Self::SetUp(_)
            | Self::FrameAll
            | Self::Select(_)
            | Self::ToggleSelected(_)
            | Self::SelectLoop(_)
            | Self::SelectAll
            | Self::SetSharpness(_)
            | Self::DragSharpness(_)
            | Self::StepSharpness(_)
            | Self::ToggleSharp
            | Self::Undo
            | Self::Redo
            | Self::SaveCage(..)
            | Self::NextAlone => {}
        }
    }
}

/// How an object is exported.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Export {
    /// `None` is the level on screen.
    pub fineness: Option<Fineness>,
    /// The length of its longest side, and the unit of that in metres. `None` keeps its own size.
    pub size: Option<(f64, f64)>,
}
