// The meter shows how many frames were drawn in the last second.
export class FpsMeter {
  private frames = 0;
  private elapsed = 0;

  constructor(private readonly label: HTMLElement) {}

  update(dt: number): void {
    this.frames++;
    this.elapsed += dt;
    if (this.elapsed >= 1) {
      this.label.textContent = `${this.frames} fps`;
      this.frames = 0;
      this.elapsed -= 1;
    }
  }
}
