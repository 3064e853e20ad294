import { Application } from 'pixi.js';
import { Crab } from './Crab';
import { Follower } from './Follower';
import { FpsMeter } from './FpsMeter';
import { Gun } from './Gun';
import { Jellyfish } from './Jellyfish';
import { Player } from './Player';
import { Puck } from './Puck';
import { HEIGHT, WIDTH } from './screen';
import { Shark } from './Shark';
import { Spawner } from './Spawner';
import { Torch } from './Torch';

async function start(): Promise<void> {
  const app = new Application();
  await app.init({ width: WIDTH, height: HEIGHT, background: 0x0a2f45, antialias: false });
  document.body.appendChild(app.canvas);

  const player = new Player();
  const parts = [
    player,
    new Gun(player),
    new Follower(player),
    new Shark(),
    new Puck(),
    new Crab(),
    new Jellyfish(),
    new Spawner(),
    new Torch(app.ticker),
    new FpsMeter(),
  ];
  app.stage.addChild(...parts);

  // The ticker gives the frame's length twice: deltaTime is in sixtieths of a second, and deltaMS is in milliseconds.
  app.ticker.add((ticker) => {
    for (const part of parts) {
      part.update(ticker);
    }
  });
}

start();
