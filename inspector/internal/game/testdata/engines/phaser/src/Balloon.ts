import Phaser from 'phaser';
import { HEIGHT } from './screen';

const RISE_SPEED = 0.06; // The unit is pixels per millisecond.

// The balloon rises, and comes back at the bottom.
export class Balloon extends Phaser.GameObjects.Arc {
  constructor(scene: Phaser.Scene) {
    super(scene, 370, 250, 11, 0, 360, false, 0xdd77ff);
    scene.add.existing(this);
  }

  update(time: number, delta: number): void {
    const rise = RISE_SPEED * delta;
    this.y -= rise * (delta * 60 / 1000); // want dt-twice; cure: this.y -= rise;
    if (this.y < 0) {
      this.y += HEIGHT;
    }
  }
}
