// Package lines finds the lines of a game that depend on the frame rate, and the outcomes that differ between displays.
// It works on runs in which the game's variables were watched. Start at faults.go, which explains how an amount is
// judged. It may import base and in.
//
// # Words
//
//   - A site is a place in a script that has a hook. A track is what one site did in each frame of a run.
//   - A term is a site that changes a variable, such as x += 2 or speed *= 0.9. Its amount is the size of that change:
//     here 2, or the logarithm of 0.9.
//   - A usage is a term together with the call that passes it the amount, if there is one.
//   - The reference is a run at 60 Hz, and the other run is usually at 144 Hz. These are the two steady runs. The
//     alternating run switches between 60 and 240 Hz every 16 frames.
//   - An amount's power is how many times it is multiplied by delta time: 0, 1 (correct) or 2.
//   - The author is the game's programmer. The author's code is all that is not a library or an engine.
package lines
