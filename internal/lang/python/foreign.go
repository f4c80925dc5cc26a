package python

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang/python/extract"
	"github.com/sextant-nav/sextant/internal/lang/python/project"
)

func (l *layout) Foreign(file, source string) *fact.File {
	if !project.IsSource(file) {
		return nil
	}
	f := &fact.File{Path: file, Language: extract.Language, Source: source, Place: fact.Place{Container: l.foreignModule(file)}}
	if extract.File(f); f.Skipped != "" {
		return nil
	}
	f.Sites, f.Comments, f.Strings = nil, nil, nil
	return f
}

// foreignModule returns the name by which a file outside the index is imported,
// so that a library's symbol has one ID from its source and from its stubs.
func (l *layout) foreignModule(file string) string {
	stem := project.Stem(file)
	if _, rest, ok := strings.Cut(stem, "/typeshed-fallback/stubs/"); ok {
		_, module, _ := strings.Cut(rest, "/") // after the distribution's name
		return project.Dotted(module)
	}
	for _, folder := range []string{"/typeshed-fallback/stdlib/", "/site-packages/", "/dist-packages/", l.root + "/typings/"} {
		if i := strings.LastIndex(stem, folder); i >= 0 {
			return project.Dotted(strings.TrimSuffix(strings.Replace(stem[i+len(folder):]+"/", "-stubs/", "/", 1), "/"))
		}
	}
	if relative, ok := strings.CutPrefix(file, l.root+"/"); ok {
		return l.set.ModuleName(relative)
	}
	top := filepath.Dir(stem)
	for ; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, "__init__.py")); err != nil {
			break
		}
	}
	return project.Dotted(strings.TrimPrefix(stem[len(top):], "/"))
}
