import Phaser from 'phaser';

const SENSITIVITY = 0.005; // The unit is radians per pixel that the mouse moves.

// The searchlight turns as the mouse moves sideways.
export class Searchlight extends Phaser.GameObjects.Rectangle {
  private lastPointerX: number | undefined;
  private mouseMovement = 0;

  constructor(scene: Phaser.Scene) {
    super(scene, 110, 200, 4, 50, 0xffffff);
    scene.add.existing(this);
    this.setOrigin(0.5, 1);
    scene.input.on('pointermove', this.onPointerMove, this);
  }

  update(time: number, delta: number): void {
    this.rotation += this.mouseMovement * SENSITIVITY * (delta * 60 / 1000); // want input; cure: this.rotation += this.mouseMovement * SENSITIVITY;
    this.mouseMovement = 0;
  }

  private onPointerMove(pointer: Phaser.Input.Pointer): void {
    if (this.lastPointerX !== undefined) {
      this.mouseMovement += pointer.x - this.lastPointerX;
    }
    this.lastPointerX = pointer.x;
  }
}
