import { Group, type Vector3, type Vector3Like } from "three";
import { Panel, write } from "./panel.ts";

const seconds = 1.1;

/** Words that rise from where something happened, and fade. */
export class Callouts extends Group {
  private readonly pool = Array.from({ length: 4 }, () => ({
    age: seconds,
    panel: new Panel<[string, string]>(0.3, 384, 96, (pen, [text, colour]) => write(pen, text, 50, 68, colour)).onTop(),
  }));
  private next = 0;

  constructor() {
    super();
    this.add(...this.pool.map(({ panel }) => panel));
  }

  call(at: Vector3Like, text: string, colour: string): void {
    const callout = this.pool[this.next++ % this.pool.length];
    if (!callout) return;
    callout.age = 0;
    callout.panel.position.copy(at).y += 0.08;
    callout.panel.show([text, colour]);
  }

  update(eye: Vector3, dt: number): void {
    for (const callout of this.pool) {
      const { panel } = callout;
      panel.visible = (callout.age += dt) < seconds;
      if (!panel.visible) continue;
      const distance = eye.distanceTo(panel.position);
      panel.position.y += 0.12 * distance * dt;
      panel.scale.setScalar(distance);
      panel.material.opacity = 1 - (callout.age / seconds) ** 3;
      panel.lookAt(eye);
    }
  }
}
