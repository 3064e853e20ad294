// Command plainlint reports two kinds of dense Go code that common linters allow. One is an init statement in an if or
// a switch that neither declares a variable nor sets err. The other is an assignment of three or more values at once.
// Its arguments are the folders or files to check.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
)

// mostValues allows a pair, such as x and y, to be assigned on one line.
const mostValues = 2

func main() {
	failed := false
	for _, root := range os.Args[1:] {
		complaints, err := checkTree(root)
		if err != nil {
			complaints = append(complaints, err.Error())
		}
		for _, complaint := range complaints {
			fmt.Fprintln(os.Stderr, complaint)
			failed = true
		}
	}
	if failed {
		os.Exit(1)
	}
}

func checkTree(root string) (complaints []string, err error) {
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" {
			return err
		}
		found, err := checkFile(path, nil)
		complaints = append(complaints, found...)
		return err
	})
	return complaints, err
}

// checkFile checks one file. If source is not nil, it is used as the file's text, and the file is not read.
func checkFile(path string, source any) (complaints []string, err error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, path, source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	for node := range ast.Preorder(file) {
		if fault := faultIn(node); fault != "" {
			complaints = append(complaints, fmt.Sprintf("%s: %s", positions.Position(node.Pos()), fault))
		}
	}
	return complaints, nil
}

func faultIn(node ast.Node) string {
	switch n := node.(type) {
	case *ast.IfStmt:
		if hidesStatement(n.Init) {
			return "an if may declare what it tests, or set err; give this statement a line of its own"
		}
	case *ast.SwitchStmt:
		if hidesStatement(n.Init) {
			return "a switch may declare what it tests, or set err; give this statement a line of its own"
		}
	case *ast.AssignStmt:
		if len(n.Rhs) > mostValues {
			return "assign one value to a line, unless the values are a pair"
		}
	}
	return ""
}

func hidesStatement(first ast.Stmt) bool {
	if first == nil {
		return false
	}
	assignment, isAssignment := first.(*ast.AssignStmt)
	if !isAssignment {
		return true
	}
	if assignment.Tok == token.DEFINE {
		return false
	}
	last, isName := assignment.Lhs[len(assignment.Lhs)-1].(*ast.Ident)
	setsErr := isName && last.Name == "err" && len(assignment.Rhs) == 1
	return !setsErr
}
