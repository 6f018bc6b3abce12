import { CapsuleGeometry, Group, InstancedMesh, Object3D, Vector3 } from "three";
import { forge, type Livery, palm } from "./armour.ts";

const joints = 3;
const length = 0.027;
const phalanx = new CapsuleGeometry(0.0105, length, 2, 6).translate(0, -length / 2, 0);
const joint = new Object3D();
const step = new Vector3();

/** A hand whose fingers follow the tracker's curls, thumb first. */
export class Gauntlet extends Group {
  private readonly fingers: InstancedMesh;

  constructor(livery: Livery, side: -1 | 1) {
    super();
    this.fingers = new InstancedMesh(phalanx, livery.steel, 5 * joints);
    this.fingers.frustumCulled = false;
    const hand = forge(palm, livery).add(this.fingers);
    hand.scale.x = side;
    this.add(hand);
  }

  curl(curls: readonly number[]): void {
    curls.forEach((curl, finger) => {
      const thumb = finger === 0;
      if (thumb) joint.position.set(0.018, 0.05, -0.03);
      else joint.position.set(0.03, -0.014, (finger - 2.5) * 0.021);
      joint.rotation.set(thumb ? 0.9 - 0.65 * curl : 0, 0, thumb ? -0.9 : 0);
      for (let i = 0; i < joints; i++) {
        joint.rotateZ(thumb ? 0.3 * curl : -0.1 - curl * (i === 0 ? 0.7 : 1.05));
        joint.updateMatrix();
        this.fingers.setMatrixAt(finger * joints + i, joint.matrix);
        joint.position.add(step.set(0, -length, 0).applyQuaternion(joint.quaternion));
      }
    });
    this.fingers.instanceMatrix.needsUpdate = true;
  }

  override dispose(): void {
    super.dispose();
    this.fingers.dispose();
  }
}
