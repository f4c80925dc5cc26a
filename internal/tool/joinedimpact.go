package tool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/impact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
)

// JoinedPlan is the answer of impact for a symbol in several repositories.
type JoinedPlan struct {
	Plan
	// Users are the other repositories that have places to edit.
	Users []User `json:"users"`
	Commits
}

// User is a repository that uses a symbol of another.
type User struct {
	Repo     string            `json:"repo"`
	Places   int               `json:"places"`
	Requires *lang.Requirement `json:"requires,omitempty"`
}

// Impact answers impact. The plan has what all repositories said of tests, routes
// and mentions, and the risk in the subject's own. Places are the rows that name the
// subject or what must change with it, and uses those that lead to it.
func (j *Joined) Impact(subject *Subject, plan *Plan, places, uses []*Row) (Result, error) {
	result := &JoinedPlan{Plan: *plan, Users: []User{}}
	shorthands := map[Site]lang.Rewrite{}
	placeOf := func(repo string, s Site) Site { return Site{Repo: repo, Path: s.Path, Line: s.Line, Column: s.Column} }
	for _, own := range plan.Sites {
		shorthands[placeOf(subject.Repo, own.Site)] = own.Shorthand
	}
	var spelled, aliased []*Row
	for _, row := range places {
		row.Section, row.Order = "", "0"
		if row.Kind == query.Name {
			row.Section, row.Order = "by name only, unresolved: check each", "2"
		} else if shorthands[placeOf(row.Repo, row.Site)] != lang.WholeWord {
			row.Section, row.Order = "in a shorthand, whose other half keeps the old name", "1"
		}
		if row.Spelled == subject.ID.Name() {
			spelled = append(spelled, row)
		} else {
			aliased = append(aliased, row)
		}
	}
	list, others := j.listRows(subject, spelled), j.listRows(subject, aliased)
	result.Symbol, result.Aliased, result.Envelope = subject.Symbol, others.sites(page{to: len(aliased)}), j.envelope(len(spelled))
	result.noteAffected(subject, uses)
	result.noteUsers(subject, places)
	if most := j.Args.Int("max-callers", -1); most >= 0 && (result.Callers > most || !result.Complete) {
		result.Refusal = fmt.Sprintf("%s, %s, and --max-callers is %d", phrase.Count(result.Callers, "direct caller"), result.verdict(), most)
	}
	head := fmt.Sprintf("impact of %s%s: %s to edit in %s, %d affected%s, risk %s, %s\n%s", subject.label(), j.scopeWords(),
		phrase.Count(len(spelled), "place"), repositories(countDistinct(spelled, repoOfRow)), len(result.Affected), result.testTotal(j),
		result.Risk.Level, result.verdict(), result.gapLines())
	if result.Refusal != "" {
		head += "FAILED: " + result.Refusal + "\n"
	}
	out := result.sections(others)
	p, err := page{to: len(spelled)}, error(nil)
	switch out.markdown = j.Args.String("format") == "markdown"; {
	case j.Args.Bool("mermaid"):
		p.text = j.drawRows(head, subject, uses)
	case out.markdown:
		out.head = head
		out.sections = slices.Insert(out.sections, 0, section{heading: "places to edit", forms: list.forms()})
		p.text = out.fit(j.budget())
	default:
		// The other sections are on the first page, and take at most half of it.
		rest := out.fit((j.budget() + 1) / 2)
		p, err = paginate(j.Call, len(spelled), list.markOf, func(p page) string {
			var b strings.Builder
			b.WriteString(head)
			if list.write(&b, p); p.from == 0 {
				b.WriteString(rest)
			}
			return b.String() + p.more(list.leftOut(p))
		})
	}
	result.setPage(p)
	result.Sites, result.Commits = []PlaceToEdit{}, commitsOf(j, places, repoOfRow)
	for _, site := range list.sites(p) {
		result.Sites = append(result.Sites, PlaceToEdit{site, shorthands[placeOf(site.Repo, site)]})
	}
	return result, err
}

func (r *JoinedPlan) testTotal(j *Joined) string {
	if j.Args.Bool("no-tests") {
		return ""
	}
	return ", " + phrase.Count(len(r.Tests), "test")
}

// forms returns the list's lines in full, and as bare places.
func (l *rowList) forms() [][]string {
	var forms [][]string
	for _, brief := range []bool{l.brief, true} {
		var b strings.Builder
		(&rowList{rows: l.rows, brief: brief, home: l.home}).write(&b, page{to: len(l.rows)})
		forms = append(forms, linesOf(b.String()))
	}
	return forms
}

