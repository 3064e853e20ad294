// loopscope homework: the loop. This is the only file that you edit.
//
//   game.update(dt)     moves the game forward by dt seconds.
//   game.render(alpha)  draws it. Alpha 0 is the state before the
//                       last update, and 1 is the state after it.

/* global game */

// The browser calls this once for each frame.
// It passes the time, in milliseconds, as an argument.
function frame() {
  game.update(1 / 60);
  game.render(1);
  requestAnimationFrame(frame);
}

requestAnimationFrame(frame);
