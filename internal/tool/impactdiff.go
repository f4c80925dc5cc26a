package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/impact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/worktree"
)

// DiffImpact is the answer of impact for a diff.
type DiffImpact struct {
	Files []ChangedFile `json:"files"`
	// Leftovers still name something renamed or removed; their Symbol is what that was.
	Leftovers []Site `json:"leftovers"`
	// Unadapted are the calls, not yet edited, of what has another signature.
	Unadapted    []Site              `json:"unadapted"`
	Withdrawn    []WithdrawnExport   `json:"withdrawn"`
	Dependencies []ChangedDependency `json:"dependencies"`
	Impact
}

// ChangedFile is a file in a diff.
type ChangedFile struct {
	Path string `json:"path"`
	// Change is "added", "removed", "renamed" or "modified".
	Change string `json:"change"`
	Was    string `json:"was,omitempty"`
}

// WithdrawnExport is a name that a file no longer exports.
type WithdrawnExport struct {
	Path   string `json:"path"`
	Name   string `json:"name"`
	Public bool   `json:"public"`
}

// ChangedDependency is an entry of a manifest that came, went or differs.
type ChangedDependency struct {
	lang.Requirement
	// Change is "added", "removed" or "modified".
	Change string            `json:"change"`
	Was    *lang.Requirement `json:"was,omitempty"`
	// Users are the files that import it.
	Users []string `json:"users"`
}

func diffImpact(ctx context.Context, c *Call, depth int) (Result, error) {
	if err := c.refuseCursor(); err != nil {
		return nil, err
	}
	subject, edits, err := c.edits(context.WithoutCancel(ctx))
	if refused, ok := errors.AsType[*worktree.DiffError](err); ok {
		return nil, Usagef("%v", refused)
	} else if err != nil {
		return nil, err
	}
	in, err := c.relative(c.Args.String("in"))
	if err != nil || !slices.ContainsFunc(edits, func(e worktree.Edit) bool { return pathname.Within(e.Name(), in) }) {
		if in, err = ask(ctx, c, c.scope); err != nil {
			return nil, err
		}
	}
	diff := impact.ReadDiff(edits, c.Engine.ExtractText)
	diff.Keep(func(path string) bool { return pathname.Within(path, in) })
	return ask(ctx, c, func(g *query.Graph) (Result, error) { return answerDiff(c, g, subject+within(in), diff, depth), nil })
}

// pathImpact answers for a change to all that is in a file or folder.
func pathImpact(c *Call, g *query.Graph, given string, depth int) (Result, error) {
	if err := c.refuseCursor(); err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(slices.Clone(c.allPaths(g)), func(path string) bool { return !pathname.Within(path, given) })
	return answerDiff(c, g, "a change to all of "+given, impact.Suppose(g, paths), depth), nil
}

// edits returns the changes that the call asks about, and words for them.
func (c *Call) edits(ctx context.Context) (subject string, edits []worktree.Edit, err error) {
	if file := c.Args.String("diff"); file != "" {
		edits, err = c.Engine.Tree.ReadPatch(ctx, file, impact.IsRead)
		return "the patch", edits, err
	}
	o := worktree.DiffOptions{Base: c.Args.String("base"), Staged: c.Args.Bool("staged"), Wanted: impact.IsRead}
	for _, variable := range c.env {
		if file, ok := strings.CutPrefix(variable, "GIT_INDEX_FILE="); ok {
			o.IndexFile = file
		}
	}
	subject = "the working tree"
	if o.Staged {
		subject = "the staged changes"
	}
	if o.Base != "" {
		subject += " since " + o.Base
	}
	edits, err = c.Engine.Tree.Diff(ctx, o)
	return subject, edits, err
}

