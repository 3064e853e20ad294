import type { Scene } from 'three';
import { makeBox } from './world';

const SENSITIVITY = 0.005; // The unit is radians per pixel that the mouse moves.

// The turret turns as the mouse moves sideways.
export class Turret {
  private readonly mesh = makeBox(4, 50, 0xffffff);
  private mouseMovement = 0;

  constructor(scene: Scene) {
    this.mesh.geometry.translate(0, 25, 0);
    this.mesh.position.set(-140, -70, 0);
    scene.add(this.mesh);
    window.addEventListener('mousemove', (event) => {
      this.mouseMovement += event.movementX;
    });
  }

  update(dt: number): void {
    this.mesh.rotation.z -= this.mouseMovement * SENSITIVITY * dt * 60; // want input; cure: this.mesh.rotation.z -= this.mouseMovement * SENSITIVITY;
    this.mouseMovement = 0;
  }
}
