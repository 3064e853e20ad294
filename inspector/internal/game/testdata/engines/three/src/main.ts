import { Color, Scene, Timer, WebGLRenderer } from 'three';
import { Asteroid } from './Asteroid';
import { ChaseCamera } from './ChaseCamera';
import { Comet } from './Comet';
import { FpsMeter } from './FpsMeter';
import { Freighter } from './Freighter';
import { Gun } from './Gun';
import { Player } from './Player';
import { Puck } from './Puck';
import { Spawner } from './Spawner';
import { Turret } from './Turret';
import { HEIGHT, WIDTH } from './world';

const renderer = new WebGLRenderer({ antialias: false });
renderer.setSize(WIDTH, HEIGHT);
document.body.appendChild(renderer.domElement);

const scene = new Scene();
scene.background = new Color(0x0c1022);

const player = new Player(scene);
const chaseCamera = new ChaseCamera(player);
const parts = [
  player,
  new Gun(scene, player),
  new Asteroid(scene),
  new Puck(scene),
  new Freighter(scene),
  new Comet(scene),
  new Spawner(scene),
  new Turret(scene),
  chaseCamera,
  new FpsMeter(document.getElementById('fps')!),
];

// After a stall, the game goes on from where it was.
const MAX_FRAME_SECONDS = 0.1;
const timer = new Timer();

renderer.setAnimationLoop(() => {
  timer.update();
  const dt = Math.min(timer.getDelta(), MAX_FRAME_SECONDS);
  for (const part of parts) {
    part.update(dt);
  }
  renderer.render(scene, chaseCamera.camera);
});