func answerDiff(c *Call, g *query.Graph, subject string, diff *impact.Diff, depth int) Result {
	a := impact.Assess(g, c.repository(g), diff, impact.Options{Depth: depth, Tests: !c.Args.Bool("no-tests")})
	result := &DiffImpact{Files: []ChangedFile{}, Withdrawn: []WithdrawnExport{}, Dependencies: []ChangedDependency{}, Leftovers: sitesOf(a.Leftovers), Unadapted: sitesOf(a.Unadapted)}
	result.Envelope, result.Changed = envelopeOf(g, len(a.Changes)), []ChangedSymbol{}
	q := consequences{affected: a.Affected, tests: a.Tests, mentions: a.Mentions, risk: a.Risk}
	result.fill(c, q)
	for _, e := range diff.Edits {
		result.Files = append(result.Files, changedFile(e))
	}
	var subjects []lang.Symbol
	var untested []Reached
	for _, change := range a.Changes {
		changed := changedSymbol(change)
		result.Changed = append(result.Changed, changed)
		if change.Kind != impact.Comments {
			subjects = append(subjects, change.Symbol())
		}
		if change.Untested {
			untested = append(untested, Reached{Symbol: changed.Symbol})
		}
	}
	result.findRoutes(c, g, subjects)
	var withdrawn lang.Groups[string, string]
	for _, w := range a.Withdrawn {
		result.Withdrawn = append(result.Withdrawn, WithdrawnExport{w.Path(), w.Name, w.Public})
		withdrawn.Add(w.Path(), w.Name)
	}
	var dependencies, others []string
	var manifests lang.Groups[string, string]
	for _, change := range a.Dependencies {
		d := changedDependency(change)
		result.Dependencies, dependencies = append(result.Dependencies, d), append(dependencies, d.line())
		manifests.Add(d.Manifest+", "+d.Change, d.Name)
	}
	var otherFolders lang.Groups[string, string]
	for _, e := range diff.Edits {
		if f := changedFile(e); f.Was != "" || slices.ContainsFunc(diff.Others, func(o worktree.Edit) bool { return o.Name() == f.Path }) {
			others = append(others, strings.TrimSuffix(fmt.Sprintf("%s: %s from %s", f.Path, f.Change, f.Was), " from "))
			otherFolders.Add(path.Dir(f.Path)+"/", "")
		}
	}

	start := fmt.Sprintf("impact of %s: %s changed in %s", subject, phrase.Count(len(a.Changes), "declaration"), phrase.Count(len(diff.Edits), "file"))
	if n := len(a.Leftovers); n > 0 {
		start += fmt.Sprintf(", %s to mend", phrase.Count(n, "place"))
	}
	out := &report{head: result.head(start, q), markdown: c.Args.String("format") == "markdown"}
	if len(diff.Edits) == 0 && result.Complete {
		out.head = fmt.Sprintf("impact of %s: no changes, complete\n", subject)
	} else {
		out.add("risk", result.Risk.Reasons)
	}
	brief := c.Args.Bool("brief")
	out.add(fmt.Sprintf("still name what was renamed or removed: %d", len(a.Leftovers)), listPlaces(c, a.Leftovers, ".", brief).forms()...)
	out.add(fmt.Sprintf("not edited since the signature changed: %d", len(a.Unadapted)), listPlaces(c, a.Unadapted, ".", brief).forms()...)
	inTests := map[bool][]ChangedSymbol{}
	for _, s := range result.Changed {
		inTests[s.Test] = append(inTests[s.Test], s)
	}
	out.add("changed: "+kindTotals(inTests[false]), changeForms(inTests[false])...)
	out.add("changed in tests: "+kindTotals(inTests[true]), testChangeForms(inTests[true])...)
	out.add(fmt.Sprintf("no longer exported: %d", len(a.Withdrawn)), grouped(withdrawn, ": ", ", "), tallies(withdrawn))
	out.add("dependencies", dependencies, grouped(manifests, ": ", ", "), tallies(manifests))
	out.add(fmt.Sprintf("renamed files, and those that are no source: %d", len(others)), others, tallies(otherFolders))
	out.add(fmt.Sprintf("no test reaches: %d", len(untested)), symbolForms(untested)...)
	result.describe(out, q, "old names where no compiler reads them")
	if c.Args.Bool("mermaid") {
		result.text = c.drawImpact(out.head, subjects, a.Affected)
	} else {
		result.text = out.fit(c.budget())
	}
	return result
}

// sitesOf gives each site the symbol that it concerns.
func sitesOf(hits []query.Hit) []Site {
	sites := make([]Site, len(hits))
	for i, hit := range hits {
		of := symbolOf(hit.Of)
		sites[i] = siteOf(hit, hit.Of)
		sites[i].Symbol = &of
	}
	return sites
}

func changedFile(e worktree.Edit) ChangedFile {
	switch {
	case e.OldPath == "":
		return ChangedFile{Path: e.Path, Change: "added"}
	case e.Path == "":
		return ChangedFile{Path: e.OldPath, Change: "removed"}
	case e.Path != e.OldPath:
		return ChangedFile{Path: e.Path, Change: "renamed", Was: e.OldPath}
	}
	return ChangedFile{Path: e.Path, Change: "modified"}
}

func changedSymbol(c impact.Changed) ChangedSymbol {
	s := ChangedSymbol{Symbol: detailOf(c.Symbol()), Change: c.Kind, Public: c.Public, Callers: c.Callers, Untested: c.Untested, Behaviour: c.Behaviour}
	if c.Old.Decl != nil && c.New.Decl != nil && (c.Old.ID != c.New.ID || c.Old.Path() != c.New.Path() || c.Kind == impact.Signature) {
		was := detailOf(c.Old)
		s.Was = &was
	}
	return s
}

