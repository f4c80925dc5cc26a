package checker

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
)

// ClassicTool is typescript-language-server with the compiler that it runs.
var ClassicTool = toolchain.Tool{
	Name: "typescript-language-server", Version: "5.3.0", Probe: []string{"--version"},
	NPM: []string{"typescript-language-server@5.3.0", "typescript@5.9.3"},
	// Older ones cannot pass a request on to tsserver.
	Accept: regexp.MustCompile(`^(4\.[4-9]|[5-9]\.)`).MatchString,
}

//go:embed plugin.cjs
var plugin string

const pluginName = "sextant"

// Classic describes typescript-language-server. scratch is a folder for it alone.
func Classic(ctx context.Context, tools *toolchain.Manager, root, scratch string, programs *project.Set) (*lang.Server, error) {
	program, tsserver, err := findClassic(ctx, tools)
	if err != nil {
		return nil, err
	}
	// A plugin loads with the first project, so an empty one is opened.
	home := filepath.Join(scratch, "plugin")
	for name, text := range map[string]string{
		"node_modules/" + pluginName + "/index.js": plugin,
		"package.json":  `{"type": "commonjs"}`,
		"tsconfig.json": `{"compilerOptions": {"noLib": true, "types": []}, "files": ["empty.ts"]}`,
		"empty.ts":      "",
	} {
		file := filepath.Join(home, name)
		if err = os.MkdirAll(filepath.Dir(file), 0o700); err == nil {
			err = os.WriteFile(file, []byte(text), 0o600)
		}
		if err != nil {
			return nil, fmt.Errorf("writing a plugin for tsserver: %w; check that SEXTANT_HOME can be written", err)
		}
	}
	channel, err := newChannel(&classic{empty: filepath.Join(home, "empty.ts")}, root, filepath.Join(scratch, "programs"), programs)
	if err != nil {
		return nil, err
	}
	cmd := tools.Command(ctx, program.Path, "--stdio")
	cmd.Dir = home
	return &lang.Server{Channel: channel, Config: lspclient.Config{
		Name: ClassicTool.Name, Cmd: cmd, Folders: []string{home}, Loading: noticeExit,
		Options: map[string]any{
			"disableAutomaticTypingAcquisition": true,
			"maxTsServerMemory":                 8192,
			"plugins":                           []map[string]string{{"name": pluginName, "location": home}},
			"preferences":                       map[string]string{"includePackageJsonAutoImports": "off"},
			"tsserver":                          map[string]string{"path": tsserver, "useSyntaxServer": "never"},
		},
	}}, nil
}

// findClassic passes over a server on PATH that has no suitable compiler beside it.
func findClassic(ctx context.Context, tools *toolchain.Manager) (program toolchain.Program, tsserver string, err error) {
	tool := ClassicTool
	for _, tool.Private = range []bool{false, true} {
		if program, err = tools.Ensure(ctx, tool); err != nil {
			return program, "", err
		}
		if tsserver = compilerBeside(program.Path); tsserver != "" {
			return program, tsserver, nil
		}
	}
	return program, "", nil // the user named this server, and it has to find its own
}

var suitableVersion = regexp.MustCompile(`"version":\s*"(5\.[4-9]|6)\.`)

func compilerBeside(program string) string {
	program, _ = filepath.EvalSymlinks(program) // "" if it is gone
	for dir := filepath.Dir(program); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folder := filepath.Join(dir, "node_modules", "typescript")
		if manifest, _ := os.ReadFile(filepath.Join(folder, "package.json")); suitableVersion.Match(manifest) {
			return filepath.Join(folder, "lib", "tsserver.js")
		}
	}
	return ""
}

// noticeExit ends a server that outlives its tsserver, and would answer nothing for ever.
func noticeExit(method string, params json.RawMessage, s *lspclient.State) {
	if method == "window/logMessage" && strings.Contains(string(params), "[tsserver] Exited") {
		s.Fatal = "tsserver exited"
	}
}

// classic speaks to the plugin.
type classic struct{ empty string }

func (c *classic) call(ctx context.Context, client *lspclient.Client, command string, args map[string]any) ([][]place, error) {
	if err := client.Open(ctx, c.empty, "typescript", ""); err != nil {
		return nil, err
	}
	var raw json.RawMessage
	params := map[string]any{"command": "typescript.tsserverRequest", "arguments": []any{pluginName + "/" + command, args}}
	if err := client.Call(ctx, "workspace/executeCommand", params, &raw); err != nil {
		return nil, brief(err)
	}
	var response struct {
		Success bool
		Body    [][]place
	}
	if err := json.Unmarshal(raw, &response); err != nil || !response.Success {
		return nil, fmt.Errorf("tsserver did not answer (%.100s); ask again, or run `sextant doctor`", raw)
	}
	return response.Body, nil
}

func (c *classic) changed(ctx context.Context, client *lspclient.Client, paths []string) error {
	_, err := c.call(ctx, client, "changed", map[string]any{"paths": paths})
	return err
}

func (c *classic) unload(ctx context.Context, client *lspclient.Client, config string) error {
	_, err := c.call(ctx, client, "unload", map[string]any{"config": config})
	return err
}

func (c *classic) ask(ctx context.Context, client *lspclient.Client, config, file string, questions []question) ([][]place, error) {
	return c.call(ctx, client, "ask", map[string]any{"config": config, "path": file, "questions": questions})
}
