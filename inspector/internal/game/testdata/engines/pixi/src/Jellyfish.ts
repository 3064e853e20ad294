import { Graphics, type Ticker } from 'pixi.js';
import { HEIGHT } from './screen';

const SINK_SPEED = 0.06; // The unit is pixels per millisecond.

// The jellyfish sinks, and comes back at the top.
export class Jellyfish extends Graphics {
  constructor() {
    super();
    this.ellipse(0, 0, 12, 9).fill(0xdd77ff);
    this.position.set(400, 20);
  }

  update(ticker: Ticker): void {
    this.y += SINK_SPEED * ticker.deltaMS * ticker.deltaTime; // want dt-twice; cure: this.y += SINK_SPEED * ticker.deltaMS;
    if (this.y > HEIGHT) {
      this.y -= HEIGHT;
    }
  }
}
