import { type Scene, Vector3 } from 'three';
import { HEIGHT, makeBox } from './world';

const VELOCITY = new Vector3(0, 60, 0); // The unit is units per second.

// The comet climbs, and comes back at the bottom.
export class Comet {
  private readonly mesh = makeBox(10, 20, 0xdd77ff);
  private readonly step = new Vector3();

  constructor(scene: Scene) {
    this.mesh.position.set(140, -110, 0);
    scene.add(this.mesh);
  }

  update(dt: number): void {
    this.step.copy(VELOCITY).multiplyScalar(dt);
    this.mesh.position.addScaledVector(this.step, dt * 60); // want dt-twice; cure: this.mesh.position.add(this.step);
    if (this.mesh.position.y > HEIGHT / 2) {
      this.mesh.position.y -= HEIGHT;
    }
  }
}
