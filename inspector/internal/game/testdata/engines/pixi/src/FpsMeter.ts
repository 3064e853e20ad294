import { Text, type Ticker } from 'pixi.js';

// The meter shows how many frames were drawn in the last second.
export class FpsMeter extends Text {
  private frames = 0;
  private elapsed = 0;

  constructor() {
    super({ text: '-- fps', style: { fontFamily: 'monospace', fontSize: 12, fill: 0xffffff } });
    this.position.set(4, 4);
  }

  update(ticker: Ticker): void {
    this.frames++;
    this.elapsed += ticker.deltaMS;
    if (this.elapsed >= 1000) {
      this.text = `${this.frames} fps`;
      this.frames = 0;
      this.elapsed -= 1000;
    }
  }
}
