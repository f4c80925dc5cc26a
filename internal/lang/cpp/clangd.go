package cpp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.lsp.dev/jsonrpc2"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/tags"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
)

// The versions of clangd that are looked for. Before the oldest, symbolInfo gives no places.
const oldestClangd, newestClangd = 16, 24

var clangdVersion = tags.Pattern(`version (\d+)`)

// clangd is also found under the numbered names that distributions give it.
func (l *layout) clangd() toolchain.Tool {
	tool := toolchain.Tool{
		Name: "clangd", Version: "22.1.0", Probe: []string{"--version"}, Conda: []string{"clang-tools=22.1.0", "clang-22=22.1.0"},
		Accept: func(output string) bool {
			m := append(clangdVersion().FindStringSubmatch(output), "", "")
			major, _ := strconv.Atoi(m[1]) // 0 for a copy that says no version
			return major >= oldestClangd
		},
	}
	for major := newestClangd; major >= oldestClangd && tool.Binary == ""; major-- {
		if _, err := l.host.Tools.LookPath("clangd-" + strconv.Itoa(major)); err == nil {
			tool.Binary = "clangd-" + strconv.Itoa(major)
		}
	}
	return tool
}

func (l *layout) Tools() []toolchain.Tool {
	if len(l.db.commands) == 0 {
		return nil
	}
	return []toolchain.Tool{l.clangd()}
}

func (l *layout) Indexers([]*fact.File) []lang.Indexer { return nil }

func (l *layout) Workspaces(lang.Declarations, *fact.File, *fact.Site) []string { return []string{"."} }

// clangdSettings spare the work that only an editor needs.
const clangdSettings = `Index:
  StandardLibrary: No
Diagnostics:
  UnusedIncludes: None
CompileFlags:
  Add: [-w, -ferror-limit=0, -fno-spell-checking]
`

func (l *layout) Server(ctx context.Context, _ string) (*lang.Server, error) {
	program, err := l.host.Tools.Ensure(ctx, l.clangd())
	if err != nil {
		return nil, err
	}
	home := filepath.Join(l.host.Scratch, languageName)
	if err = os.MkdirAll(filepath.Join(home, "clangd"), 0o700); err == nil {
		err = errors.Join(l.db.write(home), os.WriteFile(filepath.Join(home, "clangd", "config.yaml"), []byte(clangdSettings), 0o600))
	}
	if err != nil {
		return nil, fmt.Errorf("preparing to run clangd: %w; check that SEXTANT_HOME can be written to", err)
	}
	// Without --query-driver, clangd runs no program that the database names.
	cmd := l.host.Tools.Command(ctx, program.Path, "--compile-commands-dir="+home, "--background-index=false", "--clang-tidy=false",
		"--pch-storage=memory", "--log=error", "-j="+strconv.Itoa(runtime.GOMAXPROCS(0)))
	cmd.Dir, cmd.Env = home, append(cmd.Env, "XDG_CONFIG_HOME="+home)
	return &lang.Server{
		Config:  lspclient.Config{Name: "clangd", Cmd: cmd, Folders: []string{l.db.root}},
		Channel: &channel{root: l.db.root, users: map[string]int{}},
	}, nil
}

// mostIdle bounds the files kept open, each of which holds its compiled headers.
const mostIdle = 4

// channel asks clangd about a file's syntax tree alone.
type channel struct {
	root string

	mu sync.Mutex
	// users counts the questions under way in each open file, and idle lists
	// those with none, longest idle first.
	users map[string]int
	idle  []string
}

// CatchUp goes on only after edits to units: clangd answers from outdated
// headers while it compiles the new ones, and starts in no time.
func (c *channel) CatchUp(ctx context.Context, client *lspclient.Client, _ lang.Compiler, events []lspclient.FileEvent) bool {
	if slices.ContainsFunc(events, func(e lspclient.FileEvent) bool { return e.Kind != lspclient.Modified || isHeader(e.Path) }) {
		return false
	}
	// A unit may be included by another, and its own includes may have changed.
	return len(events) == 0 || c.closeIdle(ctx, client, 0) == nil
}

func (c *channel) closeIdle(ctx context.Context, client *lspclient.Client, keep int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for ; len(c.idle) > keep; c.idle = c.idle[1:] {
		delete(c.users, c.idle[0])
		if err := client.CloseFile(ctx, c.idle[0]); err != nil {
			return err
		}
	}
	return nil
}

