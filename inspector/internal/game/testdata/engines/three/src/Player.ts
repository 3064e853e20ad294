import { MathUtils, type Scene } from 'three';
import { WIDTH, makeBox } from './world';

const SPEED = 120; // The unit is units per second.
const HOVER_RATE = 2; // The unit is radians per second.
const HOVER_HEIGHT = 20;
const BANK_ANGLE = 0.5;
const BANK_RATE = 6; // A higher rate makes the ship lean sooner.

// The player is steered with the arrow keys, leans into turns, and hovers up and down.
export class Player {
  readonly mesh = makeBox(22, 12, 0x66ddff);
  private readonly heldKeys = new Set<string>();
  private hoverAngle = 0;

  constructor(scene: Scene) {
    this.mesh.position.set(-40, -80, 0);
    scene.add(this.mesh);
    window.addEventListener('keydown', (event) => this.heldKeys.add(event.code));
    window.addEventListener('keyup', (event) => this.heldKeys.delete(event.code));
  }

  update(dt: number): void {
    const { position, rotation } = this.mesh;
    const steering = Number(this.heldKeys.has('ArrowRight')) - Number(this.heldKeys.has('ArrowLeft'));
    position.x += steering * SPEED * dt;
    position.x = MathUtils.clamp(position.x, -WIDTH / 2, WIDTH / 2);
    rotation.z = MathUtils.lerp(rotation.z, -steering * BANK_ANGLE, 1 - Math.exp(-BANK_RATE * dt));

    this.hoverAngle += HOVER_RATE * dt;
    position.y = -80 + Math.sin(this.hoverAngle) * HOVER_HEIGHT;
  }
}
