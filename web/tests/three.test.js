import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { before, test } from "node:test";

import { Mesh, init, read } from "planish";
import { smooth, toGeometry } from "planish/three";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { CUBE, caseFile, greatestDifference } from "./inputs.js";

before(() => init());

function load(bytes) {
  return new GLTFLoader().parseAsync(new Uint8Array(bytes).buffer, "");
}

/** Each vertex in the world, as three.js poses it at a time of the first clip. */
function posed({ scene, animations }, seconds) {
  const mixer = new THREE.AnimationMixer(scene);
  if (animations[0]) mixer.clipAction(animations[0]).play();
  mixer.setTime(seconds);
  scene.updateMatrixWorld(true);
  return scene
    .getObjectsByProperty("isMesh", true)
    .flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
        mesh.getVertexPosition(vertex, new THREE.Vector3()).applyMatrix4(mesh.matrixWorld),
      ),
    );
}

/** How far a point of either set lies from the other set, at most. */
function gap(some, others) {
  const far = (from, to) => Math.max(...from.map((point) => Math.min(...to.map((other) => other.distanceTo(point)))));
  return Math.max(far(some, others), far(others, some));
}

test("a geometry has the mesh's triangles, with normals that point outward", () => {
  const { index, attributes } = toGeometry(new Mesh(CUBE).subdivide(2));
  assert.deepEqual([index.count, attributes.position.count], [3 * 192, 98]);
  for (let vertex = 0; vertex < 98; vertex++) {
    const at = (attribute) => new THREE.Vector3().fromBufferAttribute(attribute, vertex);
    assert.ok(at(attributes.position).normalize().dot(at(attributes.normal)) > 0.99);
  }
});

test("a scene's skin and morph targets move it as they move the smoothed file", async () => {
  const file = caseFile("93-arm.glb");
  const ours = await load(readFileSync(file));
  const coarse = posed(ours, 0);
  smooth(ours.scene, { level: 1 });
  // A mesh that is smoothed before it is written keeps its largest weights too.
  const written = await (await read(readFileSync(file), "arm.glb")).subdivide(1).write("arm.glb");
  const expected = await load(written.bytes);
  const size = new THREE.Box3().setFromPoints(coarse).getSize(new THREE.Vector3()).length();
  assert.ok(posed(ours, 0).length > 1.5 * coarse.length);
  assert.ok(gap(posed(ours, 0), posed(ours, 0.5)) > 0.05 * size);
  for (const seconds of [0, 0.25, 0.5]) {
    assert.ok(gap(posed(ours, seconds), posed(expected, seconds)) < 1e-5 * size, `at ${seconds} s`);
  }
});

test("a morph target is the smooth form of the morphed cage", () => {
  const stretched = (geometry) => geometry.clone().scale(1, 3, 1).translate(0, 0, 2);
  const geometry = new THREE.BoxGeometry().deleteAttribute("normal");
  const target = new THREE.Mesh(stretched(geometry));
  geometry.morphAttributes.position = [target.geometry.attributes.position];
  const morphed = new THREE.Mesh(geometry);
  morphed.morphTargetInfluences[0] = 1;
  for (const mesh of [morphed, target]) smooth(mesh, { level: 2, as: "cage" });
  const points = (scene) => posed({ scene, animations: [] }, 0);
  assert.equal(morphed.geometry.index.count, 3 * 192);
  assert.ok(gap(points(morphed), points(target)) < 1e-5);
});

test("a faceted ball becomes round, keeps its size, and is still shared", () => {
  const geometry = new THREE.SphereGeometry(1, 12, 8);
  const scene = new THREE.Scene().add(new THREE.Mesh(geometry), new THREE.Mesh(geometry).translateX(5));
  smooth(scene, { triangles: 6000 });
  const [first, second] = scene.children;
  assert.equal(first.geometry, second.geometry);
  assert.ok(first.geometry.index.count / 3 > 2000 && first.geometry.index.count / 3 <= 3000);
  const radii = posed({ scene: first, animations: [] }, 0).map((point) => point.length());
  // The middle of one of its facets is 5% too near.
  assert.ok(greatestDifference(radii, Array(radii.length).fill(1)) < 0.01);
});

test("each material keeps its own side, and a failure changes nothing", () => {
  const box = new THREE.Mesh(new THREE.BoxGeometry(), Array(6).fill(new THREE.MeshBasicMaterial()));
  const { geometry } = box;
  assert.throws(() => smooth(box, { level: 14, as: "cage" }), { code: "too-large" });
  assert.equal(box.geometry, geometry);
  smooth(box, { level: 1, as: "cage" });
  const { groups, index, attributes } = box.geometry;
  // A box's sides face +X, -X, +Y and so on.
  for (const { start, count, materialIndex } of groups) {
    assert.equal(count, 3 * 8);
    const along = attributes.position.getComponent(index.getX(start), materialIndex >> 1);
    assert.equal(Math.sign(along), materialIndex % 2 ? -1 : 1);
  }
  assert.equal(groups.length, 6);
});
