// Prints what Go's type checker takes each call to mean, for benchmarks/calls.py --truth.
//
//	go build -o calls calls.go; cd MODULE; calls ./... > truth.jsonl
package main

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	DepOnly         bool
}

type importer func(string) (*types.Package, error)

func (f importer) Import(path string) (*types.Package, error) { return f(path) }

var files = token.NewFileSet()

func main() {
	list := exec.Command("go", append([]string{"list", "-e", "-deps", "-json"}, os.Args[1:]...)...)
	list.Stderr = os.Stderr
	output, err := list.Output()
	if err != nil {
		log.Fatal(err)
	}
	checked := map[string]*types.Package{"unsafe": types.Unsafe}
	for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
		var each listed
		if err := packages.Decode(&each); err != nil {
			log.Fatal(err)
		}
		if each.ImportPath != "unsafe" {
			checked[each.ImportPath] = check(each, checked)
		}
	}
}

func check(each listed, checked map[string]*types.Package) *types.Package {
	var trees []*ast.File
	for _, name := range each.GoFiles {
		if tree, err := parser.ParseFile(files, filepath.Join(each.Dir, name), nil, 0); err == nil {
			trees = append(trees, tree)
		}
	}
	config := types.Config{IgnoreFuncBodies: each.DepOnly, Error: func(error) {}}
	config.Importer = importer(func(path string) (*types.Package, error) {
		if mapped, ok := each.ImportMap[path]; ok {
			path = mapped
		}
		return checked[path], nil
	})
	info := types.Info{Uses: map[*ast.Ident]types.Object{}}
	result, _ := config.Check(each.ImportPath, files, trees, &info)
	for _, tree := range trees {
		ast.Inspect(tree, func(node ast.Node) bool {
			if call, ok := node.(*ast.CallExpr); ok {
				report(call.Fun, info)
			}
			return !each.DepOnly
		})
	}
	return result
}

func report(called ast.Expr, info types.Info) {
	name, _ := called.(*ast.Ident)
	if selector, ok := called.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	used := info.Uses[name]
	if used == nil {
		return
	}
	targets := [][]any{}
	// A local variable or a field that holds a function is no definition.
	_, isValue := used.(*types.Var)
	if target := place(used.Pos()); target != nil && (!isValue || used.Parent() == used.Pkg().Scope()) {
		targets = append(targets, target)
	}
	json.NewEncoder(os.Stdout).Encode(append(place(name.Pos()), name.Name, targets))
}

// place returns a path and a line, or nil outside the working folder.
func place(at token.Pos) []any {
	root, _ := os.Getwd()
	position := files.PositionFor(at, false)
	if path, err := filepath.Rel(root, position.Filename); err == nil && filepath.IsLocal(path) {
		return []any{filepath.ToSlash(path), position.Line}
	}
	return nil
}
