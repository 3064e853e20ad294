import Phaser from 'phaser';
import { Balloon } from './Balloon';
import { Cloud } from './Cloud';
import { Enemy } from './Enemy';
import { FollowCamera } from './FollowCamera';
import { FpsMeter } from './FpsMeter';
import { Gun } from './Gun';
import { Player } from './Player';
import { Puck } from './Puck';
import { Searchlight } from './Searchlight';
import { Spawner } from './Spawner';

// Every part of the game is updated once in each frame. Both times are in milliseconds.
interface Part {
  update(time: number, delta: number): void;
}

export class PlayScene extends Phaser.Scene {
  private parts: Part[] = [];

  create(): void {
    const player = new Player(this);
    this.parts = [
      player,
      new Gun(this, player),
      new Enemy(this),
      new Puck(this),
      new Cloud(this),
      new Balloon(this),
      new Spawner(this),
      new Searchlight(this),
      new FollowCamera(this.cameras.main, player),
      new FpsMeter(this),
    ];
  }

  update(time: number, delta: number): void {
    for (const part of this.parts) {
      part.update(time, delta);
    }
  }
}
