package tool

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/impact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/query"
)

// Subject is a symbol as it travels between repositories.
type Subject struct {
	Symbol
	Portrait query.Portrait `json:"portrait"`
	// Handle and Implicit are set for one that was found by name.
	Handle   string `json:"handle,omitempty"`
	Implicit string `json:"implicit,omitempty"`
}

// Relation is what an [Inquiry] asks for.
type Relation string

// The relations. The first five give subjects, and the others rows.
const (
	Named    Relation = "named"    // what a text may name
	Nearly   Relation = "nearly"   // the error of a text that names nothing
	Declares Relation = "declares" // the declarations that a user's ID means
	Supers   Relation = "supers"
	Subs     Relation = "subs"
	Callers  Relation = "callers"
	// Through is the calls of a member that may be dispatched to its implementations.
	Through Relation = "through"
	Refs    Relation = "refs"
	// Places is the declarations and all uses.
	Places Relation = "places"
)

// Inquiry is one step of a question that crosses repositories.
type Inquiry struct {
	Relation Relation `json:"relation"`
	Text     string   `json:"text,omitempty"`
	Subject  *Subject `json:"subject,omitempty"`
	// Home is set in the repository that declares the subject.
	Home bool `json:"home,omitempty"`
	// Stranger is set in one that does not depend on it, where a mere spelling counts for nothing.
	Stranger bool `json:"stranger,omitempty"`
	// Owners asks also for the declarations that hold the rows, to go on from them.
	Owners bool `json:"owners,omitempty"`
}

// Finding is the answer to an [Inquiry].
type Finding struct {
	Subjects []*Subject `json:"subjects,omitempty"`
	Rows     []*Row     `json:"rows,omitempty"`
	Error    *Error     `json:"error,omitempty"`
}

// Row is a site with what it takes to list it among those of other repositories.
type Row struct {
	Site
	Offset int `json:"offset"`
	// Seen is the ID by which the site's repository knows the subject.
	Seen fact.ID `json:"seen"`
	// Spelled is the name at the site.
	Spelled string `json:"spelled"`
	// Section is the heading under which it stands, and Order sorts those.
	Section string `json:"section,omitempty"`
	Order   string `json:"order"`
	// Excerpt is a shorter Text, if that is long.
	Excerpt string `json:"excerpt,omitempty"`
}

// Findings is the answer of inquire.
type Findings struct {
	Findings []Finding `json:"findings"`
	Envelope
}

// InquiryRequest returns the request for some inquiries, which share a snapshot.
func InquiryRequest(inquiries []Inquiry) Request {
	data, _ := json.Marshal(inquiries) // plain data always encodes
	return Request{Op: inquireOp.Name, Args: Args{"inquiries": string(data)}, JSON: true}
}

var inquireOp = &Op{
	Name: "inquire", Summary: "One repository's part in a question about a symbol of any", Query: true, Hidden: true,
	Params: []Param{{Name: "inquiries", Type: String, Hidden: true, Required: true, Help: "a list, as JSON"}},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		var inquiries []Inquiry
		err := json.Unmarshal([]byte(c.Args.String("inquiries")), &inquiries)
		if err != nil || slices.ContainsFunc(inquiries, func(q Inquiry) bool { return q.Subject == nil && q.Relation != Named && q.Relation != Nearly }) {
			return nil, Usagef("the inquiries are malformed")
		}
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			in := &inquirer{call: c, graph: g}
			result := &Findings{Findings: make([]Finding, len(inquiries))}
			for i, q := range inquiries {
				if q.Stranger {
					g.Aside(func() { result.Findings[i] = in.answer(q) })
				} else {
					result.Findings[i] = in.answer(q)
				}
			}
			result.Envelope = envelopeOf(g, len(inquiries))
			return result, nil
		})
	},
}

type inquirer struct {
	call  *Call
	graph *query.Graph
	repo  lang.Repository
}

func (in *inquirer) repository() lang.Repository {
	if in.repo.Stored == nil {
		in.repo = in.call.repository(in.graph)
	}
	return in.repo
}

func (in *inquirer) subjects(symbols []lang.Symbol) []*Subject {
	var subjects []*Subject
	for _, sym := range lang.Distinct(symbols) {
		subjects = append(subjects, &Subject{Symbol: detailOf(sym), Portrait: in.graph.Portray(in.repository(), sym)})
	}
	return subjects
}

