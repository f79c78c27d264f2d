/** Finds the models in a scene of three.js. */

import { type InstancedMesh, Matrix4, type Mesh, type Object3D, type SkinnedMesh } from "three";

/** The meshes that make one model at one place. A loader gives a model a mesh for each of its materials. */
export type Copy = Mesh[];

function hasTriangles(object: Object3D): object is Mesh {
  const { isMesh, geometry } = object as Mesh;
  return (
    isMesh === true &&
    geometry.getAttribute("position")?.count >= 3 &&
    !("isBatchedMesh" in object) &&
    !("isInstancedBufferGeometry" in geometry)
  );
}

const IDENTITY = new Matrix4();

/** Meshes with the same key lie together and move together, so they are smoothed together and cannot crack apart. */
function modelKey(mesh: Mesh): string {
  const isPart = mesh.parent && "isGroup" in mesh.parent && mesh.matrix.equals(IDENTITY);
  if (!isPart) return mesh.uuid;
  const bones = (mesh as SkinnedMesh).skeleton?.bones.map((bone) => bone.id);
  const { morphAttributes, attributes } = mesh.geometry;
  return JSON.stringify([
    mesh.parent?.id,
    bones,
    "skinIndex" in attributes,
    morphAttributes.position?.length,
    (mesh as InstancedMesh).instanceMatrix?.count,
  ]);
}

function grouped<T>(items: T[], key: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(key(item)) ?? [];
    group.push(item);
    groups.set(key(item), group);
  }
  return [...groups.values()];
}

/** Each model, as all its copies. Those share their geometries. */
export function modelsIn(root: Object3D): Copy[][] {
  root.updateWorldMatrix(true, true);
  const meshes: Mesh[] = [];
  root.traverse((object) => {
    if (hasTriangles(object)) meshes.push(object);
  });
  return grouped(grouped(meshes, modelKey), (copy) => copy.map((mesh) => mesh.geometry.id).join());
}

/** The twelve numbers of each place that a copy stands at, column by column. */
export function places([mesh]: Copy): number[] {
  const matrices = [mesh.matrixWorld];
  if ("isInstancedMesh" in mesh && (mesh as InstancedMesh).count > 0) {
    const { count, instanceMatrix } = mesh as InstancedMesh;
    for (let number = 0; number < count; number++) {
      matrices[number] = new Matrix4().fromArray(instanceMatrix.array, 16 * number).premultiply(mesh.matrixWorld);
    }
  }
  return matrices.flatMap((matrix) => matrix.elements.filter((_, place) => place % 4 !== 3));
}
