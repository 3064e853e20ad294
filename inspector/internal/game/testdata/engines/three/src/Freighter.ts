import type { Scene } from 'three';
import { WIDTH, makeBox } from './world';

const SPEED = 140; // The unit is units per second.

// The freighter flies to the left, and comes back on the right.
export class Freighter {
  private readonly mesh = makeBox(50, 12, 0xb8c4d8);

  constructor(scene: Scene) {
    this.mesh.position.set(200, 50, 0);
    scene.add(this.mesh);
  }

  update(dt: number): void {
    this.mesh.position.x -= Math.floor(SPEED * dt); // want round; cure: this.mesh.position.x -= SPEED * dt;
    if (this.mesh.position.x < -WIDTH / 2) {
      this.mesh.position.x += WIDTH;
    }
  }
}
