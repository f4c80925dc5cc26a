package tool

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/all"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// Status is the answer of status and of index.
type Status struct {
	Root string   `json:"root,omitempty"`
	Via  lang.Via `json:"via,omitempty"`
	Counts
	// Levels gives the best level among the files of each language.
	Levels   map[string]lang.Level `json:"levels"`
	Projects []*ProjectStatus      `json:"projects"`
	// Servers are the process IDs of the running language servers.
	Servers map[string]int `json:"servers,omitempty"`
	// Changed counts the files that differ from the index. Only no-refresh leaves any.
	Changed int `json:"changed,omitempty"`
	// Busy is set while the background resolves.
	Busy      bool     `json:"busy"`
	Format    int      `json:"format"`
	DiskBytes int64    `json:"disk_bytes,omitempty"`
	Notes     []string `json:"notes"`
	Envelope
}

// Counts are the sizes of a part of the index.
type Counts struct {
	Files   int `json:"files"`
	Lines   int `json:"lines"`
	Symbols int `json:"symbols"`
	// Sites counts those that need a compiler. Pending ones wait for it, and
	// undecided ones are known by name only.
	Sites     int `json:"sites"`
	Pending   int `json:"pending"`
	Undecided int `json:"undecided"`
}

// Add counts a file.
func (c *Counts) Add(e *index.Entry) {
	c.Files++
	c.Lines += e.Lines
	c.Symbols += e.Decls
	c.Sites += max(e.Sites, e.Undecided)
	c.Pending += e.Pending
	c.Undecided += e.Undecided
}

func (c *Counts) String() string {
	text := fmt.Sprintf("%s, %s, %s", phrase.Count(c.Files, "file"), phrase.Count(c.Symbols, "symbol"), phrase.Count(c.Sites, "site"))
	if c.Pending > 0 {
		text += fmt.Sprintf(", %d pending", c.Pending)
	}
	if c.Undecided > 0 {
		text += fmt.Sprintf(", %d by name only", c.Undecided)
	}
	return text
}

// ProjectStatus is the state of one project.
type ProjectStatus struct {
	Language string `json:"language"`
	Root     string `json:"root"`
	Name     string `json:"name,omitempty"`
	// Build is what on this machine steers its resolution.
	Build   string `json:"build,omitempty"`
	Trouble string `json:"trouble,omitempty"`
	Counts
}

var statusOp = &Op{
	Name: "status", Summary: "What is indexed and how, and what is not and why", Query: true,
	Examples: []string{"status", "status --json"},
	Run:      func(ctx context.Context, c *Call) (Result, error) { return status(ctx, c, nil) },
}

// status reads no meaning, so it waits for no server.
func status(ctx context.Context, c *Call, notes []string) (Result, error) {
	return ask(ctx, c, func(g *query.Graph) (Result, error) {
		in, err := c.scope(g)
		if err != nil {
			return nil, err
		}
		s := &Status{Format: index.Format, Notes: append([]string{}, notes...), Projects: []*ProjectStatus{}, Levels: map[string]lang.Level{}}
		projects := map[[2]string]*ProjectStatus{}
		for _, e := range g.Entries() {
			if !pathname.Within(e.Path, in) {
				continue
			}
			key := [2]string{e.Language, e.Place.Project}
			if projects[key] == nil {
				projects[key] = &ProjectStatus{Language: e.Language, Root: e.Place.Project}
			}
			projects[key].Add(e)
			s.Add(e)
			s.addLevel(e)
			for _, gap := range g.FileGaps(e) {
				g.Doubt(gap)
			}
		}
		if c.Engine != nil {
			s.addLocal(c, projects)
		}
		s.Projects = slices.AppendSeq(s.Projects, maps.Values(projects))
		slices.SortFunc(s.Projects, func(a, b *ProjectStatus) int { return cmp.Compare(a.key(), b.key()) })
		s.Envelope = envelopeOf(g, len(s.Projects))
		// A cause that stopped a whole server matters more than one odd site.
		slices.SortStableFunc(s.Gaps, func(a, b fact.Gap) int { return gapRank(g, a) - gapRank(g, b) })
		p, err := paginate(c, len(s.Projects), func(i int) mark { return mark{key: s.Projects[i].key()} }, s.render)
		s.setPage(p)
		s.Projects = s.Projects[p.from:p.to]
		return s, err
	})
}

func (s *Status) addLevel(e *index.Entry) {
	level := lang.LevelOf(all.Named(e.Language), e.Place)
	if best, ok := s.Levels[e.Language]; !ok || slices.Index(lang.Levels, level) < slices.Index(lang.Levels, best) {
		s.Levels[e.Language] = level
	}
}

// levelTable has a row for each level that some language has.
func (s *Status) levelTable() string {
	var b strings.Builder
	for _, level := range lang.Levels {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Levels)), func(name string) bool { return s.Levels[name] != level })
		if len(names) > 0 {
			fmt.Fprintf(&b, "level %-14s  %s\n", level, strings.Join(names, ", "))
		}
	}
	return b.String()
}

func gapRank(g *query.Graph, gap fact.Gap) int {
	if e := g.Entry(gap.Path); e != nil && e.Failure != gap.Reason {
		return 1
	}
	return 0
}

func (p *ProjectStatus) key() string { return p.Language + " " + p.Root }

// addLocal adds what only the machine that has the tree knows.
func (s *Status) addLocal(c *Call, projects map[[2]string]*ProjectStatus) {
	e := c.Engine
	s.Changed = max(len(c.doubts)-len(e.Tree.Unreadable()), 0) // the call's other doubts are its drift
	s.Root, s.Via, s.Busy, s.DiskBytes, s.Servers = e.Tree.Root(), e.Via(), e.Busy(), e.Store.Size(), map[string]int{}
	s.Notes = append(s.Notes, e.Settings.Warnings...)
	for _, survey := range e.Surveys() {
		maps.Copy(s.Servers, survey.Servers)
		for _, p := range survey.Projects {
			if known := projects[[2]string{survey.Language, p.Root}]; known != nil {
				known.Name, known.Build, known.Trouble = p.Name, p.Build, p.Trouble
			}
		}
	}
}

func (s *Status) render(p page) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s, %s", &s.Counts, s.verdict())
	if s.Via != "" {
		fmt.Fprintf(&b, "; via %s", s.Via)
	}
	if s.Pending > 0 && s.Busy {
		b.WriteString("; resolving in the background, and queries need not wait")
	}
	b.WriteString("\n" + s.gapLines())
	if s.Files == 0 {
		b.WriteString("no source files of a supported language were found; check the folder, .gitignore and sextant.toml\n")
	}
	for _, note := range s.Notes {
		fmt.Fprintf(&b, "note: %s\n", shorten(note, 600))
	}
	if p.from == 0 {
		b.WriteString(s.levelTable())
	}
	for _, project := range s.Projects[p.from:p.to] {
		fmt.Fprintf(&b, "%s %s", project.Language, project.Root)
		if project.Name != "" {
			fmt.Fprintf(&b, " (%s)", project.Name)
		}
		fmt.Fprintf(&b, ": %s", &project.Counts)
		for _, remark := range []string{project.Build, project.Trouble} {
			if remark != "" {
				b.WriteString("; " + shorten(remark, 300))
			}
		}
		b.WriteByte('\n')
	}
	return b.String() + p.more(phrase.Count(len(s.Projects)-p.to, "more project"))
}
