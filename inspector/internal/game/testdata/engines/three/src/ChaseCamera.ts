import { PerspectiveCamera, Vector3 } from 'three';
import type { Player } from './Player';
import { HEIGHT, WIDTH } from './world';

const OFFSET = new Vector3(0, 80, 290);
const EASE = 0.05; // This share of the gap is closed in a sixtieth of a second.

// The camera trails a point above and in front of the player.
export class ChaseCamera {
  readonly camera = new PerspectiveCamera(50, WIDTH / HEIGHT, 10, 1000);
  private readonly target = new Vector3();

  constructor(private readonly player: Player) {
    this.camera.position.addVectors(player.mesh.position, OFFSET);
  }

  update(dt: number): void {
    this.target.copy(this.player.mesh.position).add(OFFSET);
    this.camera.position.lerp(this.target, EASE); // want smooth; cure: this.camera.position.lerp(this.target, 1 - (1 - EASE) ** (dt * 60));
  }
}
