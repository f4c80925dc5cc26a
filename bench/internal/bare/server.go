package bare

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"
	"sync/atomic"
	"unicode/utf16"

	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

// Server is a language server.
type Server struct {
	program executable
	options object
	// loads is set if the server's answers are empty until it says that it is quiescent.
	loads bool
}

func (s Server) String() string { return cmp.Or(s.program.npm, s.program.name) }

func (s Server) start(ctx context.Context, r *repo.Repo) (*connection, error) {
	cmd, err := s.program.command(ctx, r.Root)
	if err != nil {
		return nil, err
	}
	c, err := connect(cmd)
	if err != nil {
		return nil, err
	}
	params := object{
		"processId": os.Getpid(), "rootUri": fileURI(r.Root),
		"workspaceFolders": []object{{"uri": fileURI(r.Root), "name": r.Name}},
		"capabilities":     object{"experimental": object{"serverStatusNotification": true}},
	}
	if s.options != nil {
		params["initializationOptions"] = s.options
	}
	if _, err := c.call(ctx, "initialize", params); err != nil {
		c.close()
		return nil, err
	}
	c.notify("initialized", object{})
	if s.loads {
		select {
		case <-c.quiet:
		case <-c.ended: // the first call says so
		}
	}
	return c, nil
}

var languageIDs = map[string]string{
	".go": "go", ".rs": "rust", ".ts": "typescript", ".mts": "typescript", ".cts": "typescript",
	".tsx": "typescriptreact", ".jsx": "javascriptreact",
}

func (c *connection) open(file, text string) {
	c.notify("textDocument/didOpen", object{"textDocument": object{
		"uri": fileURI(file), "languageId": cmp.Or(languageIDs[path.Ext(file)], "javascript"), "version": 1, "text": text,
	}})
}

// position is the place in a line, counted from 1, that follows the text before.
func position(file string, line int, before []rune) object {
	return object{
		"textDocument": object{"uri": fileURI(file)},
		"position":     object{"line": line - 1, "character": len(utf16.Encode(before))},
	}
}

var callPattern = regexp.MustCompile(`[\pL_$][\pL\pN_$]*\(`)

// Resolve asks for the definition of every name that a parenthesis follows,
// which is the least that call edges need.
func (s Server) Resolve(ctx context.Context, r *repo.Repo, files []string) error {
	c, err := s.start(ctx, r)
	if err != nil {
		return err
	}
	defer c.close()
	var answered atomic.Bool
	for _, file := range files {
		text, err := os.ReadFile(r.Path(file))
		if err != nil {
			return err
		}
		if !s.loads {
			c.open(r.Path(file), string(text))
		}
		var group errgroup.Group
		group.SetLimit(64)
		for n, line := range strings.Split(string(text), "\n") {
			for _, match := range callPattern.FindAllStringIndex(line, -1) {
				group.Go(func() error {
					result, err := c.call(ctx, "textDocument/definition", position(r.Path(file), n+1, []rune(line[:match[0]])))
					if len(result) > len("null") {
						answered.Store(true)
					}
					return err
				})
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	if !answered.Load() {
		return fmt.Errorf("%s resolved no name", s)
	}
	return nil
}

// References returns the lines that the server gives as a function's
// references. Those of the files that spell its name are opened first, since a
// server searches only the projects that it has loaded.
func (s Server) References(ctx context.Context, r *repo.Repo, files []string, function truth.Function) ([]truth.Place, error) {
	c, err := s.start(ctx, r)
	if err != nil {
		return nil, err
	}
	defer c.close()
	for _, file := range files {
		if text, err := os.ReadFile(r.Path(file)); err == nil && strings.Contains(string(text), function.Name) {
			c.open(r.Path(file), string(text))
		}
	}
	params := position(r.Path(function.Path), function.Line, []rune(r.Line(function.Path, function.Line))[:function.Column-1])
	params["context"] = object{"includeDeclaration": false}
	result, err := c.call(ctx, "textDocument/references", params)
	if err != nil {
		return nil, err
	}
	var locations []struct {
		URI   string
		Range struct{ Start struct{ Line int } }
	}
	if err := json.Unmarshal(result, &locations); err != nil {
		return nil, fmt.Errorf("reading the references of %s: %w", s, err)
	}
	var places []truth.Place
	for _, location := range locations {
		if uri, err := url.Parse(location.URI); err == nil {
			if file, ok := r.Rel(uri.Path); ok {
				places = append(places, truth.Place{Path: file, Line: location.Range.Start.Line + 1})
			}
		}
	}
	return places, nil
}
