// Package typescript takes the truth from the TypeScript compiler's API, by
// building and running the program in the folder below.
package typescript

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/bench/internal/program"
	"github.com/sextant-nav/sextant/bench/internal/repo"
	"github.com/sextant-nav/sextant/bench/internal/truth"
)

//go:embed program/*.ts program/package.json program/tsconfig.json
var source embed.FS

var suffixes = []string{".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"}

// Compiler asks TypeScript.
var Compiler = truth.Compiler{Language: "ts", Suffixes: suffixes, Source: source, Ask: ask}

func ask(ctx context.Context, r *repo.Repo) (*truth.Truth, error) {
	dir, err := build(ctx)
	if err != nil {
		return nil, err
	}
	all := r.Ending(suffixes...)
	files := slices.DeleteFunc(slices.Clone(all), func(file string) bool { return minified(r.Path(file)) })
	request, err := json.Marshal(map[string]any{"root": r.Root, "files": files, "json": append([]string{}, r.Ending(".json")...)})
	if err != nil {
		return nil, err
	}
	cmd := program.Command(ctx, r.Root, nil, "node", "--max-old-space-size=8192", filepath.Join(dir, "dist", "main.js"))
	cmd.Stdin = bytes.NewReader(request)
	out, err := program.Output(cmd)
	if err != nil {
		return nil, err
	}
	t := &truth.Truth{}
	if err := json.Unmarshal(out, t); err != nil {
		return nil, err
	}
	t.LeftOut = append(t.LeftOut, "calls of members of unnamed types, of destructured parameters and through casts")
	t.NoteUnread(all, "that are minified")
	return t, nil
}

func minified(file string) bool {
	text, _ := os.ReadFile(file)
	return strings.Contains(filepath.Base(file), ".min.") || len(text) > 250*(1+bytes.Count(text, []byte("\n")))
}

// build compiles the program once for each version of its source.
func build(ctx context.Context) (string, error) {
	files, err := fs.Sub(source, "program")
	if err != nil {
		return "", err
	}
	version, err := repo.Hash(files, nil)
	if err != nil {
		return "", err
	}
	return program.Cached("typescript-"+version, func(dir string) error {
		if err := os.CopyFS(dir, files); err != nil {
			return err
		}
		if err := program.NpmInstall(ctx, dir); err != nil {
			return err
		}
		_, err := program.Output(program.Command(ctx, dir, nil, "node", "node_modules/typescript/bin/tsc"))
		return err
	})
}
