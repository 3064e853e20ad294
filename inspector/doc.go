// Package inspector is the loopscope window.
package inspector
