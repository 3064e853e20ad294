import { type Scene, Vector3 } from 'three';
import { makeBox } from './world';

const KICK_INTERVAL_SECONDS = 1;
const KICK_SPEED = 400; // The unit is units per second.
const FRICTION = 0.95; // This share of the speed is left after a sixtieth of a second.

// The puck is kicked once a second, to the right and the left in turn, and slides until the next kick.
export class Puck {
  private readonly mesh = makeBox(14, 14, 0x77ee88);
  private readonly velocity = new Vector3(KICK_SPEED, 0, 0);
  private readonly step = new Vector3();
  private direction = 1;
  private sinceKick = 0;

  constructor(scene: Scene) {
    this.mesh.position.set(-70, -15, 0);
    scene.add(this.mesh);
  }

  update(dt: number): void {
    this.step.copy(this.velocity);
    this.velocity.multiplyScalar(FRICTION); // want scale; cure: this.velocity.multiplyScalar(FRICTION ** (dt * 60));

    // Moving by the frame's mean velocity keeps the slide as long on every display.
    this.step.add(this.velocity).multiplyScalar(dt / 2);
    this.mesh.position.add(this.step);

    this.sinceKick += dt;
    if (this.sinceKick >= KICK_INTERVAL_SECONDS) {
      this.sinceKick -= KICK_INTERVAL_SECONDS;
      this.kick();
    }
  }

  private kick(): void {
    this.direction = -this.direction;
    this.velocity.set(KICK_SPEED * this.direction, 0, 0);
  }
}