func (in *inquirer) answer(q Inquiry) Finding {
	g := in.graph
	switch q.Relation {
	case Named:
		symbols, err := g.Meant(q.Text)
		return in.named(symbols, err)
	case Nearly:
		_, err := g.Lookup(q.Text)
		return in.named(nil, err)
	case Declares:
		return in.named(g.Own(in.repository(), q.Subject.ID), nil)
	}
	standIns := []query.StandIn{{Symbol: g.Symbol(q.Subject.ID), Likeness: lang.Same}}
	if q.Stranger {
		q.Subject.Portrait.Outline = nil // no value of its type gets here
	}
	if !q.Home {
		standIns = g.StandIns(&q.Subject.Portrait, q.Subject.Kind)
	}
	if q.Relation != Supers && q.Relation != Subs {
		return in.sites(q, standIns)
	}
	var related []lang.Symbol
	for _, s := range standIns {
		var found []lang.Symbol
		switch {
		case q.Relation == Supers:
			found = g.Supers(s.Symbol)
		case !q.Home && s.ID == q.Subject.ID && q.Subject.Portrait.Outline != nil:
			found = g.OutlineSubs(&q.Subject.Portrait, q.Subject.Kind)
		default:
			found = g.Subs(s.Symbol)
		}
		if related = append(related, found...); s.Likeness == lang.Alike && len(found) > 0 {
			g.Doubt(fact.Gap{Path: found[0].Path(), Reason: maybeNamesake})
		}
	}
	if q.Relation == Subs && !q.Home && !q.Subject.Kind.IsType() && q.Subject.Portrait.Outline == nil {
		related = append(related, g.Overriding(&q.Subject.Portrait)...)
	}
	return Finding{Subjects: in.subjects(related)}
}

// mostNamed is more than the candidates of an ambiguous name that anyone reads.
const mostNamed = 40

func (in *inquirer) named(symbols []lang.Symbol, err error) Finding {
	if err != nil {
		return Finding{Error: Failure(forUsers(err)).Error}
	}
	if len(symbols) == 1 {
		subjects := in.subjects(symbols)
		subjects[0].Handle, subjects[0].Implicit = in.graph.Handle(symbols[0]), in.graph.Implicit(symbols[0])
		return Finding{Subjects: subjects}
	}
	var found Finding
	for _, sym := range symbols[:min(len(symbols), mostNamed)] {
		portrait := query.Portrait{Identity: lang.Identity{ID: sym.ID}, Spellings: []string{sym.Name}}
		found.Subjects = append(found.Subjects, &Subject{Symbol: symbolOf(sym), Portrait: portrait, Handle: in.graph.Handle(sym)})
	}
	return found
}

const maybeNamesake = "its version of the dependency has the name in another module, or twice, so it may mean a namesake; check the sites listed by name"

func (in *inquirer) sites(q Inquiry, standIns []query.StandIn) Finding {
	type place struct {
		path   string
		offset int
	}
	var found Finding
	var owners []lang.Symbol
	listed := map[place]bool{}
	for _, s := range standIns {
		for _, hit := range in.hits(q.Relation, s.Symbol) {
			at := place{hit.File.Path, hit.Start}
			if listed[at] || q.Stranger && hit.Kind == query.Name {
				continue
			}
			if listed[at] = true; s.Likeness == lang.Alike {
				hit.Kind = query.Name
				in.graph.Doubt(fact.Gap{Path: hit.File.Path, Reason: maybeNamesake})
			}
			if owner := hit.Owner(); q.Owners && hit.Kind != query.Name && owner.Kind != fact.Module && owner.Kind != fact.Test {
				owners = append(owners, owner)
			}
			found.Rows = append(found.Rows, rowOf(hit, s.Symbol))
		}
	}
	found.Subjects = in.subjects(owners)
	return found
}

func (in *inquirer) hits(relation Relation, sym lang.Symbol) []query.Hit {
	switch relation {
	case Callers:
		return in.graph.Callers(sym)
	case Refs:
		return in.graph.Refs(sym)
	case Places:
		var hits []query.Hit
		for _, d := range in.graph.Declared(sym.ID) {
			site := &fact.Site{Span: d.NameSpan, Name: d.Name, In: d.File.Around(d.NameSpan.Start)}
			hits = append(hits, query.Hit{Use: lang.Use{Site: site, File: d.File}, Kind: impact.Declaration, Of: d, Depth: 1})
		}
		return append(hits, in.graph.Refs(sym)...)
	}
	hits := slices.DeleteFunc(in.graph.Callers(sym), func(hit query.Hit) bool { return hit.Exact })
	for i := range hits {
		if hits[i].Kind == query.Direct {
			hits[i].Kind = query.Interface
		}
		if hits[i].Kind != query.Name && hits[i].Via.Decl == nil {
			hits[i].Via = sym
		}
	}
	return hits
}

func rowOf(hit query.Hit, seen lang.Symbol) *Row {
	row := &Row{Site: siteOf(hit, seen), Offset: hit.Start, Seen: seen.ID, Spelled: hit.Name}
	if row.Section, row.Order = sectionOf(hit); len(row.Text) > longestExcerpt {
		row.Excerpt = excerpt(hit.File, hit.Span, longestExcerpt)
	}
	if hit.Via.Decl != nil && !hit.Via.Is(fact.Alias) {
		row.Seen = hit.Via.ID
	}
	return row
}
