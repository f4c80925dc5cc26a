package across

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/architecture"
	"github.com/sextant-nav/sextant/internal/pathname"
	"github.com/sextant-nav/sextant/internal/tool"
)

// session is one request to a group.
type session struct {
	*tool.Joined
	// members are ordered by name.
	members  []*member
	parallel int
	env      []string
	// deadline, if set, ends resolving in all rounds.
	deadline time.Time

	gapsMu sync.Mutex
	// uses holds the repositories that each depends on, directly or not.
	uses      map[*member]map[*member]bool
	providers map[string][]*member
	related   map[relationOf][]*tool.Subject
	homes     map[fact.ID][]*tool.Subject
}

// member is a repository in a session.
type member struct {
	Repository
	// in is the folder or file to which the answer is limited: "." for all, and "" for none of it.
	in        string
	manifests *architecture.Manifests
	// failure is set once it could not answer, after which it is left alone.
	failure *tool.Error
}

func newSession(g Group, request tool.Request, j *tool.Joined) (*session, error) {
	s := &session{
		Joined: j, parallel: cmp.Or(g.Parallel, 2*runtime.GOMAXPROCS(0)), env: request.Env,
		uses: map[*member]map[*member]bool{}, related: map[relationOf][]*tool.Subject{}, homes: map[fact.ID][]*tool.Subject{},
	}
	if request.Wait > 0 {
		s.deadline = time.Now().Add(request.Wait)
	}
	for _, r := range g.Repositories {
		if s.members = append(s.members, &member{Repository: r}); r.Commit != "" {
			j.Commits[r.Name] = r.Commit
		}
		if r.Behind != "" {
			j.Behind[r.Name] = r.Behind
		}
	}
	slices.SortFunc(s.members, func(a, b *member) int { return cmp.Compare(a.Name, b.Name) })
	return s, s.limitTo(s.inFull(path.Clean(j.Args.String("in"))))
}

// inFull spells out the repository's name at the start of a path, where that is only its end.
func (s *session) inFull(in string) string {
	if slices.ContainsFunc(s.members, func(m *member) bool { return pathname.Within(m.Name, in) || pathname.Within(in, m.Name) }) {
		return in
	}
	for end := len(in); end > 0; end = strings.LastIndexByte(in[:end], '/') {
		if m := s.called(in[:end]); m != nil {
			return m.Name + in[end:]
		}
	}
	return in
}

// limitTo takes a repository's name, a path after that, or the start of some names up to a slash.
func (s *session) limitTo(in string) error {
	var holder *member
	for _, m := range s.members {
		if in == "." || pathname.Within(m.Name, in) {
			m.in = "."
		} else if pathname.Within(in, m.Name) {
			holder = m // a later one has a longer name
		}
	}
	switch {
	case len(s.selected()) > 0:
	case holder != nil:
		holder.in = in[len(holder.Name)+1:]
	default:
		return tool.Usagef("--in %s names no repository; give a name such as %s, or a path after one", in, s.members[0].Name)
	}
	return nil
}

// selected returns the members that the answer is limited to.
func (s *session) selected() []*member {
	return slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return m.in == "" })
}

// named returns a member, or nil.
func (s *session) named(name string) *member {
	if i, ok := slices.BinarySearchFunc(s.members, name, func(m *member, name string) int { return cmp.Compare(m.Name, name) }); ok {
		return s.members[i]
	}
	return nil
}

// called returns the member that has a name or else the only one whose name ends so, or nil.
func (s *session) called(name string) *member {
	if m := s.named(name); m != nil {
		return m
	}
	if ending := slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return !strings.HasSuffix(m.Name, "/"+name) }); len(ending) == 1 {
		return ending[0]
	}
	return nil
}

// within reports whether a file is in the part that the answer is limited to. A
// dependency's symbol, which has no repository, is only where there is no limit.
func (s *session) within(repo, file string) bool {
	if m := s.named(repo); m != nil {
		return m.in != "" && pathname.Within(file, m.in)
	}
	return s.Args.String("in") == ""
}

// addressed takes the "@repository" off the end of a text, and returns the members that it leaves.
func (s *session) addressed(text string) (string, []*member) {
	text = strings.TrimSpace(text)
	for at := range len(text) {
		if text[at] == '@' && at > 0 && s.called(text[at+1:]) != nil {
			return strings.TrimSpace(text[:at]), []*member{s.called(text[at+1:])}
		}
	}
	return text, s.members
}

