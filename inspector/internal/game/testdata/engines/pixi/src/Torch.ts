import { type FederatedPointerEvent, Graphics, type Ticker } from 'pixi.js';

const SENSITIVITY = 0.005; // The unit is radians per pixel that the mouse moves.
const FLICKER_RATE = 0.004; // The unit is radians per millisecond.

// The torch flickers, and turns as the mouse moves sideways.
export class Torch extends Graphics {
  private flickerAngle = 0;

  constructor(ticker: Ticker) {
    super();
    this.rect(-2, -50, 4, 50).fill(0xffffff);
    this.position.set(300, 150);
    this.eventMode = 'static';
    this.on('globalpointermove', (event) => this.turn(event, ticker));
  }

  update(ticker: Ticker): void {
    this.flickerAngle += FLICKER_RATE * ticker.deltaMS;
    this.alpha = 0.8 + Math.sin(this.flickerAngle) * 0.2;
  }

  private turn(event: FederatedPointerEvent, ticker: Ticker): void {
    this.rotation += event.movementX * SENSITIVITY * ticker.deltaTime; // want input; cure: this.rotation += event.movementX * SENSITIVITY;
  }
}
