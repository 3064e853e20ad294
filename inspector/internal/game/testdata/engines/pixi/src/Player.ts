import { Graphics, type Ticker } from 'pixi.js';
import { WIDTH } from './screen';

const SPEED = 2; // The unit is pixels per sixtieth of a second.
const BOB_RATE = 0.035; // The unit is radians per sixtieth of a second.
const BOB_HEIGHT = 45;

// The player is steered with the arrow keys, and also bobs up and down.
export class Player extends Graphics {
  private readonly heldKeys = new Set<string>();
  private bobAngle = 0;

  constructor() {
    super();
    this.rect(-11, -6, 22, 12).fill(0x66ddff);
    this.position.set(100, 130);
    window.addEventListener('keydown', (event) => this.heldKeys.add(event.code));
    window.addEventListener('keyup', (event) => this.heldKeys.delete(event.code));
  }

  update(ticker: Ticker): void {
    if (this.heldKeys.has('ArrowLeft')) {
      this.x = Math.max(0, this.x - SPEED * ticker.deltaTime);
    }
    if (this.heldKeys.has('ArrowRight')) {
      this.x = Math.min(WIDTH, this.x + SPEED * ticker.deltaTime);
    }
    this.bobAngle += BOB_RATE * ticker.deltaTime;
    this.y = 130 + Math.sin(this.bobAngle) * BOB_HEIGHT;
  }
}
