import { BoxGeometry, Mesh, MeshBasicMaterial } from 'three';

// The playing field is centred on the origin. One unit is about one pixel.
export const WIDTH = 480;
export const HEIGHT = 270;

export function makeBox(width: number, height: number, color: number): Mesh {
  return new Mesh(new BoxGeometry(width, height, 6), new MeshBasicMaterial({ color }));
}
