package cpp

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

// The Details of places. A header that is not C's has none.
const (
	unlisted = "unlisted"
	plainC   = "c"
)

const (
	noDatabase = "there is no " + databaseName + "; have the build write one (cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or bear -- make)"
	notListed  = "not in a " + databaseName + ", so known by name only; have the build write one that has it " +
		"(cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, or bear -- make)"
)

type layout struct {
	host *lang.Host
	db   *database
	// settings is a hash of the tree's files for clangd.
	settings string
	hasUnits bool
}

func (language) Survey(tree lang.Tree, host *lang.Host) lang.Layout {
	l := &layout{host: host, db: readDatabase(tree), hasUnits: slices.ContainsFunc(tree.Files(), isUnit)}
	for _, file := range tree.Files() {
		if path.Base(file) == ".clangd" {
			data, _ := tree.Read(file) // nor can clangd read it then
			l.settings = fact.Hash(l.settings, file, string(data))
		}
	}
	return l
}

func (l *layout) Projects() []lang.Project {
	p := lang.Project{Root: ".", Watch: l.db.files, Folders: l.db.folders, Trouble: l.db.trouble}
	var names []string
	for _, file := range l.db.files {
		names = append(names, l.db.relative(file))
	}
	// It changes when a database comes or goes, which replaces the server.
	p.Build = strings.Join(names, ", ")
	if len(l.db.commands) == 0 && len(l.db.files) == 0 {
		p.Build = noDatabase
	} else if len(l.db.commands) == 0 {
		p.Trouble = cmp.Or(p.Trouble, "it lists no file; have the build write it again")
	}
	return []lang.Project{p}
}

func (l *layout) Place(file string) (fact.Place, bool) {
	if strings.Contains("/"+file, "/CMakeFiles/") || isFragment(file) && !l.hasUnits {
		return fact.Place{}, false
	}
	place := fact.Place{Project: ".", Container: file}
	c, listed := l.db.commands[file]
	switch {
	case !listed:
		place.Detail = unlisted
		return place, true
	case isC(file) || slices.Contains(c.Arguments, "-xc-header"):
		place.Detail = plainC
	}
	flags := strings.Join(slices.Concat([]string{c.Directory}, c.Arguments[1:]), "\x00")
	place.Inputs = fact.Hash(strings.ReplaceAll(flags, l.db.root, ""), l.settings)
	return place, true
}
