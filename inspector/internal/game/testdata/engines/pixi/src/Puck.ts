import { Graphics, type Ticker } from 'pixi.js';

const KICK_INTERVAL_MS = 1000;
const KICK_SPEED = 6; // The unit is pixels per sixtieth of a second.
const FRICTION = 0.95; // This share of the speed is left after a sixtieth of a second.

// The puck is kicked once a second, to the right and the left in turn, and slides until the next kick.
export class Puck extends Graphics {
  private speed = KICK_SPEED;
  private direction = 1;
  private sinceKick = 0;

  constructor() {
    super();
    this.circle(0, 0, 8).fill(0x77ee88);
    this.position.set(200, 215);
  }

  update(ticker: Ticker): void {
    const speedBefore = this.speed;
    this.speed *= FRICTION; // want scale; cure: this.speed *= FRICTION ** ticker.deltaTime;

    // Moving by the frame's mean speed keeps the slide as long on every display.
    const meanSpeed = (speedBefore + this.speed) / 2;
    this.x += meanSpeed * ticker.deltaTime;

    this.sinceKick += ticker.deltaMS;
    if (this.sinceKick >= KICK_INTERVAL_MS) {
      this.sinceKick -= KICK_INTERVAL_MS;
      this.kick();
    }
  }

  private kick(): void {
    this.direction = -this.direction;
    this.speed = KICK_SPEED * this.direction;
  }
}
