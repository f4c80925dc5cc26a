package modules

import (
	"go/parser"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/sextant-nav/sextant/internal/lang"
)

// unnamed is the path of a module for which nothing suggests one.
const unnamed = "_"

// looseModule makes a module of the sources that have no go.mod. Its path is the
// one under which they most often import each other's folders.
func looseModule(tree lang.Tree, files []string) *Module {
	dirs := map[string]bool{}
	for _, file := range files {
		dirs[path.Dir(file)] = true
	}
	votes := map[string]int{}
	for _, file := range files {
		data, _ := tree.Read(file) // an unreadable file has no vote
		parsed, _ := parser.ParseFile(token.NewFileSet(), "", append([]byte{}, data...), parser.ImportsOnly)
		for _, spec := range parsed.Imports {
			if prefix := ownPrefix(strings.Trim(spec.Path.Value, "\"`"), dirs); prefix != "" {
				votes[prefix]++
			}
		}
	}
	m := &Module{Dir: ".", Path: unnamed, Loose: true, file: &modfile.File{}}
	for _, prefix := range slices.Sorted(maps.Keys(votes)) {
		if votes[prefix] > votes[m.Path] {
			m.Path = prefix
		}
	}
	return m
}

// stdParents are the standard packages that have others below them: "net/http"
// does not make "net" the path of a tree that has a folder "http".
var stdParents = strings.Fields(`archive compress container crypto database debug encoding go hash html image index
	internal io log math mime net os path regexp runtime sync syscall testing text time unicode`)

// ownPrefix returns what precedes one of the folders in an import path.
func ownPrefix(importPath string, dirs map[string]bool) string {
	if first, _, _ := strings.Cut(importPath, "/"); slices.Contains(stdParents, first) {
		return ""
	}
	for i, c := range importPath {
		if c == '/' && dirs[importPath[i+1:]] && module.CheckImportPath(importPath[:i]) == nil {
			return importPath[:i]
		}
	}
	return ""
}
