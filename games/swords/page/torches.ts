import {
  AdditiveBlending, Group, Mesh, MeshLambertMaterial, PointLight, Sprite, SpriteMaterial, TorusGeometry, Vector3,
} from "three";
import { PillarCount, PillarRadius, PillarRing } from "./riposte.js";
import { around, lathe, weld } from "./shapes.ts";
import { spot } from "./textures.ts";

const height = 2.75;
const ring = PillarRing - PillarRadius - 0.17;
const tongues = 7;

function glow(color: string, opacity: number): Sprite {
  const blending = AdditiveBlending;
  return new Sprite(new SpriteMaterial({ map: spot, color, opacity, blending, depthWrite: false, toneMapped: false }));
}

/** A burning cresset on each pillar, facing the centre. */
export class Torches extends Group {
  private readonly flames: Sprite[] = [];
  private readonly lights: PointLight[] = [];

  constructor(lit: boolean) {
    super();
    const iron = weld(
      lathe([[0, -0.5], [0.03, -0.42], [0.035, -0.16], [0.12, -0.08], [0.15, 0.02], [0, 0]], 8).translate(0, 0, ring),
      new TorusGeometry(PillarRadius - 0.01, 0.03, 4, 20).rotateX(Math.PI / 2).translate(0, -0.2, PillarRing),
    ).translate(0, height, 0);
    this.add(new Mesh(around(PillarCount, iron, 0.5), new MeshLambertMaterial({ color: "#2a2426" })));
    for (let i = 0; i < PillarCount; i++) {
      const fire = new Group();
      fire.position.copy(new Vector3().setFromCylindricalCoords(ring, (2 * Math.PI * (i + 0.5)) / PillarCount, height));
      const halo = glow("#ff7a26", 0.4);
      halo.scale.setScalar(1.5);
      halo.position.y = 0.15;
      const flames = Array.from({ length: tongues }, () => glow("#ffa63d", 1));
      this.flames.push(...flames);
      this.add(fire.add(halo, ...flames));
      if (lit) {
        const light = new PointLight("#ff9440", 0, 0, 1.6);
        light.position.copy(fire.position).multiplyScalar(-0.14).setY(0.2);
        this.lights.push(light);
        fire.add(light);
      }
    }
  }

  update(seconds: number): void {
    this.flames.forEach((flame, i) => {
      const age = (seconds * 1.7 + i / tongues + i * 0.013) % 1;
      const size = 0.42 * (1 - 0.75 * age);
      flame.position.set(0.04 * age * Math.sin(i * 5 + seconds * 6), 0.06 + 0.42 * age, 0.04 * age * Math.cos(i * 3));
      flame.scale.set(size, size * 1.5, 1);
      flame.material.opacity = Math.min(1, 8 * age) * (1 - age * age);
    });
    this.lights.forEach((light, i) => {
      light.intensity = 4 + 0.35 * Math.sin(seconds * 11 + i) + 0.3 * Math.sin(seconds * 17.3 + 2 * i);
    });
  }
}
