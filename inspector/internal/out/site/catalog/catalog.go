// Package catalog has the names and types shared by the site's exporter and its WebAssembly program.
package catalog

// These addresses are reserved, so a lesson cannot use them as its name.
const (
	Sandbox  = "sandbox"
	Homework = "homework"
)

// Lesson is a lesson that the teacher wrote.
type Lesson struct {
	Name string `json:"name"`
	Text string `json:"text"` // The content of the lesson's TOML file.
}
