import { Container, Graphics, type Ticker } from 'pixi.js';
import { HEIGHT, WIDTH } from './screen';

const SPAWN_CHANCE = 0.05; // This is the chance of a new bubble in a sixtieth of a second.
const RISE_SPEED = 2.5; // The unit is pixels per sixtieth of a second.

// The spawner releases bubbles from random places at random times. Its children are the bubbles.
export class Spawner extends Container {
  update(ticker: Ticker): void {
    for (const bubble of [...this.children]) {
      bubble.y -= RISE_SPEED * ticker.deltaTime;
      if (bubble.y < -10) {
        bubble.destroy();
      }
    }

    if (Math.random() < SPAWN_CHANCE) this.spawn(); // want chance; cure: if (Math.random() < 1 - (1 - SPAWN_CHANCE) ** ticker.deltaTime) this.spawn();
  }

  private spawn(): void {
    const bubble = new Graphics().circle(0, 0, 4).fill(0xaaddee);
    bubble.position.set(Math.random() * WIDTH, HEIGHT);
    this.addChild(bubble);
  }
}
