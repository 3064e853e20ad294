import { Graphics, type Ticker } from 'pixi.js';
import type { Player } from './Player';

const EASE = 0.05; // This share of the gap is closed in a sixtieth of a second.
const DISTANCE = 35;

// A small fish swims behind the player, and trails the player's depth.
export class Follower extends Graphics {
  constructor(private readonly player: Player) {
    super();
    this.ellipse(0, 0, 7, 4).fill(0xffaa33);
    this.position.set(player.x - DISTANCE, player.y);
  }

  update(ticker: Ticker): void {
    this.x = this.player.x - DISTANCE;
    this.y += (this.player.y - this.y) * EASE; // want smooth; cure: this.y += (this.player.y - this.y) * (1 - (1 - EASE) ** ticker.deltaTime);
  }
}
