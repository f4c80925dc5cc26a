package resolve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/lspclient"
)

// inFlight is how many requests wait in a server at once.
const inFlight = 32

// Resolve asks the servers, and returns an answer for each question. A failure
// is part of the answers that it concerns.
func (p *Servers) Resolve(ctx context.Context, view View, questions []Question) []Answer {
	// parts[w][i] is what workspace w is asked of question i.
	parts := map[string]map[int]*part{}
	asked, unasked := make([][]*part, len(questions)), make([][]int, len(questions))
	for i, q := range questions {
		for _, site := range q.Sites {
			workspaces := view.Compiler.Workspaces(view, q.File, &q.File.Sites[site])
			if len(workspaces) == 0 {
				unasked[i] = append(unasked[i], site)
			}
			for rank, workspace := range workspaces {
				if v, known := q.First[site]; known && rank == 0 {
					asked[i] = append(asked[i], &part{Question: Question{Sites: []int{site}}, rank: -1, verdicts: []lang.Verdict{v}})
					continue
				}
				if parts[workspace] == nil {
					parts[workspace] = map[int]*part{}
				}
				pt := parts[workspace][i]
				if pt == nil {
					pt = &part{Question: Question{File: q.File, Same: q.Same}, rank: rank}
					parts[workspace][i], asked[i] = pt, append(asked[i], pt)
				}
				pt.Sites = append(pt.Sites, site)
			}
		}
	}
	p.askAll(ctx, view, parts)
	p.escalate(ctx, view, parts)
	answers := make([]Answer, len(questions))
	for i, q := range questions {
		answers[i] = join(q, append(asked[i], unaided(ctx, view, q, unasked[i])))
	}
	return answers
}

// unaided has the language say what it can of sites for which it names no server.
// They are to it like those that an empty index lacks.
func unaided(ctx context.Context, view View, q Question, sites []int) *part {
	pt := &part{Question: Question{File: q.File, Sites: sites}, verdicts: make([]lang.Verdict, len(sites))}
	session := &scipSession{View: view, index: &SCIP{}}
	for j := 0; j < len(sites) && pt.err == nil; j++ {
		pt.verdicts[j], pt.err = interpret(ctx, view.Compiler, session, q.File, &q.File.Sites[sites[j]], nil)
	}
	return pt
}

// askAll puts each workspace's parts to its server.
func (p *Servers) askAll(ctx context.Context, view View, parts map[string]map[int]*part) {
	for _, workspace := range slices.Sorted(maps.Keys(parts)) {
		var list []*part
		for _, i := range slices.Sorted(maps.Keys(parts[workspace])) {
			list = append(list, parts[workspace][i])
		}
		for group := range slices.Chunk(list, mostOpen) {
			if err := p.ask(ctx, view, workspace, group); err != nil {
				for _, pt := range group {
					pt.err = err
				}
			}
		}
	}
}

// escalate has the sites that are undecided asked again, where the compiler has
// a better server for them.
func (p *Servers) escalate(ctx context.Context, view View, parts map[string]map[int]*part) {
	escalator, ok := view.Compiler.(lang.Escalator)
	if !ok {
		return
	}
	for _, workspace := range slices.Sorted(maps.Keys(parts)) {
		again := map[string]map[int]*part{}
		for i, pt := range parts[workspace] {
			for j, site := range pt.Sites {
				if pt.err != nil || pt.verdicts[j].State != fact.Undecided {
					continue
				}
				next := escalator.Escalate(workspace, pt.File, &pt.File.Sites[site])
				if next == "" {
					continue
				}
				if again[next] == nil {
					again[next] = map[int]*part{}
				}
				if again[next][i] == nil {
					again[next][i] = &part{Question: Question{File: pt.File, Same: pt.Same}}
				}
				again[next][i].Sites = append(again[next][i].Sites, site)
			}
		}
		p.askAll(ctx, view, again)
		for _, retries := range again {
			for i, retry := range retries {
				parts[workspace][i].adopt(retry)
			}
		}
	}
}

// adopt takes the verdicts of a part that has some of pt's sites, in their order.
func (pt *part) adopt(retry *part) {
	pt.err = cmp.Or(pt.err, retry.err)
	for j, n := 0, 0; pt.err == nil && n < len(retry.Sites); j++ {
		if pt.Sites[j] == retry.Sites[n] {
			pt.verdicts[j] = retry.verdicts[n]
			n++
		}
	}
}

// part is the share of a question that goes to one workspace.
type part struct {
	Question
	rank     int
	verdicts []lang.Verdict // beside Sites
	err      error
}

