import { Container, Graphics, type Ticker } from 'pixi.js';
import type { Player } from './Player';
import { WIDTH } from './screen';

const RELOAD_TIME = 18; // The unit is sixtieths of a second.
const BULLET_SPEED = 4; // The unit is pixels per sixtieth of a second.

// The gun fires to the right whenever it has reloaded. Its children are the bullets.
export class Gun extends Container {
  private cooldown = RELOAD_TIME;

  constructor(private readonly player: Player) {
    super();
  }

  update(ticker: Ticker): void {
    for (const bullet of [...this.children]) {
      bullet.x += BULLET_SPEED * ticker.deltaTime;
      if (bullet.x > WIDTH + 10) {
        bullet.destroy();
      }
    }

    this.cooldown--; // want add; cure: this.cooldown -= ticker.deltaTime;
    if (this.cooldown <= 0) {
      this.cooldown += RELOAD_TIME;
      this.fire();
    }
  }

  private fire(): void {
    const bullet = new Graphics().rect(-4, -1, 8, 3).fill(0xffee66);
    bullet.position.copyFrom(this.player.position);
    this.addChild(bullet);
  }
}
