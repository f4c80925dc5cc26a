package notes

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/sextant-nav/sextant/internal/model"
)

const (
	// UsualReply is about how many tokens a model answers with.
	UsualReply = 120
	// asks is how often a subject is asked about when the reply is late or of no use.
	asks = 2
	// mostFailures in a row show that the endpoint is at fault, and not the subjects.
	mostFailures = 3
)

// Plan is the work that a model has to do for a folder.
type Plan struct {
	// Due are the subjects to ask about, no two with the same source.
	Due []*Subject
	// Current counts the subjects that need no question of their own.
	Current int

	chat      *model.Chat
	summaries *Summaries
	// known are the subjects of which the model has a summary here or elsewhere.
	known map[*Subject]*Summary
}

// Plan finds the subjects whose source the model has not yet summarised, in this
// folder or among the summaries of another, which may be nil.
func (f *Folder) Plan(a *Atlas, chat *model.Chat, elsewhere *Summaries) *Plan {
	p := &Plan{chat: chat, summaries: f.Summaries, known: map[*Subject]*Summary{}}
	isDue := map[string]bool{}
	for _, n := range a.Notes {
		s := f.Summaries.by(chat.Model, n.Digest)
		if s == nil && elsewhere != nil {
			s = elsewhere.by(chat.Model, n.Digest)
		}
		switch {
		case s != nil:
			p.known[n.Subject] = s
		case isDue[n.Digest]:
		case len(n.excerpt()) == 0:
			continue
		default:
			isDue[n.Digest], p.Due = true, append(p.Due, n.Subject)
			continue
		}
		p.Current++
	}
	return p
}

// Tokens estimates the size of all questions, with a function that counts those of a text.
func (p *Plan) Tokens(count func(string) int) (total int) {
	const perMessage = 4
	for _, s := range p.Due {
		for _, m := range s.question(s.excerpt()) {
			total += count(m.Content) + perMessage
		}
	}
	return total
}

// Spent is what a run of a plan did.
type Spent struct {
	// Written counts the new summaries.
	Written int `json:"written"`
	// Usage is the endpoint's own count, where it gives one.
	model.Usage
}

// Run asks the model, about so many subjects at once, and saves each summary as it
// comes. Its error says why some are missing; the next plan has just those.
func (p *Plan) Run(ctx context.Context, parallel int, progress func(done int)) (Spent, error) {
	for s, summary := range p.known {
		if err := p.summaries.add(s, *summary); err != nil {
			return Spent{}, err
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		mu                 sync.Mutex
		spent              Spent
		failure            error
		next, done, inARow int
	)
	work := func() {
		mu.Lock()
		defer mu.Unlock()
		for next < len(p.Due) && ctx.Err() == nil && inARow < mostFailures {
			s := p.Due[next]
			next++
			mu.Unlock()
			summary, usage, err := p.ask(ctx, s)
			mu.Lock()
			spent.Usage = spent.Plus(usage)
			switch {
			case err == nil:
				if err := p.summaries.add(s, summary); err != nil {
					stop(err)
					return
				}
				spent.Written, inARow = spent.Written+1, 0
			case ctx.Err() != nil:
				return
			case !errors.Is(err, model.ErrMalformed):
				inARow++
			}
			if err != nil {
				failure = fmt.Errorf("%s %s: %w", s.kind(), s.Name(), err)
			}
			done++
			progress(done)
		}
	}
	var workers sync.WaitGroup
	for range min(parallel, len(p.Due)) {
		workers.Go(work)
	}
	workers.Wait()
	if ctx.Err() != nil {
		return spent, context.Cause(ctx)
	}
	return spent, failure
}

// ask has one subject summarised. What is too long for the model is sent again, halved.
func (p *Plan) ask(ctx context.Context, s *Subject) (_ Summary, usage model.Usage, _ error) {
	const fewestLines = 8
	lines := s.excerpt()
	for tries := 0; ; {
		reply, err := p.chat.Complete(ctx, s.question(lines))
		if usage = usage.Plus(reply.Usage); err == nil {
			var summary Summary
			if summary, err = parseReply(reply, len(lines)); err == nil {
				summary.Model = p.chat.Model
				return summary, usage, nil
			}
			err = fmt.Errorf("%w: %w", model.ErrMalformed, err)
		}
		if model.IsTooLong(err) && len(lines) > fewestLines {
			lines = lines[:len(lines)/2]
		} else if tries++; tries == asks || ctx.Err() != nil || !errors.Is(err, model.ErrMalformed) && !errors.Is(err, context.DeadlineExceeded) {
			return Summary{}, usage, err
		}
	}
}