// hold keeps a file open until release is called.
func (c *channel) hold(ctx context.Context, client *lspclient.Client, path, source string) (release func(), err error) {
	if err := c.closeIdle(ctx, client, mostIdle); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, open := c.users[path]; !open {
		if err := client.Open(ctx, path, languageName, source); err != nil {
			return nil, err
		}
	}
	c.users[path]++
	c.idle = slices.DeleteFunc(c.idle, func(p string) bool { return p == path })
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.users[path]--; c.users[path] == 0 {
			c.idle = append(c.idle, path)
		}
	}, nil
}

type object = map[string]any

// symbolInfo is an item of clangd's answer to textDocument/symbolInfo.
type symbolInfo struct {
	Name             string          `json:"name"`
	ContainerName    string          `json:"containerName"`
	USR              string          `json:"usr"`
	DeclarationRange json.RawMessage `json:"declarationRange"`
	DefinitionRange  json.RawMessage `json:"definitionRange"`
}

// Define gives each landing the compiler's qualified name as its Symbol.
func (c *channel) Define(ctx context.Context, session lang.Session, f *fact.File, offset int) ([]lang.Landing, error) {
	client, path := session.Client(), filepath.Join(c.root, f.Path)
	release, err := c.hold(ctx, client, path, f.Source)
	if err != nil {
		return nil, err
	}
	defer release()
	from, _ := f.SitesIn(fact.NewSpan(offset, offset+1))
	site, document := &f.Sites[from], object{"uri": lspclient.URI(path)}
	var symbols []symbolInfo
	if err := client.Call(ctx, "textDocument/symbolInfo", object{"textDocument": document, "position": position(f, offset)}, &symbols); err != nil {
		return nil, err
	}
	// A macro hides what it expands to, and an alias what it stands for.
	if i := slices.IndexFunc(symbols, func(s symbolInfo) bool { return strings.Contains(s.USR, "@macro@") }); i >= 0 {
		return c.defineMacro(ctx, session, f, site)
	}
	if site.Is(inTemplate) && site.Role == fact.RoleCall && !site.Is(fact.Member) {
		if dependent, err := isDependent(ctx, client, document, f, site); dependent || err != nil {
			return nil, err
		}
	}
	var landings []lang.Landing
	for _, symbol := range symbols {
		if name, _, _ := strings.Cut(strings.TrimPrefix(symbol.Name, "~"), "<"); name != site.Name {
			continue
		}
		// A type is declared where it is defined; all else where it is first declared.
		place := symbol.DeclarationRange
		if !strings.Contains(symbol.USR, "@F@") && len(symbol.DefinitionRange) > 0 {
			place = symbol.DefinitionRange
		}
		landing := lang.Landing{Foreign: true}
		if at, _ := lspclient.DecodeLocations(place); len(at) > 0 { // a builtin is nowhere
			landing = session.Land(at[0])
		}
		landing.Symbol = qualifiedName(symbol)
		landings = append(landings, landing)
	}
	return landings, nil
}

func (c *channel) defineMacro(ctx context.Context, session lang.Session, f *fact.File, site *fact.Site) ([]lang.Landing, error) {
	locations, err := session.Client().Definition(ctx, filepath.Join(c.root, f.Path), lang.Position(f, site.Start))
	landing := lang.Landing{Foreign: true}
	if len(locations) > 0 {
		landing = session.Land(locations[0])
	}
	landing.Symbol = site.Name
	return []lang.Landing{landing}, err
}

// isDependent reports whether a call's function is chosen only when its template
// is instantiated, perhaps among some that are not declared yet.
func isDependent(ctx context.Context, client *lspclient.Client, document object, f *fact.File, site *fact.Site) (bool, error) {
	var node struct {
		Kind string `json:"kind"`
	}
	at := object{"start": position(f, site.Start), "end": position(f, site.End)}
	err := client.Call(ctx, "textDocument/ast", object{"textDocument": document, "range": at}, &node)
	if _, refused := errors.AsType[*jsonrpc2.Error](err); refused {
		return true, nil
	}
	return node.Kind == "UnresolvedLookup", err
}

func position(f *fact.File, offset int) object {
	at := lang.Position(f, offset)
	return object{"line": at.Line, "character": at.Character}
}

// qualifiedName is empty for a namespace, and for what is local to a function or a template.
func qualifiedName(symbol symbolInfo) string {
	parts := strings.Split(symbol.USR, "@")
	isLocal := len(parts) > 1 && parts[1] != "" && parts[1][0] >= '0' && parts[1][0] <= '9'
	if symbol.USR == "" || isLocal || len(parts) > 2 && (parts[len(parts)-2] == "N" || parts[len(parts)-2] == "NA") {
		return ""
	}
	return strings.TrimSuffix(symbol.ContainerName, "::") + "::" + symbol.Name
}
