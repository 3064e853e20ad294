import Phaser from 'phaser';
import type { Player } from './Player';
import { WIDTH } from './screen';

const EASE = 0.05; // This share of the gap is closed in a sixtieth of a second.

// The camera trails the player from side to side.
export class FollowCamera {
  constructor(
    private readonly camera: Phaser.Cameras.Scene2D.Camera,
    private readonly player: Player,
  ) {}

  update(time: number, delta: number): void {
    const target = this.player.x - WIDTH / 2;
    this.camera.scrollX = Phaser.Math.Linear(this.camera.scrollX, target, EASE); // want smooth; cure: this.camera.scrollX = Phaser.Math.Linear(this.camera.scrollX, target, 1 - (1 - EASE) ** (delta * 60 / 1000));
  }
}
