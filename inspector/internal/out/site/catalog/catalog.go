// Package catalog has what the site's writer and its program in the browser must agree on.
package catalog

// These addresses are the site's own, so no lesson can have them as its name.
const (
	Sandbox  = "sandbox"
	Homework = "homework"
)

// Lesson is a teacher's own.
type Lesson struct {
	Name string `json:"name"`
	Text string `json:"text"` // This is its file.
}
