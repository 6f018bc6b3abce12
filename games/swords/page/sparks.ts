import {
  AdditiveBlending, Color, Group, InstancedMesh, MeshBasicMaterial, Object3D, OctahedronGeometry, Sprite,
  SpriteMaterial, Vector3, type Vector3Like,
} from "three";
import { up } from "./limbs.ts";
import { spot } from "./textures.ts";

const capacity = 256;
const shine = { blending: AdditiveBlending, transparent: true, depthWrite: false, toneMapped: false };
const [streak, heading, tint] = [new Object3D(), new Vector3(), new Color()];

/** Streaks that fly, fall and bounce, and a flash where they began. The oldest give way to new ones. */
export class Sparks extends Group {
  private readonly streaks = new InstancedMesh(new OctahedronGeometry(1), new MeshBasicMaterial(shine), capacity);
  private readonly flash = new Sprite(new SpriteMaterial({ map: spot, opacity: 0, ...shine }));
  private readonly sparks = Array.from({ length: capacity }, () => ({
    pos: new Vector3(), velocity: new Vector3(), colour: new Color(), life: 0,
  }));
  private next = 0;

  constructor() {
    super();
    this.streaks.frustumCulled = false;
    this.streaks.setColorAt(0, tint);
    this.add(this.streaks, this.flash);
  }

  burst(at: Vector3Like, colour: string, count: number): void {
    for (let i = 0; i < count; i++) {
      const spark = this.sparks[this.next++ % capacity];
      if (!spark) continue;
      spark.pos.copy(at);
      spark.velocity.randomDirection().multiplyScalar(0.8 + 3.2 * Math.random()).addScaledVector(up, 1);
      spark.colour.set(colour);
      spark.life = 0.3 + 0.6 * Math.random();
    }
    this.flash.position.copy(at);
    this.flash.scale.setScalar(0.25 + count / 90);
    this.flash.material.color.set(colour);
    this.flash.material.opacity = 1;
  }

  update(dt: number): void {
    let count = 0;
    for (const spark of this.sparks) {
      if ((spark.life -= dt) <= 0) continue;
      spark.velocity.multiplyScalar(Math.exp(-1.5 * dt)).y -= 7 * dt;
      if (spark.pos.addScaledVector(spark.velocity, dt).y < 0) spark.velocity.y = 0.4 * Math.abs(spark.velocity.y);
      streak.position.copy(spark.pos);
      streak.quaternion.setFromUnitVectors(up, heading.copy(spark.velocity).normalize());
      streak.scale.set(0.004, 0.006 + 0.014 * spark.velocity.length(), 0.004);
      streak.updateMatrix();
      this.streaks.setMatrixAt(count, streak.matrix);
      this.streaks.setColorAt(count++, tint.copy(spark.colour).multiplyScalar(4 * spark.life));
    }
    this.streaks.count = count;
    this.streaks.instanceMatrix.needsUpdate = true;
    if (this.streaks.instanceColor) this.streaks.instanceColor.needsUpdate = true;
    this.flash.material.opacity = Math.max(0, this.flash.material.opacity - 6 * dt);
  }
}
