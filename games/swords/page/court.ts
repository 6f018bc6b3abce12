// The arena's stone, built to the measures of the rules.
import {
  BoxGeometry, type BufferGeometry, CircleGeometry, CylinderGeometry, DoubleSide, ExtrudeGeometry, Group,
  type Material, Mesh, MeshLambertMaterial, Path, PlaneGeometry, Shape,
} from "three";
import { ArenaRadius, PillarCount, PillarRadius, PillarRing, WallHeight } from "./riposte.js";
import { around, lathe, weld } from "./shapes.ts";
import { heraldry, masonry, paving } from "./textures.ts";

const bays = 16;
const thickness = 0.55;
const arch = { radius: 0.88, sill: 0.95, spring: 2.45 };
const bayWidth = 2 * (ArenaRadius + thickness) * Math.tan(Math.PI / bays);

export function court(fine: boolean): Group {
  const radius = ArenaRadius + 0.3;
  const [flags, ashlar] = [paving(radius, fine ? 2048 : 1024), masonry()];
  flags.anisotropy = ashlar.anisotropy = fine ? 8 : 1;
  const floor = solid(new CircleGeometry(radius, 48).rotateX(-Math.PI / 2), new MeshLambertMaterial({ map: flags }));
  floor.castShadow = false;
  const dressed = new MeshLambertMaterial({ color: "#c4b39b", flatShading: true });
  const cloth = new MeshLambertMaterial({ map: heraldry(), alphaTest: 0.5, side: DoubleSide });
  return new Group().add(
    floor,
    solid(around(bays, bay()), new MeshLambertMaterial({ map: ashlar })),
    solid(weld(around(bays, dressings()), around(bays, pilaster(), 0.5), around(PillarCount, pillar(), 0.5)), dressed),
    solid(around(bays / 2, banner(), 0.25), cloth),
  );
}

function solid(geometry: BufferGeometry, material: Material): Mesh {
  return Object.assign(new Mesh(geometry, material), { castShadow: true, receiveShadow: true });
}

function bay(): BufferGeometry {
  const half = bayWidth / 2;
  const wall = new Shape().moveTo(-half, 0).lineTo(half, 0).lineTo(half, WallHeight).lineTo(-half, WallHeight);
  const opening = new Path().moveTo(-arch.radius, arch.sill).lineTo(arch.radius, arch.sill);
  wall.holes.push(opening.absarc(0, arch.spring, arch.radius, 0, Math.PI));
  const options = { depth: thickness, bevelEnabled: false, curveSegments: 8 };
  return new ExtrudeGeometry(wall, options).translate(0, 0, ArenaRadius);
}

function dressings(): BufferGeometry {
  const course = (width: number, height: number, x: number, y: number, proud = 0.07) =>
    new BoxGeometry(width, height, thickness + 2 * proud).translate(x, y, 0);
  const voussoirs = Array.from({ length: 9 }, (_, i) =>
    course(0.29, i === 4 ? 0.36 : 0.24, 0, arch.radius + 0.1, i === 4 ? 0.08 : 0.03)
      .rotateZ(((i - 4) * Math.PI) / 9)
      .translate(0, arch.spring, 0));
  return weld(
    ...voussoirs,
    course(bayWidth, 0.22, 0, 0.11),
    course(2 * arch.radius + 0.3, 0.1, 0, arch.sill - 0.03),
    course(bayWidth, 0.18, 0, WallHeight - 0.05, 0.14),
    ...[-1, 1].map((side) => course(0.34, 0.1, side * (arch.radius + 0.11), arch.spring - 0.05)),
    ...[-1, 0, 1].map((place) => course(0.5, 0.42, place * 0.93, WallHeight + 0.25, 0)),
  ).translate(0, 0, ArenaRadius + thickness / 2);
}

function pilaster(): BufferGeometry {
  const shaft = lathe([[0.24, 0], [0.24, 0.35], [0.16, 0.45], [0.15, 3.6], [0.26, 3.86]], 8);
  return shaft.translate(0, 0, ArenaRadius + 0.15);
}

function pillar(): BufferGeometry {
  const r = PillarRadius;
  const shaft = new CylinderGeometry(r * 0.92, r, WallHeight, 40, 1, true).translate(0, WallHeight / 2, 0);
  const points = shaft.getAttribute("position");
  for (let i = 0; i < points.count; i++) {
    const fluted = (i % 41) % 2 === 1;
    if (fluted) points.setXYZ(i, points.getX(i) * 0.92, points.getY(i), points.getZ(i) * 0.92);
  }
  return weld(
    shaft,
    new BoxGeometry(2.5 * r, 0.14, 2.5 * r).translate(0, 0.07, 0),
    lathe([[r * 1.2, 0.14], [r * 1.24, 0.21], [r * 1.18, 0.28], [r * 1.06, 0.31], [r * 1.1, 0.38], [r * 0.9, 0.44]]),
    lathe([[r * 0.8, -0.5], [r * 1.02, -0.46], [r * 0.94, -0.38], [r * 1.25, -0.16]]).translate(0, WallHeight, 0),
    new BoxGeometry(2.6 * r, 0.16, 2.6 * r).translate(0, WallHeight - 0.08, 0),
  ).translate(0, 0, PillarRing);
}

function banner(): BufferGeometry {
  const cloth = new PlaneGeometry(0.7, 2.1, 10, 1);
  const points = cloth.getAttribute("position");
  for (let i = 0; i < points.count; i++) {
    points.setZ(i, 0.015 * Math.sin(points.getX(i) * 22) * (1.1 - points.getY(i)));
  }
  cloth.computeVertexNormals();
  return cloth.translate(0, 2.8, ArenaRadius - 0.16);
}
