package daemon

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/internal/tool"
)

// A connection carries one call, then frames up to the one with the response. Each is a line of
// JSON. A client cancels by closing the connection; a daemon that closes it means "ask my successor".
//
// Clients and daemons of different releases meet here, so fields may be added but never changed.

// heartbeat is how often a daemon shows that it is alive while it works on a request.
var heartbeat = time.Second

// missedBeats is how many heartbeats may fail to come before a daemon counts as frozen.
const missedBeats = 20

// MaxCallSize is the size in bytes of the largest call that a daemon reads. It is
// more than a command line or an MCP request can come to, with every byte escaped.
const MaxCallSize = 32 << 20

var errFrozen = errors.New("the daemon is frozen")

type call struct {
	// Stop asks the daemon to end. Nothing else is then read.
	Stop    bool         `json:"stop,omitempty"`
	Request tool.Request `json:"request"`
	// Build identifies the program that the client would start as a daemon.
	Build build `json:"build"`
	// MayReplace asks a daemon that is unsuited to the request to make way.
	MayReplace bool `json:"may_replace,omitempty"`
}

// A frame with nothing set is a heartbeat.
type frame struct {
	Progress *tool.Progress `json:"progress,omitempty"`
	Response *tool.Response `json:"response,omitempty"`
	// OutputSize counts the bytes after this line that are the response's output. An export can be
	// huge, and source need not be UTF-8, so it is not sent as JSON.
	OutputSize int64 `json:"output_size,omitempty"`
	// Unwritable says that the store can't be written, so the client should make a temporary one.
	Unwritable bool `json:"unwritable,omitempty"`
}

func writeLine(w io.Writer, value any) error { return json.NewEncoder(w).Encode(value) }

func readLine(r *bufio.Reader, value any) error {
	line, err := r.ReadBytes('\n')
	if err != nil {
		return err
	}
	return json.Unmarshal(line, value)
}

func writeFrame(w io.Writer, f frame) error {
	if f.Response == nil {
		return writeLine(w, f)
	}
	response, output := *f.Response, f.Response.Output
	response.Output = ""
	if err := writeLine(w, frame{Response: &response, OutputSize: int64(len(output))}); err != nil {
		return err
	}
	_, err := io.WriteString(w, output)
	return err
}

func readFrame(r *bufio.Reader) (frame, error) {
	var f frame
	if err := readLine(r, &f); err != nil || f.Response == nil {
		return f, err
	}
	var output strings.Builder
	_, err := io.CopyN(&output, r, f.OutputSize)
	f.Response.Output = output.String()
	return f, err
}

// patientReader fails with errFrozen when heartbeats stop. It counts short waits rather than making
// one long one, so that a client that was itself suspended doesn't blame the daemon.
type patientReader struct{ conn net.Conn }

func (p patientReader) Read(b []byte) (int, error) {
	for range missedBeats {
		_ = p.conn.SetReadDeadline(time.Now().Add(heartbeat)) // on a closed connection, Read fails too
		if n, err := p.conn.Read(b); !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
	}
	return 0, errFrozen
}
