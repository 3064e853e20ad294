import Phaser from 'phaser';
import type { Player } from './Player';

const RELOAD_MS = 300;
const BULLET_SPEED = 0.24; // The unit is pixels per millisecond.

// The gun fires upwards whenever it has reloaded.
export class Gun {
  private bullets: Phaser.GameObjects.Rectangle[] = [];
  private cooldown = RELOAD_MS;

  constructor(
    private readonly scene: Phaser.Scene,
    private readonly player: Player,
  ) {}

  update(time: number, delta: number): void {
    for (const bullet of this.bullets) {
      bullet.y -= BULLET_SPEED * delta;
      if (bullet.y < -10) {
        bullet.destroy();
      }
    }
    this.bullets = this.bullets.filter((bullet) => bullet.active);

    this.cooldown -= 1000 / 60; // want add; cure: this.cooldown -= delta;
    if (this.cooldown <= 0) {
      this.cooldown += RELOAD_MS;
      this.fire();
    }
  }

  private fire(): void {
    const bullet = this.scene.add.rectangle(this.player.x, this.player.y - 10, 3, 8, 0xffee66);
    this.bullets.push(bullet);
  }
}
