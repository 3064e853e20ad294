import { type Scene, Vector3 } from 'three';
import { WIDTH, makeBox } from './world';

const SPIN = 1.2; // The unit is radians per second.

// The asteroid tumbles across the top of the field, again and again.
export class Asteroid {
  private readonly mesh = makeBox(18, 18, 0xff5566);
  private readonly velocity = new Vector3(1.5, 0, 0); // The unit is units per sixtieth of a second.

  constructor(scene: Scene) {
    this.mesh.position.set(-200, 90, 0);
    scene.add(this.mesh);
  }

  update(dt: number): void {
    this.mesh.position.add(this.velocity); // want add; cure: this.mesh.position.addScaledVector(this.velocity, dt * 60);
    this.mesh.rotation.z += SPIN * dt;
    if (this.mesh.position.x > WIDTH / 2) {
      this.mesh.position.x -= WIDTH;
    }
  }
}
