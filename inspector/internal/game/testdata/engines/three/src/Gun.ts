import { type Mesh, type Scene, Vector3 } from 'three';
import type { Player } from './Player';
import { HEIGHT, makeBox } from './world';

const RELOAD_SECONDS = 0.3;
const BULLET_VELOCITY = new Vector3(0, 240, 0); // The unit is units per second.

// The gun fires upwards whenever it has reloaded.
export class Gun {
  private readonly template = makeBox(3, 8, 0xffee66);
  private readonly step = new Vector3();
  private bullets: Mesh[] = [];
  private cooldown = RELOAD_SECONDS;

  constructor(
    private readonly scene: Scene,
    private readonly player: Player,
  ) {}

  update(dt: number): void {
    this.step.copy(BULLET_VELOCITY).multiplyScalar(dt);
    for (const bullet of this.bullets) {
      bullet.position.add(this.step);
      if (bullet.position.y > HEIGHT / 2) {
        bullet.removeFromParent();
      }
    }
    this.bullets = this.bullets.filter((bullet) => bullet.parent !== null);

    this.cooldown -= 1 / 60; // want add; cure: this.cooldown -= dt;
    if (this.cooldown <= 0) {
      this.cooldown += RELOAD_SECONDS;
      this.fire();
    }
  }

  private fire(): void {
    const bullet = this.template.clone();
    bullet.position.copy(this.player.mesh.position);
    this.scene.add(bullet);
    this.bullets.push(bullet);
  }
}
