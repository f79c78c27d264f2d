/** One side of the stage: a model, in any of the three ways to show it. */

import * as THREE from "three";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import type { Picture } from "./jobs.js";

export type Mode = "solid" | "wire" | "line";

export const PAPER = 0xeef0f2;
const INK = 0x46525e;

const UP = {
  "+X": [1, 0, 0],
  "+Y": [0, 1, 0],
  "+Z": [0, 0, 1],
  "-X": [-1, 0, 0],
  "-Y": [0, -1, 0],
  "-Z": [0, 0, -1],
};

const clay = new THREE.MeshStandardMaterial({ color: 0xb9794c, roughness: 0.45, side: THREE.DoubleSide });
const wire = new THREE.MeshBasicMaterial({ color: INK, wireframe: true });
const ink = new THREE.LineBasicMaterial({ color: INK });
/** It hides what lies behind, and is drawn a little further off than the lines on it. */
const mask = new THREE.MeshBasicMaterial({
  colorWrite: false,
  side: THREE.DoubleSide,
  polygonOffset: true,
  polygonOffsetFactor: 1,
  polygonOffsetUnits: 1,
});

/** KTX2 images would need a decoder, so they are not shown. They still go into a download. */
const loader = new GLTFLoader().register(() => ({ name: "KHR_texture_basisu" }));

function linesOf({ positions, edges, origin, metersPerUnit }: NonNullable<Picture["lines"]>): THREE.LineSegments {
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
  geometry.setIndex(new THREE.BufferAttribute(edges, 1));
  const lines = new THREE.LineSegments(geometry, ink);
  lines.position.fromArray(origin).multiplyScalar(metersPerUnit);
  lines.scale.setScalar(metersPerUnit);
  return lines;
}

export class Exhibit {
  readonly root = new THREE.Group();
  readonly clips: THREE.AnimationClip[];
  readonly #model: THREE.Object3D;
  readonly #lines: THREE.LineSegments | undefined;
  readonly #mixer: THREE.AnimationMixer;

  static async of(picture: Picture): Promise<Exhibit> {
    return new Exhibit(picture, await loader.parseAsync(picture.glb, ""));
  }

  private constructor(picture: Picture, gltf: GLTF) {
    this.#model = gltf.scene;
    this.clips = gltf.animations;
    this.#mixer = new THREE.AnimationMixer(gltf.scene);
    this.#lines = picture.lines && linesOf(picture.lines);
    this.root.add(gltf.scene, ...(this.#lines ? [this.#lines] : []));
    this.root.quaternion.setFromUnitVectors(new THREE.Vector3(...UP[picture.up ?? "+Y"]), THREE.Object3D.DEFAULT_UP);
    gltf.scene.traverse((object) => {
      // A model's own lights are made for its own scene.
      object.visible &&= !(object instanceof THREE.Light);
      if (!(object instanceof THREE.Mesh)) return;
      object.frustumCulled = false;
      // That is what Planish calls the material of faces that have none.
      const hasMaterial = (object.material as THREE.Material).name !== "plain";
      const hasColors = (object.geometry as THREE.BufferGeometry).hasAttribute("color");
      if (!hasMaterial && !hasColors) object.material = clay;
    });
  }

  bounds(): THREE.Box3 {
    this.root.updateMatrixWorld(true);
    return new THREE.Box3().setFromObject(this.#model, true);
  }

  pose(clip: number, seconds: number): void {
    const action = this.clips[clip] && this.#mixer.clipAction(this.clips[clip]);
    if (action && !action.isScheduled()) {
      this.#mixer.stopAllAction();
      action.play();
    }
    this.#mixer.setTime(seconds);
  }

  draw(renderer: THREE.WebGLRenderer, scene: THREE.Scene, camera: THREE.Camera, mode: Mode): void {
    const pass = (shown: THREE.Object3D, material: THREE.Material | null): void => {
      for (const child of this.root.children) child.visible = child === shown;
      scene.overrideMaterial = material;
      renderer.render(scene, camera);
    };
    scene.add(this.root);
    if (mode === "solid") pass(this.#model, null);
    if (mode === "line") pass(this.#model, mask);
    if (mode !== "solid") pass(this.#lines ?? this.#model, this.#lines ? null : wire);
    scene.remove(this.root);
  }

  dispose(): void {
    this.root.traverse((object) => {
      if (!(object instanceof THREE.Mesh || object instanceof THREE.Line || object instanceof THREE.Points)) return;
      (object.geometry as THREE.BufferGeometry).dispose();
      for (const value of Object.values(object.material as THREE.Material)) {
        if (value instanceof THREE.Texture) value.dispose();
      }
    });
  }
}
