import { Graphics, type Ticker } from 'pixi.js';
import { WIDTH } from './screen';

const SPEED = 1.4; // The unit is pixels per sixtieth of a second.

// The crab walks to the left along the sea floor, and comes back on the right.
export class Crab extends Graphics {
  constructor() {
    super();
    this.rect(-10, -5, 20, 10).fill(0xff5566);
    this.position.set(440, 255);
  }

  update(ticker: Ticker): void {
    this.x -= Math.round(SPEED * ticker.deltaTime); // want round; cure: this.x -= SPEED * ticker.deltaTime;
    if (this.x < 0) {
      this.x += WIDTH;
    }
  }
}
