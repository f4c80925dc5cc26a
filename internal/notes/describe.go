package notes

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/search"
)

// doc returns the first paragraph of what the authors say of a subject, or "".
func (s *Subject) doc() string {
	if !s.IsPackage() {
		return search.Paragraph(s.Type.File.Text(s.Type.Doc))
	}
	var fallback string
	for _, f := range s.files {
		name := strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
		isFront := len(s.files) == 1 || slices.Contains([]string{"doc", "lib", "mod", "main", "index", "__init__", path.Base(s.Folder)}, name)
		switch preface := prefaceOf(f); {
		case strings.HasPrefix(preface, "Package "):
			return preface
		case isFront && (fallback == "" || name == "lib" && preface != ""):
			fallback = preface
		}
	}
	return fallback
}

// prefaceOf returns the first paragraph of the comment that introduces a file.
func prefaceOf(f *fact.File) string {
	end := len(f.Source)
	if i := slices.IndexFunc(f.Decls, func(d fact.Decl) bool { return d.Span.Start > 0 || d.Kind != fact.Module }); i >= 0 {
		if end = f.Decls[i].Span.Start; !f.Decls[i].Doc.Empty() {
			end = min(end, f.Decls[i].Doc.Start)
		}
	}
	if len(f.Imports) > 0 {
		end = min(end, f.Imports[0].Span.Start)
	}
	for i := 0; i < len(f.Comments) && f.Comments[i].Start < end; i++ {
		block := f.Comments[i]
		for i+1 < len(f.Comments) && f.Comments[i+1].Start < end && f.Lines().Line(f.Comments[i+1].Start) <= f.Lines().Line(block.End-1)+1 {
			i++
			block.End = f.Comments[i].End
		}
		if text := search.Paragraph(f.Text(block)); text != "" && !isBoilerplate(f.Text(block)) {
			return text
		}
	}
	return ""
}

func isBoilerplate(comment string) bool {
	opening := strings.ToLower(comment[:min(len(comment), 120)])
	return slices.ContainsFunc([]string{"copyright", "license", "licence", "code generated", "eslint", "<reference", "+build", "nolint", "#!/", "coding:"},
		func(mark string) bool { return strings.Contains(opening, mark) })
}

// facts sums up a subject in a sentence.
func (s *Subject) facts(users int) string {
	if !s.IsPackage() {
		return fmt.Sprintf("It has %s and %s, and %s.", phrase.Count(len(s.parts), "method"), phrase.Count(len(s.fields), "other member"), usedIn(users))
	}
	languages := map[string]bool{}
	var lines, types, functions int
	for _, f := range s.files {
		languages[f.Language], lines = true, lines+f.Lines().Count()
	}
	for _, sym := range s.parts {
		if sym.Kind.IsType() {
			types++
		} else if sym.Kind.IsCode() {
			functions++
		}
	}
	return fmt.Sprintf("It has %s and %s in %s (%s; %s).", phrase.Count(types, "type"), phrase.Count(functions, "function"),
		phrase.Count(len(s.files), "file"), strings.Join(slices.Sorted(maps.Keys(languages)), ", "), phrase.Count(lines, "line"))
}

func usedIn(files int) string {
	if files == 0 {
		return "no other source file names it"
	}
	return "is named in " + phrase.Count(files, "other source file")
}
