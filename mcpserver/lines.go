package mcpserver

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// boundedLines passes on the lines of its input up to [MaxRequestSize]. It drops
// a longer one without holding it, and answers it with an error.
type boundedLines struct {
	in *bufio.Reader
	// rest is what has yet to be read of the present line, and err what follows it.
	rest []byte
	err  error

	mu  sync.Mutex
	out io.Writer
}

func (l *boundedLines) Read(p []byte) (int, error) {
	for len(l.rest) == 0 {
		if l.err != nil {
			return 0, l.err
		}
		l.next()
	}
	n := copy(p, l.rest)
	l.rest = l.rest[n:]
	return n, nil
}

func (l *boundedLines) next() {
	size := 0
	for l.err = bufio.ErrBufferFull; errors.Is(l.err, bufio.ErrBufferFull); {
		var part []byte
		part, l.err = l.in.ReadSlice('\n')
		if size += len(part); size <= MaxRequestSize {
			l.rest = append(l.rest, part...)
		}
	}
	if size > MaxRequestSize {
		l.rest = nil
		// A failed write fails again for the next answer, which reports it.
		_, _ = fmt.Fprintf(l, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"a request may be at most %d MiB"}}`+"\n",
			mcp.INVALID_REQUEST, MaxRequestSize>>20)
	}
}

// Write keeps the server's messages, each of which is one write, apart from the refusals.
func (l *boundedLines) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.out.Write(p)
}
