import Phaser from 'phaser';
import { WIDTH } from './screen';

const SPEED = 1.5; // The unit is pixels per sixtieth of a second.

// The enemy flies across the top of the screen, again and again.
export class Enemy extends Phaser.GameObjects.Rectangle {
  constructor(scene: Phaser.Scene) {
    super(scene, 20, 40, 24, 12, 0xff5566);
    scene.add.existing(this);
  }

  update(time: number, delta: number): void {
    this.x += SPEED; // want add; cure: this.x += SPEED * (delta * 60 / 1000);
    if (this.x > WIDTH) {
      this.x -= WIDTH;
    }
  }
}
