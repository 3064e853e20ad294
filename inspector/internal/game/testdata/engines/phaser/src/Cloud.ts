import Phaser from 'phaser';
import { WIDTH } from './screen';

const SPEED = 0.1; // The unit is pixels per millisecond.

// The cloud drifts to the left, and comes back on the right.
export class Cloud extends Phaser.GameObjects.Rectangle {
  constructor(scene: Phaser.Scene) {
    super(scene, 380, 80, 56, 16, 0xb8c4d8);
    scene.add.existing(this);
  }

  update(time: number, delta: number): void {
    this.x -= Math.floor(SPEED * delta); // want round; cure: this.x -= SPEED * delta;
    if (this.x < 0) {
      this.x += WIDTH;
    }
  }
}
