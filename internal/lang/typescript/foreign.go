package typescript

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/extract"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
)

// standardLibrary is the container of all that the compiler itself declares.
// Which of its files has a member changes from version to version.
const standardLibrary = "lib"

func (l *layout) Foreign(file, source string) *fact.File {
	if !project.IsSource(file) {
		return nil
	}
	f := &fact.File{Path: file, Language: extract.Language, Source: source, Place: fact.Place{Container: l.foreignContainer(file)}}
	if extract.Declarations(f) != nil {
		return nil
	}
	return f
}

func (l *layout) foreignContainer(file string) string {
	const modules = "/node_modules/"
	if i := strings.LastIndex(file, modules); i >= 0 {
		pkg, rest := project.SplitSpecifier(file[i+len(modules):])
		return dependencyContainer(cmp.Or(l.packageName(file[:i+len(modules)]+pkg), pkg), rest)
	}
	if relative, ok := l.relative(file); ok {
		return l.set.Container(relative)
	}
	// A linked dependency is found where it really is.
	for dir := path.Dir(file); dir != path.Dir(dir); dir = path.Dir(dir) {
		if name := l.packageName(dir); name != "" {
			return name + file[len(dir):]
		}
	}
	return path.Base(file)
}

// packageName returns the name that a folder outside the tree gives itself, which
// is not the folder's if it was installed under an alias.
func (l *layout) packageName(dir string) string {
	name, known := l.packageNames.Load(dir)
	if !known {
		text, _ := os.ReadFile(path.Join(dir, packageJSON)) // most folders have none
		name = (*language).Package(nil, text).Name
		l.packageNames.Store(dir, name)
	}
	return name.(string)
}

func dependencyContainer(pkg, file string) string {
	if (pkg == "typescript" || strings.HasPrefix(pkg, "@typescript/")) && strings.HasPrefix(file, "lib/lib.") {
		return standardLibrary
	}
	return pkg + "/" + file
}

// relative returns the path in the tree of a file that is no installed dependency.
func (l *layout) relative(file string) (string, bool) {
	if !filepath.IsAbs(file) {
		return file, true
	}
	relative, ok := strings.CutPrefix(file, l.root+"/")
	return relative, ok && !strings.Contains("/"+relative, "/node_modules/")
}

// original returns what a declaration stands for: the one in the source that its
// file was built from, or in the JavaScript that its file gives types to.
func (l *layout) original(in lang.Declarations, sym lang.Symbol) (lang.Symbol, bool) {
	file, ok := l.relative(sym.File.Path)
	if built := filepath.IsAbs(sym.File.Path); !ok || !built && !project.IsDeclaration(file) {
		return sym, false
	}
	_, _, namePath := sym.ID.Split()
	same := func(other lang.Symbol) bool { return strings.HasSuffix(string(other.ID), " "+namePath) }
	source, stem := l.set.SourceOf(file), project.Stem(file)
	var inPackage []lang.Symbol
	for _, other := range lang.Distinct(in.Named(sym.Name)) {
		switch at := other.File.Path; {
		case other.File.Language != extract.Language || at == file || !same(other):
		case at == source || project.Stem(at) == stem:
			return other, true
		case other.Is(fact.Exported) && !project.IsDeclaration(at) && l.set.Package(at).Dir == l.set.Package(file).Dir:
			inPackage = append(inPackage, other)
		}
	}
	// A bundle of declarations holds those of many sources.
	if len(inPackage) == 1 && (source != "" || in.File(stem+".js") != nil) {
		return inPackage[0], true
	}
	return sym, false
}