// join makes a site's meaning the union of what its workspaces said.
func join(q Question, parts []*part) Answer {
	a := Answer{File: q.File, Verdicts: make(map[int]lang.Verdict, len(q.Sites))}
	slices.SortStableFunc(parts, func(a, b *part) int { return a.rank - b.rank })
	var failed []int
	for _, pt := range parts {
		if pt.err != nil {
			a.Failure, failed = pt.err.Error(), append(failed, pt.Sites...)
			continue
		}
		for j, site := range pt.Sites {
			v := pt.verdicts[j]
			if first, ok := a.Verdicts[site]; ok && first.State == fact.Resolved {
				first.Targets, first.Foreign = slices.Concat(first.Targets, v.Targets), slices.Concat(first.Foreign, v.Foreign)
				v = first
			} else if ok && v.State != fact.Resolved {
				v = first
			}
			a.Verdicts[site] = v
		}
	}
	for _, site := range failed {
		delete(a.Verdicts, site)
	}
	for _, site := range q.Sites {
		if a.Failure == "" && a.Verdicts[site].State == fact.Pending {
			a.Verdicts[site] = undecided("no language server covers this code")
		}
	}
	return a
}

func undecided(why string) lang.Verdict {
	return lang.Verdict{Meaning: fact.Meaning{State: fact.Undecided, Why: why}}
}

// ask puts a group of files to one server, and to a new one if that crashes.
func (p *Servers) ask(ctx context.Context, view View, workspace string, group []*part) error {
	for again := true; ; again = false {
		s, err := p.get(ctx, view, workspace)
		if err != nil {
			return err
		}
		if err = s.ask(ctx, view, group); err == nil {
			p.succeeded(workspace)
			return nil
		}
		crashed := errors.Is(err, lspclient.ErrCrashed)
		if s.client.Err() != nil {
			err = withRemedy(err)
		}
		p.drop(workspace)
		if err = p.failed(workspace, err); !crashed || !again {
			return err
		}
	}
}

// reply is what a server said for one site, kept for those that mean the same.
type reply struct {
	once     sync.Once
	landings []lang.Landing // kept only for a personal verdict
	verdict  lang.Verdict
	err      error
	// silentIn is the file of the site that was asked about, if the server knew nothing of it.
	silentIn string
}

func (s *server) ask(ctx context.Context, view View, group []*part) error {
	files := make([]*fact.File, len(group))
	for i, pt := range group {
		files[i], pt.verdicts = pt.File, make([]lang.Verdict, len(pt.Sites))
		s.asked += len(pt.Sites)
	}
	state, err := s.show(ctx, view, files)
	if err != nil {
		return err
	}
	session := &serverSession{View: view, server: s, trouble: state.Trouble}
	workers, ctx := errgroup.WithContext(ctx)
	type job struct {
		part *part
		n    int
	}
	jobs := make(chan job, inFlight)
	for range inFlight {
		workers.Go(func() (err error) {
			for j := range jobs {
				if err == nil {
					j.part.verdicts[j.n], err = session.verdict(ctx, j.part.Question, j.part.Sites[j.n])
				}
			}
			return err
		})
	}
	for _, pt := range group {
		for n := range pt.Sites {
			jobs <- job{pt, n}
		}
	}
	close(jobs)
	return workers.Wait()
}

func (s *serverSession) verdict(ctx context.Context, q Question, i int) (lang.Verdict, error) {
	f, site := q.File, &q.File.Sites[i]
	same := cmp.Or(q.Same[i], site.Same)
	r, first := s.replyFor(ctx, f, site, same)
	// A server may have nothing to say about one file, as gopls where an import is missing.
	if r.silentIn != "" && r.silentIn != f.Path {
		r, first = s.replyFor(ctx, f, site, same+"\x00"+f.Path)
	}
	if r.err == nil && r.verdict.Personal && !first {
		return interpret(ctx, s.Compiler, s, f, site, slices.Clone(r.landings))
	}
	return r.verdict, r.err
}

// replyFor returns the reply for the sites that mean the same, and whether this site was the one asked about.
func (s *serverSession) replyFor(ctx context.Context, f *fact.File, site *fact.Site, same string) (r *reply, first bool) {
	r = s.server.reply(f.Place.Project, same)
	r.once.Do(func() {
		first = true
		r.landings, r.err = s.define(ctx, f, site.Start)
		// A server refuses a request about a name that it cannot make sense of.
		if _, refused := errors.AsType[*jsonrpc2.Error](r.err); refused {
			r.landings, r.err = nil, nil
		}
		if r.err == nil {
			r.verdict, r.err = interpret(ctx, s.Compiler, s, f, site, r.landings)
		}
		if len(r.landings) == 0 && r.verdict.State == fact.Undecided {
			r.silentIn = f.Path
		}
		if !r.verdict.Personal {
			r.landings = nil
		}
	})
	return r, first
}

// interpret keeps a fault in one language's code from ending the process.
func interpret(ctx context.Context, c lang.Compiler, s lang.Session, f *fact.File, site *fact.Site, landings []lang.Landing) (v lang.Verdict, err error) {
	defer func() {
		if p := recover(); p != nil {
			v, err = undecided(fmt.Sprintf("Sextant failed on this code (%v); please report it", p)), nil
		}
	}()
	return c.Interpret(ctx, s, f, site, landings)
}

func (s *server) reply(project, same string) *reply {
	if same == "" {
		return &reply{}
	}
	key := project + "\x00" + same
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.replies[key] == nil {
		s.replies[key] = &reply{}
	}
	return s.replies[key]
}
