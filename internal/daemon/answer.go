package daemon

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"time"

	"github.com/sextant-nav/sextant/internal/tool"
)

// serve answers the one call of a connection.
func (s *server) serve(conn net.Conn) {
	defer func() { _ = conn.Close() }()
	// A client that neither writes nor reads must not hold up the daemon's end.
	defer context.AfterFunc(s.ctx, func() { _ = conn.SetDeadline(time.Now().Add(time.Second)) })()
	var c call
	if writeFrame(conn, frame{}) != nil || readLine(bufio.NewReader(io.LimitReader(conn, MaxCallSize)), &c) != nil {
		return
	}
	if c.Stop {
		s.end(errStopped)
		_ = writeFrame(conn, frame{Response: &tool.Response{}})
		return
	}
	if !s.admit(c) {
		return
	}

	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, conn) // returns when the client goes
		cancel()
	}()
	var last frame
	forward(
		func(progress func(tool.Progress)) { last = s.answer(ctx, c.Request, progress) },
		func(p *tool.Progress) { _ = writeFrame(conn, frame{Progress: p}) }, // fails only if the client went
	)
	// Before the client has its answer, so that its next request finds the daemon free.
	s.release()

	// What was answered while the daemon was ending may have been cut short by that.
	if cause := context.Cause(s.ctx); errors.Is(cause, errStopped) {
		// Were the client to ask a successor, stop would have stopped nothing.
		last = frame{Response: new(tool.Failure(cause))}
	} else if cause != nil {
		return
	}
	_ = writeFrame(conn, last)
	s.endIfUseless()
}

// admit counts a request in, or else ends the daemon so that the client starts a better one.
func (s *server) admit(c call) bool {
	reason, urgent := s.profile.unsuitedTo(c, s.owner.tools())
	s.mu.Lock()
	defer s.mu.Unlock()
	if reason != "" && c.MayReplace && (urgent || s.active == 0) {
		s.end(errors.New(reason))
	}
	if s.ctx.Err() != nil {
		return false
	}
	s.active++
	return true
}

func (s *server) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active--
	s.lastUsed = time.Now()
}

// endIfUseless ends a daemon that has no index open.
func (s *server) endIfUseless() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.active == 0 && s.owner.opened() == nil {
		s.end(errors.New("the index could not be opened"))
	}
}

// answer runs a request and returns the last frame of its connection.
func (s *server) answer(ctx context.Context, request tool.Request, progress func(tool.Progress)) frame {
	index, err := s.owner.open(progress)
	switch {
	case isUnwritable(err):
		return frame{Unwritable: true}
	case err != nil:
		return frame{Response: new(tool.Failure(err))}
	}
	return frame{Response: new(index.Do(ctx, request, progress))}
}
