package project

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sextant-nav/sextant/internal/lang"
)

// Resolve returns the tree's file that an import leads to, or "".
func (s *Set) Resolve(file, specifier string) string {
	if s.owners[file] == nil && isRelative(specifier) { // a file that is gone
		return s.find(Stem(path.Join(path.Dir(file), specifier)))
	}
	for _, stem := range s.Candidates(file, specifier) {
		if found := s.find(stem); found != "" {
			return found
		}
	}
	return ""
}

// ImportCache remembers the imports of files from one survey to the next. Its
// zero value is empty, and it is safe for concurrent use.
type ImportCache struct{ files sync.Map }

type scanned struct {
	size       int64
	changed    time.Time
	specifiers []string
}

func (c *ImportCache) specifiers(tree lang.Tree, file string) []string {
	absolute := filepath.Join(tree.Root(), file)
	info, err := os.Stat(absolute)
	if err != nil {
		return nil
	}
	if known, ok := c.files.Load(absolute); ok {
		if known := known.(scanned); known.size == info.Size() && known.changed.Equal(info.ModTime()) {
			return known.specifiers
		}
	}
	data, _ := tree.Read(file) // the index reports what cannot be read
	found := Specifiers(string(data))
	c.files.Store(absolute, scanned{info.Size(), info.ModTime(), found})
	return found
}

// Specifiers returns, without parsing, the strings in a text that look imported.
func Specifiers(text string) []string {
	var found []string
	for _, keyword := range []string{"from", "import", "require"} {
		for rest, more := text, true; more; {
			_, rest, more = strings.Cut(rest, keyword)
			literal := strings.TrimLeft(rest, " (")
			if literal == "" || literal[0] != '"' && literal[0] != '\'' {
				continue
			}
			if end := strings.IndexAny(literal[1:], "\"'\n"); end > 0 {
				found = append(found, strings.Clone(literal[1:end+1]))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Unseen returns, by the folder of a program, the absolute paths outside the
// tree's sources that its imports lead to or would: JSON files, and generated
// clients and build output, which are usually ignored.
func (s *Set) Unseen(cache *ImportCache) map[string][]string {
	const most, mostData = 200, 1000 // for each folder, since all are checked before every answer
	unseen, data := map[string][]string{}, map[string][]string{}
	seen := map[[2]string]bool{}
	for _, file := range s.sources {
		dir := s.owners[file].Dir
		for _, specifier := range cache.specifiers(s.tree, file) {
			if s.Resolve(file, specifier) != "" || s.IsThirdParty(file, specifier) {
				continue
			}
			for _, stem := range s.Candidates(file, specifier) {
				key, json := [2]string{dir, stem}, strings.TrimSuffix(stem, ".json")+".json"
				switch {
				case seen[key] || isDependency(stem):
				case s.tree.Has(json) && len(data[dir]) < mostData:
					data[dir] = append(data[dir], json)
				case !s.tree.Has(stem) && len(unseen[dir]) < most:
					unseen[dir] = append(unseen[dir], s.placesOf(stem)...)
				}
				seen[key] = true
			}
		}
	}
	for dir, files := range data {
		unseen[dir] = append(unseen[dir], s.absolute(files)...)
	}
	return unseen
}

// placesOf returns the paths that a stem could name, and the sources that lie
// with it in a folder of which the tree has nothing.
func (s *Set) placesOf(stem string) []string {
	const most = 50
	places := s.absolute([]string{stem, stem + ".ts", stem + ".d.ts", stem + ".js"})
	folder := stem
	if len(under(s.tree.Files(), path.Dir(stem)+"/")) == 0 && path.Dir(stem) != "." && filepath.IsLocal(stem) {
		folder = path.Dir(stem)
	}
	visited := 0
	_ = filepath.WalkDir(filepath.Join(s.tree.Root(), folder), func(file string, entry fs.DirEntry, err error) error {
		if visited++; err != nil || visited > most {
			return filepath.SkipAll
		}
		if !entry.IsDir() && IsSource(file) {
			places = append(places, file)
		}
		return nil
	})
	return places
}
