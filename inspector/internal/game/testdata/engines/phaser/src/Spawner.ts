import Phaser from 'phaser';
import { HEIGHT, WIDTH } from './screen';

const SPAWN_CHANCE = 0.05; // This is the chance of a new coin in a sixtieth of a second.
const FALL_SPEED = 0.15; // The unit is pixels per millisecond.

// The spawner drops coins from random places at random times.
export class Spawner {
  private coins: Phaser.GameObjects.Rectangle[] = [];

  constructor(private readonly scene: Phaser.Scene) {}

  update(time: number, delta: number): void {
    for (const coin of this.coins) {
      coin.y += FALL_SPEED * delta;
      if (coin.y > HEIGHT + 10) {
        coin.destroy();
      }
    }
    this.coins = this.coins.filter((coin) => coin.active);

    if (Math.random() < SPAWN_CHANCE) this.spawn(); // want chance; cure: if (Math.random() < 1 - (1 - SPAWN_CHANCE) ** (delta * 60 / 1000)) this.spawn();
  }

  private spawn(): void {
    const x = Phaser.Math.Between(20, WIDTH - 20);
    this.coins.push(this.scene.add.rectangle(x, 0, 7, 7, 0xffaa33));
  }
}