func (r *JoinedPlan) noteAffected(subject *Subject, uses []*Row) {
	r.Affected, r.Callers = []Reached{}, 0
	slices.SortStableFunc(uses, func(a, b *Row) int {
		return cmp.Or(a.Depth-b.Depth, cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Path, b.Path), a.Offset-b.Offset)
	})
	places := map[Symbol]int{}
	for _, row := range uses {
		if row.Test || row.In.ID == subject.ID && row.Repo == subject.Repo {
			continue
		}
		if _, isListed := places[row.In]; !isListed {
			places[row.In], r.Affected = len(r.Affected), append(r.Affected, Reached{Symbol: row.In, Depth: row.Depth, ByName: true})
			if row.Depth == 1 {
				r.Callers++
			}
		}
		affected := &r.Affected[places[row.In]]
		affected.ByName = affected.ByName && row.Kind == query.Name
	}
	for i := range r.Changed {
		r.Changed[i].Callers, r.Changed[i].Untested = r.Callers, r.Changed[i].Untested && len(r.Tests) == 0
	}
}

// noteUsers raises the risk to high if a change must be made in more than one repository.
func (r *JoinedPlan) noteUsers(subject *Subject, places []*Row) {
	var byRepo lang.Groups[string, *Row]
	for _, row := range places {
		if row.Repo != subject.Repo {
			byRepo.Add(row.Repo, row)
		}
	}
	slices.Sort(byRepo.Keys)
	for _, repo := range byRepo.Keys {
		user := User{Repo: repo, Places: len(byRepo.Values[repo])}
		for _, row := range byRepo.Values[repo] {
			user.Requires = cmp.Or(user.Requires, row.Requires)
		}
		r.Users = append(r.Users, user)
	}
	risk := impact.Risk{Level: cmp.Or(r.Risk.Level, impact.Low), Reasons: []string{}}
	if len(r.Users) > 0 {
		risk.Level = impact.High
		risk.Reasons = append(risk.Reasons, "no one commit can change it and its users in "+phrase.FirstOf(byRepo.Keys, 5))
	}
	if !r.Complete && risk.Level == impact.Low {
		risk.Level, risk.Reasons = impact.Medium, append(risk.Reasons, "the answer has gaps, so more may be affected")
	}
	for _, reason := range r.Risk.Reasons {
		risk.Reasons = append(risk.Reasons, inRepo(subject.Repo, reason))
	}
	r.Risk = risk
}

func (r *JoinedPlan) sections(aliased *rowList) *report {
	out := &report{}
	out.add("risk", r.Risk.Reasons)
	var users, related []string
	for _, u := range r.Users {
		line := inRepo(u.Repo, phrase.Count(u.Places, "place"))
		if u.Requires != nil {
			line += ", requires " + required(u.Requires)
		}
		users = append(users, line)
	}
	out.add("used by "+repositories(len(users)), users)
	for _, sym := range r.Related {
		related = append(related, sym.label())
	}
	out.add(fmt.Sprintf("must change with it: %d", len(related)), related)
	out.add(fmt.Sprintf("under another name, to edit only for a new signature: %d", len(aliased.rows)), aliased.forms()...)
	var mentions lang.Groups[string, string]
	for _, m := range r.Mentions {
		mentions.Add(fmt.Sprintf("%s (%s)", m.Path, m.Kind), fmt.Sprint(m.Line))
	}
	out.add(fmt.Sprintf("the name where no compiler reads it, in %s: %d", r.Symbol.Repo, len(r.Mentions)), grouped(mentions, " ", " "))
	r.describeRoutes(out)
	(&Impact{Affected: withRepos(r.Affected)}).describeAffected(out)
	out.add(fmt.Sprintf("tests, nearest first: %d", len(r.Tests)), testLines(withRepos(r.Tests)))
	if len(r.Commands) > 0 {
		out.sections = append(out.sections, section{heading: "run", forms: [][]string{r.Commands}, shell: true})
	}
	out.add("the choice of tests is not exact", r.Widened)
	return out
}

// withRepos returns symbols whose paths start with their repositories, for the text.
func withRepos(symbols []Reached) []Reached {
	symbols = slices.Clone(symbols)
	for i := range symbols {
		symbols[i].Path = inRepo(symbols[i].Repo, symbols[i].Path)
	}
	return symbols
}