func (s ChangedSymbol) line() string {
	text := fmt.Sprintf("  %d: %s, %s", s.Line, shorten(s.Name, 80), s.Change)
	switch {
	case s.Was == nil:
	case s.Change == impact.Signature && s.Was.Signature != s.Signature:
		text += fmt.Sprintf(": %s → %s", shorten(s.Was.Signature, 160), shorten(s.Signature, 160))
	case s.Was.Name != s.Name:
		text += ", was " + s.Was.Name
	case s.Was.Path != s.Path:
		text += ", was in " + s.Was.Path
	}
	notes := slices.Clone(s.Behaviour)
	if s.Callers > 0 {
		notes = append(notes, phrase.Count(s.Callers, "caller"))
	}
	return strings.Join(append([]string{text}, notes...), "; ")
}

// changeForms lists changes one by one, by file, and counted by ever shorter folders.
func changeForms(changes []ChangedSymbol) [][]string {
	var detail []string
	var files lang.Groups[string, string]
	deepest := 0
	for i, s := range changes {
		if i == 0 || changes[i-1].Path != s.Path {
			detail = append(detail, s.Path)
		}
		detail, deepest = append(detail, s.line()), max(deepest, strings.Count(s.Path, "/"))
		files.Add(s.Path, fmt.Sprintf("%s (%s)", shorten(s.Name, 60), s.Change))
	}
	forms := [][]string{detail, grouped(files, ": ", ", ")}
	for depth := deepest; depth >= 0; depth-- {
		var folders lang.Groups[string, ChangedSymbol]
		for _, s := range changes {
			parts := strings.Split(path.Dir(s.Path), "/")
			folders.Add(cmp.Or(path.Join(parts[:min(depth, len(parts))]...), ".")+"/", s)
		}
		lines := []string{"most used: " + phrase.FirstOf(mostUsed(changes), 8)}
		for _, folder := range folders.Keys {
			lines = append(lines, folder+": "+kindTotals(folders.Values[folder]))
		}
		forms = append(forms, append(lines, "for each declaration, ask with --in FOLDER or --all"))
	}
	return forms
}

// testChangeForms names few, since the nearest tests are these again.
func testChangeForms(changes []ChangedSymbol) [][]string {
	var files lang.Groups[string, ChangedSymbol]
	var folders lang.Groups[string, string]
	for _, s := range changes {
		files.Add(s.Path, s)
		folders.Add(path.Dir(s.Path)+"/", "")
	}
	var lines []string
	for _, file := range files.Keys {
		var names []string
		for _, s := range files.Values[file] {
			names = append(names, fmt.Sprintf("%s (%s)", shorten(s.Name, 50), s.Change))
		}
		lines = append(lines, file+": "+phrase.FirstOf(names, 2))
	}
	return [][]string{lines, tallies(folders)}
}

func mostUsed(changes []ChangedSymbol) []string {
	ordered := slices.Clone(changes)
	slices.SortStableFunc(ordered, func(a, b ChangedSymbol) int { return b.Callers - a.Callers })
	names := make([]string, len(ordered))
	for i, s := range ordered {
		names[i] = fmt.Sprintf("%s (%s, %s)", shorten(s.Name, 60), s.Change, phrase.Count(s.Callers, "caller"))
	}
	return names
}

func kindTotals(changes []ChangedSymbol) string {
	totals := map[impact.Kind]int{}
	for _, s := range changes {
		totals[s.Change]++
	}
	var parts []string
	for _, kind := range impact.Kinds {
		if totals[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", totals[kind], kind))
		}
	}
	return strings.Join(parts, ", ")
}

func changedDependency(c impact.DependencyChange) ChangedDependency {
	d := ChangedDependency{Requirement: c.Requirement(), Change: "modified", Users: filesOf(c.Users)}
	switch {
	case c.Old.Name == "":
		d.Change = "added"
	case c.New.Name == "":
		d.Change = "removed"
	default:
		d.Was = &c.Old
	}
	return d
}

func (d ChangedDependency) line() string {
	change := d.Change + " " + requirementText(d.Requirement)
	if d.Was != nil {
		change = requirementText(*d.Was) + " → " + requirementText(d.Requirement)
	}
	return fmt.Sprintf("%s: %s %s; imported by %s", d.Manifest, d.Name, change, cmp.Or(phrase.FirstOf(d.Users, 5), "nothing here"))
}
