import Phaser from 'phaser';

// The meter shows how many frames were drawn in the last second.
export class FpsMeter {
  private readonly label: Phaser.GameObjects.Text;
  private frames = 0;
  private elapsed = 0;

  constructor(scene: Phaser.Scene) {
    this.label = scene.add.text(4, 4, '-- fps', { fontFamily: 'monospace', fontSize: 12 });
    this.label.setScrollFactor(0);
  }

  update(time: number, delta: number): void {
    this.frames++;
    this.elapsed += delta;
    if (this.elapsed >= 1000) {
      this.label.setText(`${this.frames} fps`);
      this.frames = 0;
      this.elapsed -= 1000;
    }
  }
}