// each runs work for some members, a bounded number at a time.
func (s *session) each(members []*member, work func(i int, m *member)) {
	// Workers take members in turn, since growing a new stack costs as much as a small question.
	var next atomic.Int64
	worker := func() {
		for i := int(next.Add(1)) - 1; i < len(members); i = int(next.Add(1)) - 1 {
			work(i, members[i])
		}
	}
	var workers sync.WaitGroup
	for range min(s.parallel, len(members)) - 1 {
		workers.Go(worker)
	}
	worker()
	workers.Wait()
}

// passedOn returns the session's own request as one repository takes it, with other arguments.
func (s *session) passedOn(args tool.Args) tool.Request {
	request := tool.Request{Op: s.Op.Name, Args: maps.Clone(s.Args), JSON: true}
	for _, name := range []string{"in", "cursor", "require-complete", "mermaid"} {
		delete(request.Args, name)
	}
	maps.Copy(request.Args, args)
	return request
}

// send has a member answer a request within what is left of the session's time.
func (s *session) send(ctx context.Context, m *member, request tool.Request) tool.Response {
	switch {
	case m.failure != nil:
		return tool.Failure(m.failure)
	case m.Unavailable != "":
		return tool.Failure(fmt.Errorf("%s", m.Unavailable))
	case ctx.Err() != nil:
		return tool.Failure(ctx.Err())
	}
	if request.Env = s.env; s.Args.Bool("no-refresh") {
		request.Env = append(slices.Clip(s.env), "SEXTANT_NO_REFRESH=1")
	}
	if !s.deadline.IsZero() {
		request.Wait = max(time.Until(s.deadline), time.Millisecond)
	}
	return m.Ask(ctx, request)
}

// try reads a member's answer into result. A failure of the member's own also becomes a gap.
func (s *session) try(ctx context.Context, m *member, request tool.Request, result any) *tool.Error {
	response := s.send(ctx, m, request)
	if response.Error == nil {
		err := json.Unmarshal([]byte(response.Output), result)
		if err == nil {
			return nil
		}
		response = tool.Failure(err)
	}
	if response.Error.Code == tool.CodeFailed {
		s.giveUp(m, response.Error)
	}
	return response.Error
}

// ask is like try for a request that cannot be to blame, and reports whether there is a result.
func (s *session) ask(ctx context.Context, m *member, request tool.Request, result any) bool {
	err := s.try(ctx, m, request, result)
	if err != nil {
		s.giveUp(m, err)
	}
	return err == nil
}

func (s *session) giveUp(m *member, cause *tool.Error) {
	if m.failure == nil {
		m.failure = cause
		s.doubt(m, fact.Gap{Reason: "was not asked: " + cause.Message})
	}
}

// doubt makes a member's gaps the answer's.
func (s *session) doubt(m *member, gaps ...fact.Gap) {
	s.gapsMu.Lock()
	defer s.gapsMu.Unlock()
	for _, gap := range gaps {
		gap.Repo = m.Name
		s.Gaps = append(s.Gaps, gap)
	}
}

// blame returns the error of a request that no member took, and makes a gap of each other one.
func (s *session) blame(members []*member, errs []*tool.Error) error {
	i := slices.IndexFunc(errs, func(e *tool.Error) bool { return e != nil && e.Code != tool.CodeFailed })
	if i >= 0 && !slices.Contains(errs, nil) {
		return errs[i]
	}
	for i, err := range errs {
		if err != nil {
			s.giveUp(members[i], err)
		}
	}
	return nil
}

// notFound adds to the error for a name that nothing has the members that could have it.
func (s *session) notFound(err *tool.Error) *tool.Error {
	failed := slices.DeleteFunc(slices.Clone(s.members), func(m *member) bool { return m.failure == nil })
	if len(failed) > 0 {
		err.Message = fmt.Sprintf("%d of the repositories could not be asked (%s: %s); in the others, %s", len(failed), failed[0].Name, failed[0].failure.Message, err.Message)
	}
	if len(failed) == len(s.members) {
		return &tool.Error{Code: tool.CodeFailed, Message: fmt.Sprintf("no repository could be asked (%s: %s)", failed[0].Name, failed[0].failure.Message)}
	}
	return err
}
