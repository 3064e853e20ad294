import Phaser from 'phaser';
import { PlayScene } from './PlayScene';
import { HEIGHT, WIDTH } from './screen';

new Phaser.Game({
  type: Phaser.AUTO,
  width: WIDTH,
  height: HEIGHT,
  backgroundColor: '#16243d',
  render: { antialias: false, antialiasGL: false },
  audio: { noAudio: true },
  // By default, Phaser limits delta to 1/60 s for its first 120 frames, which halves the speed at 30 Hz.
  fps: { panicMax: 0 },
  scene: PlayScene,
});
