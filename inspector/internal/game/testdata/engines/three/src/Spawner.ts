import { MathUtils, type Mesh, type Scene } from 'three';
import { HEIGHT, WIDTH, makeBox } from './world';

const SPAWN_CHANCE = 0.05; // This is the chance of a new crystal in a sixtieth of a second.
const FALL_SPEED = 150; // The unit is units per second.

// The spawner drops crystals from random places at random times.
export class Spawner {
  private readonly template = makeBox(7, 7, 0xffaa33);
  private crystals: Mesh[] = [];

  constructor(private readonly scene: Scene) {}

  update(dt: number): void {
    for (const crystal of this.crystals) {
      crystal.position.y -= FALL_SPEED * dt;
      if (crystal.position.y < -HEIGHT / 2) {
        crystal.removeFromParent();
      }
    }
    this.crystals = this.crystals.filter((crystal) => crystal.parent !== null);

    const shouldSpawn = Math.random() < SPAWN_CHANCE; // want chance; cure: const shouldSpawn = Math.random() < 1 - (1 - SPAWN_CHANCE) ** (dt * 60);
    if (shouldSpawn) {
      this.spawn();
    }
  }

  private spawn(): void {
    const crystal = this.template.clone();
    crystal.position.set(MathUtils.randFloatSpread(WIDTH - 40), HEIGHT / 2, 0);
    this.scene.add(crystal);
    this.crystals.push(crystal);
  }
}
