package tool

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/mermaid"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/query"
	"github.com/sextant-nav/sextant/internal/wire"
)

// Services is the answer of services.
type Services struct {
	Services []Service     `json:"services"`
	Links    []ServiceLink `json:"links"`
	// Unmatched are the requests, producers and consumers that have no counterpart.
	Unmatched []Loose `json:"unmatched"`
	Envelope
}

// Service is a program that has ends.
type Service struct {
	Name string `json:"name"`
	// Routes counts what it serves, RPCs too.
	Routes int `json:"routes"`
}

// ServiceLink is one inferred link between two services, or within one.
type ServiceLink struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Edge is http, grpc or message.
	Edge      string    `json:"edge"`
	Sender    *wire.End `json:"sender"`
	Receiver  *wire.End `json:"receiver"`
	Evidence  string    `json:"evidence"`
	Ambiguous bool      `json:"ambiguous"`
}

var servicesOp = &Op{
	Name: "services", Summary: "Who talks to whom, by HTTP, RPC and messages", Query: true, Budget: 4000,
	Examples: []string{"services", "services --in web", "services --mermaid"},
	Params:   []Param{mermaidParam, peersParam},
	Run: func(ctx context.Context, c *Call) (Result, error) {
		return ask(ctx, c, func(g *query.Graph) (Result, error) {
			in, err := c.scope(g)
			if err != nil {
				return nil, err
			}
			ends, err := c.ends(g, wire.Options{})
			if err != nil {
				return nil, err
			}
			result := mapServices(ends, in)
			result.Envelope = envelopeOf(g, len(result.Links)+len(result.Unmatched))
			return result, result.write(c, in)
		})
	},
}

func mapServices(ends []*wire.End, in string) *Services {
	s := &Services{Services: []Service{}, Links: []ServiceLink{}, Unmatched: []Loose{}}
	reached := map[*wire.End]bool{}
	for _, link := range wire.Links(ends) {
		if link.To == nil && pathname.Within(link.From.Path, in) {
			s.Unmatched = append(s.Unmatched, Loose{link.From, link.Why})
		}
		for _, to := range link.To {
			if reached[to] = true; pathname.Within(link.From.Path, in) || pathname.Within(to.Path, in) {
				s.Links = append(s.Links, ServiceLink{serviceOf(link.From), serviceOf(to), edgeName(to), link.From, to, link.Why, link.Ambiguous})
			}
		}
	}
	for _, e := range ends {
		if !pathname.Within(e.Path, in) || e.Tentative {
			continue
		}
		if e.Kind == wire.Subscribes && !reached[e] {
			s.Unmatched = append(s.Unmatched, Loose{e, "nothing here is known to publish it"})
		}
		i := slices.IndexFunc(s.Services, func(known Service) bool { return known.Name == serviceOf(e) })
		if i < 0 {
			i, s.Services = len(s.Services), append(s.Services, Service{Name: serviceOf(e)})
		}
		if e.Kind == wire.Serves {
			s.Services[i].Routes++
		}
	}
	slices.SortFunc(s.Services, func(a, b Service) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(s.Links, func(a, b ServiceLink) int { return cmp.Compare(a.heading(), b.heading()) })
	slices.SortStableFunc(s.Unmatched, func(a, b Loose) int { return cmp.Compare(a.heading(), b.heading()) })
	return s
}

func (l ServiceLink) heading() string {
	return fmt.Sprintf("%s ⇢ %s by %s", l.From, l.To, l.Sender.Protocol)
}

func (l Loose) heading() string {
	return fmt.Sprintf("unmatched in %s: %s", serviceOf(l.End), l.Reason)
}

// write gives the answer its text, and cuts its lists to the page.
func (s *Services) write(c *Call, in string) error {
	var names []string
	for _, service := range s.Services {
		if service.Routes > 0 {
			service.Name += " (" + phrase.Count(service.Routes, "route") + ")"
		}
		names = append(names, service.Name)
	}
	head := fmt.Sprintf("services%s: %d, with %s and %s, %s\n%s", within(in), len(s.Services),
		phrase.Count(len(s.Links), "inferred link"), phrase.Count(len(s.Unmatched), "unmatched end"), s.verdict(), s.gapLines())
	if c.Args.Bool("mermaid") {
		s.text = s.draw(c, head)
		return nil
	}
	var rows [][2]string // a heading and a line
	for _, l := range s.Links {
		line := fmt.Sprintf("%s: %s (%s) → %s; %s", l.Sender, l.Sender.Handler.Name, l.Sender.Place(), codeLabel(l.Receiver.Handler, ""), l.Evidence)
		if l.Ambiguous {
			line += ", ambiguous"
		}
		rows = append(rows, [2]string{l.heading(), line})
	}
	for _, l := range s.Unmatched {
		rows = append(rows, [2]string{l.heading(), fmt.Sprintf("%s: %s (%s)", l.End, l.Handler.Name, l.Place())})
	}
	p, err := paginate(c, len(rows), func(i int) mark { return mark{key: fmt.Sprintf("%06x", i), anchor: rows[i][1]} }, func(p page) string {
		var b strings.Builder
		if b.WriteString(head); p.from == 0 && names != nil {
			b.WriteString(phrase.FirstOf(names, 40) + "\n")
		}
		for i := p.from; i < p.to; i++ {
			if i == p.from || rows[i][0] != rows[i-1][0] {
				b.WriteString(rows[i][0] + "\n")
			}
			b.WriteString("  " + rows[i][1] + "\n")
		}
		return b.String() + p.more(phrase.Count(len(rows)-p.to, "more end"))
	})
	s.setPage(p)
	n := len(s.Links)
	s.Links, s.Unmatched = s.Links[min(p.from, n):min(p.to, n)], s.Unmatched[max(p.from-n, 0):max(p.to-n, 0)]
	return err
}

// draw returns one arrow for each pair of services and protocol.
func (s *Services) draw(c *Call, head string) string {
	node := func(name string) mermaid.Node { return mermaid.Node{Key: name, Label: name} }
	var subjects []mermaid.Node
	for _, service := range s.Services {
		subjects = append(subjects, node(service.Name))
	}
	var edges []mermaid.Edge
	var names []string
	for i, l := range s.Links {
		if name := l.Receiver.String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
		if i+1 == len(s.Links) || s.Links[i+1].heading() != l.heading() {
			edges, names = append(edges, mermaid.Edge{From: node(l.From), To: node(l.To), Label: phrase.FirstOf(names, 2), Dotted: true}), nil
		}
	}
	return c.draw(head, subjects, edges)
}
