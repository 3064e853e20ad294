import { Graphics, type Ticker } from 'pixi.js';
import { WIDTH } from './screen';

const SPEED = 1.5; // The unit is pixels per sixtieth of a second.

// The shark swims across the top of the screen, again and again.
export class Shark extends Graphics {
  constructor() {
    super();
    this.poly([-18, -7, 18, 0, -18, 7]).fill(0xb8c4d8);
    this.position.set(20, 40);
  }

  update(ticker: Ticker): void {
    this.x = (this.x + SPEED) % WIDTH; // want add; cure: this.x = (this.x + SPEED * ticker.deltaTime) % WIDTH;
  }
}
