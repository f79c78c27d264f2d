//! A rigged tube as USD text, of any size.

use std::f32::consts::TAU;

/// The quads round the tube.
const SIDES: usize = 20;

/// A tube along Y with a chain of joints, which one clip bends while it shows the morph targets.
#[derive(Clone, Copy)]
pub struct Limb {
    /// A multiple of 20.
    pub quads: usize,
    /// At least two.
    pub joints: usize,
    /// Each swells one ring of vertices.
    pub targets: usize,
    /// The clip has 24 to a second.
    pub keys: usize,
}

impl Default for Limb {
    fn default() -> Self {
        Self { quads: 200, joints: 3, targets: 1, keys: 3 }
    }
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    format!("[{}]", Vec::from_iter((0..count).map(item)).join(", "))
}

fn moved_along_y(y: f32) -> String {
    format!("((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, {y}, 0, 1))")
}

fn round(step: usize, radius: f32, y: f32) -> String {
    let (sin, cos) = (TAU * step as f32 / SIDES as f32).sin_cos();
    format!("({}, {y}, {})", radius * cos, -radius * sin)
}

impl Limb {
    fn rings(self) -> usize {
        self.quads / SIDES + 1
    }

    /// The length of a bone. Rings are a quarter of a unit apart.
    fn bone(self) -> f32 {
        0.25 * (self.rings() - 1) as f32 / (self.joints - 1) as f32
    }

    fn target_names(self) -> String {
        list(self.targets, |target| format!("\"swell{target}\""))
    }

    fn skeleton(self) -> String {
        let name = |joint| if joint == 0 { "\"root\"".to_owned() } else { format!("\"root/bone{joint}\"") };
        let names = list(self.joints, name);
        let places = list(self.joints, |joint| moved_along_y(joint as f32 * self.bone()));
        let over_time = |value: &dyn Fn(f32) -> String| {
            let samples = (0..self.keys).map(|key| format!("{key}: {},", value((0.3 * key as f32).sin())));
            format!("{{\n{}\n}}", Vec::from_iter(samples).join("\n"))
        };
        let turn = |angle: f32| format!("({}, 0, 0, {})", angle.cos(), angle.sin());
        let turns = over_time(&|amount| list(self.joints, |joint| turn(0.2 * amount * (joint % 3) as f32)));
        let weights = over_time(&|amount| list(self.targets, |_| amount.abs().to_string()));
        let translations = list(self.joints, |joint| format!("(0, {}, 0)", joint as f32 * self.bone()));
        let scales = list(self.joints, |_| "(1, 1, 1)".to_owned());
        let targets = self.target_names();
        format!(
            "def Skeleton \"bones\" (prepend apiSchemas = [\"SkelBindingAPI\"]) {{
uniform token[] joints = {names}
uniform matrix4d[] bindTransforms = {places}
uniform matrix4d[] restTransforms = {places}
rel skel:animationSource = </limb/bones/wave>
def SkelAnimation \"wave\" {{
uniform token[] joints = {names}
uniform token[] blendShapes = {targets}
float3[] translations = {translations}
half3[] scales = {scales}
quatf[] rotations.timeSamples = {turns}
float[] blendShapeWeights.timeSamples = {weights}
}}
}}"
        )
    }

    fn target(self, target: usize) -> String {
        let offsets = list(SIDES, |step| round(step, 0.3, 0.0));
        let vertices = list(SIDES, |step| (target % self.rings() * SIDES + step).to_string());
        format!(
            "def BlendShape \"swell{target}\" {{\nuniform vector3f[] offsets = {offsets}\n\
             uniform int[] pointIndices = {vertices}\n}}\n"
        )
    }

    fn mesh(self) -> String {
        let vertices = self.rings() * SIDES;
        let height = |vertex: usize| 0.25 * (vertex / SIDES) as f32;
        let points = list(vertices, |vertex| round(vertex, 1.0, height(vertex)));
        let sizes = list(self.quads, |_| "4".to_owned());
        let corners = list(self.quads, |first| {
            let next = first - first % SIDES + (first + 1) % SIDES;
            format!("{first}, {next}, {}, {}", next + SIDES, first + SIDES)
        });
        let joint_below = |vertex| ((height(vertex) / self.bone()) as usize).min(self.joints - 2);
        let joints = list(vertices, |vertex| format!("{}, {}", joint_below(vertex), joint_below(vertex) + 1));
        let weights = list(vertices, |vertex| {
            let share = (height(vertex) / self.bone() - joint_below(vertex) as f32).clamp(0.0, 1.0);
            format!("{}, {share}", 1.0 - share)
        });
        let names = self.target_names();
        let paths = list(self.targets, |target| format!("</limb/skin/swell{target}>"));
        let targets = String::from_iter((0..self.targets).map(|target| self.target(target)));
        format!(
            "def Mesh \"skin\" (prepend apiSchemas = [\"SkelBindingAPI\"]) {{
point3f[] points = {points}
int[] faceVertexCounts = {sizes}
int[] faceVertexIndices = {corners}
int[] primvars:skel:jointIndices = {joints} (\nelementSize = 2\ninterpolation = \"vertex\"\n)
float[] primvars:skel:jointWeights = {weights} (\nelementSize = 2\ninterpolation = \"vertex\"\n)
rel skel:skeleton = </limb/bones>
uniform token[] skel:blendShapes = {names}
rel skel:blendShapeTargets = {paths}
{targets}}}"
        )
    }

    /// The whole stage.
    pub fn usda(self) -> String {
        format!(
            "#usda 1.0\n(\nstartTimeCode = 0\nendTimeCode = {}\ntimeCodesPerSecond = 24\nmetersPerUnit = 1\n)\n\
             def SkelRoot \"limb\" {{\n{}\n{}\n}}\n",
            self.keys - 1,
            self.skeleton(),
            self.mesh()
        )
    }
}
