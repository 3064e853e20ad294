import Phaser from 'phaser';
import { WIDTH } from './screen';

const SPEED = 0.12; // The unit is pixels per millisecond.
const SWAY_RATE = 0.002; // The unit is radians per millisecond.
const SWAY_WIDTH = 30;

// The player is steered with the arrow keys, and also sways in the wind.
export class Player extends Phaser.GameObjects.Rectangle {
  private readonly cursors: Phaser.Types.Input.Keyboard.CursorKeys;
  private course = 200;
  private swayAngle = 0;

  constructor(scene: Phaser.Scene) {
    super(scene, 200, 230, 20, 14, 0x66ddff);
    scene.add.existing(this);
    this.cursors = scene.input.keyboard!.createCursorKeys();
  }

  update(time: number, delta: number): void {
    if (this.cursors.left.isDown) {
      this.course -= SPEED * delta;
    }
    if (this.cursors.right.isDown) {
      this.course += SPEED * delta;
    }
    this.course = Phaser.Math.Clamp(this.course, 0, WIDTH);
    this.swayAngle += SWAY_RATE * delta;
    this.x = this.course + Math.sin(this.swayAngle) * SWAY_WIDTH;
  }
}
