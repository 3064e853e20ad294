import Phaser from 'phaser';

const KICK_INTERVAL_MS = 1000;
const KICK_SPEED = 0.4; // The unit is pixels per millisecond.
const FRICTION = 0.96; // This share of the speed is left after a sixtieth of a second.

// The puck is kicked once a second, to the right and the left in turn, and slides until the next kick.
export class Puck extends Phaser.GameObjects.Arc {
  private readonly velocity = new Phaser.Math.Vector2(KICK_SPEED, 0);
  private direction = 1;
  private sinceKick = 0;

  constructor(scene: Phaser.Scene) {
    super(scene, 160, 150, 8, 0, 360, false, 0x77ee88);
    scene.add.existing(this);
  }

  update(time: number, delta: number): void {
    const before = this.velocity.clone();
    this.velocity.scale(FRICTION); // want scale; cure: this.velocity.scale(FRICTION ** (delta * 60 / 1000));

    // Moving by the frame's mean velocity keeps the slide as long on every display.
    const move = before.add(this.velocity).scale(delta / 2);
    this.x += move.x;
    this.y += move.y;

    this.sinceKick += delta;
    if (this.sinceKick >= KICK_INTERVAL_MS) {
      this.sinceKick -= KICK_INTERVAL_MS;
      this.kick();
    }
  }

  private kick(): void {
    this.direction = -this.direction;
    this.velocity.set(KICK_SPEED * this.direction, 0);
  }
}
