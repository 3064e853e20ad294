// Package recording writes, reads and replays loopscope's own files. A file holds
// the frames of a run, every event that the game received, and a checksum of the
// game's state after each update. The package imports loopcore only.
//
// docs/recordings.md describes the file's chunks. The sections below give the
// encoding of the binary chunks, in version 1. A new frame flag or a new kind
// of event needs a new version.
//
// # Numbers and names
//
// Every number is a zigzag varint. A float is its 64 bits, taken as an integer.
// Times are in nanoseconds. Most numbers are stored as a difference, in one of two ways:
//
//   - Level: the value minus its previous value. 5, 5, 6 is stored as 5, 0, 1.
//   - Rising: the value minus its previous value, minus its previous rise.
//     10, 20, 30 is stored as 10, 0, 0.
//
// A name is stored as an index into the names seen so far. A new name takes the next
// free index, which is followed by the name's length and at most 1,024 bytes.
//
// Each chunk starts with no names, and with every previous value and rise at zero.
//
// # Frames: the F chunk
//
// The content is compressed with DEFLATE. docs/protocol.md gives the meaning of each
// field, flag and kind of event. Each frame has these fields, in this order:
//
//  1. flags, updates, missed: level.
//  2. index, tick, time: rising.
//  3. interval, minus the difference between this frame's time and the previous frame's.
//  4. display minus time: level.
//  5. game, shown: rising.
//  6. held, dropped, judder, update, render, alpha, fps, step, slow: level.
//  7. A count of watches. Each watch is a name and a float. The float is rising, and its
//     previous value is that of the watch at the same position in the list.
//  8. A count of zones. Each zone is a name, a start, a length and a depth.
//  9. A count of events, at most 131,072. Each event is a kind and a float. The float is
//     rising for kind 1 and level for the other kinds, and each kind has its own previous
//     value. Kind 2 is followed by a 4-byte checksum, and kinds 3 to 5 by a name.
//  10. The snapshot: a length, and at most 16 MiB of the game's state from before this
//     frame's events.
//
// # Memory: the M chunk
//
// There are three numbers for each frame of the next F chunk:
//
//  1. The bytes allocated.
//  2. The heap size, minus its previous value, minus the bytes allocated.
//  3. The garbage collector's pause.
//
// A frame's memory is unknown if there is no M chunk, or if all three values are 0.
//
// # Display: the D chunk
//
// There are two numbers for each frame of the next F chunk:
//
//  1. The time at which the modelled display showed the frame: rising.
//  2. Where the frame tore, from 0 at the top of the screen to 1: a level float.
//
// A time of 0, or no D chunk, means that no display was modelled.
package recording
