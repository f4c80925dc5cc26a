package checker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"go.lsp.dev/jsonrpc2"

	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/lang/typescript/project"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
)

// NativeTool is TypeScript 7. Its API is not stable, so no other version will do.
var NativeTool = toolchain.Tool{
	Name: "typescript", Version: "7.1.2", Binary: "tsc", Probe: []string{"--version"}, Private: true,
	NPM: []string{"typescript@7.1.2"},
}

// The flags of symbols and types in that version.
const (
	aliasSymbol = 1 << 21
	unionType   = 1 << 27
)

// Native describes TypeScript 7's API server, which is framed like a language
// server. scratch is a folder for it alone.
func Native(ctx context.Context, tools *toolchain.Manager, root, scratch string, programs *project.Set) (*lang.Server, error) {
	program, err := tools.Ensure(ctx, NativeTool)
	if err != nil {
		return nil, err
	}
	// The program on top is a script for Node.js that only finds this one.
	if found, _ := filepath.Glob(filepath.Join(program.Prefix, "node_modules/@typescript/typescript-*/lib/tsc")); program.Prefix != "" && len(found) == 1 {
		program.Path = found[0]
	}
	n := &native{projects: map[string]int{}, fresh: map[string]bool{}, trees: map[string]tree{}}
	channel, err := newChannel(n, root, filepath.Join(scratch, "programs"), programs)
	if err != nil {
		return nil, err
	}
	// Where case is ignored it would report paths in lower case.
	cmd := tools.Command(ctx, program.Path, "--api", "--async", "--cwd", scratch, "--useCaseSensitiveFileNames=true")
	return &lang.Server{Channel: channel, Config: lspclient.Config{Name: "tsc", Cmd: cmd}}, nil
}

// native holds one snapshot of the API server.
type native struct {
	snapshot int
	// projects holds the handles of the loaded programs, by config.
	projects map[string]int
	// fresh holds the configs whose programs have seen every change.
	fresh map[string]bool
	// trees are by the part of a node's handle that names a version of a file.
	trees map[string]tree
}

type arguments = map[string]any

func call(ctx context.Context, client *lspclient.Client, method string, args arguments, result any) error {
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	var raw json.RawMessage
	if err := client.Call(ctx, method, json.RawMessage(encoded), &raw); err != nil || result == nil || len(raw) == 0 {
		return brief(err)
	}
	return json.Unmarshal(raw, result)
}

// brief cuts the stack trace from a compiler's refusal, and hides that it is one:
// it must not pass for "this name is defined nowhere".
func brief(err error) error {
	if _, refused := errors.AsType[*jsonrpc2.Error](err); refused {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return fmt.Errorf("%.300s; ask again, or run `sextant index --via lsp`", first)
	}
	return err
}

// update moves to a new snapshot.
func (n *native) update(ctx context.Context, client *lspclient.Client, changes arguments) error {
	var next struct {
		Snapshot int
		Projects []struct {
			ConfigFileName string
			Handle         int
		}
	}
	method, args := "createSnapshot", changes
	if n.snapshot != 0 {
		method, args = "updateSnapshot", arguments{"snapshot": n.snapshot, "changes": changes}
	}
	if err := call(ctx, client, method, args, &next); err != nil {
		return err
	}
	for _, p := range next.Projects {
		n.projects[p.ConfigFileName] = p.Handle
	}
	old := n.snapshot
	if n.snapshot = next.Snapshot; old == 0 {
		return nil
	}
	return call(ctx, client, "release", arguments{"snapshot": old}, nil)
}

func (n *native) changed(ctx context.Context, client *lspclient.Client, paths []string) error {
	if n.snapshot == 0 {
		return nil
	}
	clear(n.fresh)
	for key := range n.trees {
		for _, path := range paths {
			if strings.HasSuffix(key, path) {
				delete(n.trees, key)
			}
		}
	}
	return n.update(ctx, client, arguments{"fileNotifications": arguments{"changed": paths}})
}

func (n *native) unload(ctx context.Context, client *lspclient.Client, config string) error {
	delete(n.projects, config)
	delete(n.fresh, config)
	return n.update(ctx, client, arguments{"closeProjects": []string{config}})
}

func (n *native) ask(ctx context.Context, client *lspclient.Client, config, file string, questions []question) ([][]place, error) {
	if !n.fresh[config] {
		changes := arguments{"openProjects": []string{config}}
		if n.projects[config] != 0 {
			changes = arguments{"ensurePrograms": []string{config}}
		}
		if err := n.update(ctx, client, changes); err != nil {
			return nil, err
		}
		n.fresh[config] = true
	}
	positions := make([]int, len(questions))
	for i, q := range questions {
		positions[i] = q.Offset
	}
	p := &inquiry{native: n, ctx: ctx, client: client, project: n.projects[config]}
	var symbols []*symbol
	p.call("getSymbolsAtPositions", arguments{"file": file, "positions": positions}, &symbols)
	answers := make([][]place, len(symbols))
	for i, at := range symbols {
		for _, s := range p.meant(at, questions[i]) {
			answers[i] = append(answers[i], p.places(s)...)
		}
	}
	return answers, p.err
}

type symbol struct {
	Reference    json.RawMessage
	Flags        int
	Declarations []handle
}

type checkedType struct{ ID, Flags int }

// inquiry is a series of calls about one program, which stops at the first error.
type inquiry struct {
	*native
	ctx     context.Context
	client  *lspclient.Client
	project int
	err     error
}

func (p *inquiry) call(method string, args arguments, result any) {
	if p.err == nil {
		args["snapshot"], args["project"] = p.snapshot, p.project
		p.err = call(p.ctx, p.client, method, args, result)
	}
}

// meant returns the symbols that a question is about, given the one at its position.
func (p *inquiry) meant(at *symbol, q question) []*symbol {
	if at == nil || q.Mode == plain || len(at.Declarations) == 0 {
		return []*symbol{at}
	}
	own := at.Declarations[0]
	switch nodes := p.tree(own); {
	case q.Mode == shorthand:
		var value *symbol
		p.call("getShorthandAssignmentValueSymbol", arguments{"location": own}, &value)
		return []*symbol{value}
	case q.Mode == contextual:
		return p.expected(nodes.parent(own), q.Name)
	case nodes.kind(own.index()) == bindingElement && nodes.holds(own.index(), q.Offset) && at.Flags&aliasSymbol == 0:
		var whole checkedType
		p.call("getTypeAtLocation", arguments{"location": nodes.parent(own)}, &whole)
		p.call("getNonNullableType", arguments{"objectId": whole.ID}, &whole)
		return []*symbol{p.property(whole, q.Name)}
	}
	return []*symbol{at}
}

// expected returns the members of a name in the types that are expected of a literal.
func (p *inquiry) expected(literal handle, name string) []*symbol {
	var expected *checkedType
	if p.tree(literal).kind(literal.index()) == objectLiteral {
		p.call("getContextualType", arguments{"location": literal}, &expected)
	}
	if expected == nil {
		return nil
	}
	options := []checkedType{*expected}
	if expected.Flags&unionType != 0 {
		p.call("getTypesOfType", arguments{"objectId": expected.ID}, &options)
	}
	var members []*symbol
	for _, option := range options {
		members = append(members, p.property(option, name))
	}
	return members
}

func (p *inquiry) property(of checkedType, name string) (found *symbol) {
	p.call("getPropertyOfType", arguments{"type": of.ID, "name": name}, &found)
	return found
}

func (p *inquiry) places(s *symbol) []place {
	if s != nil && s.Flags&aliasSymbol != 0 {
		var aliased *symbol
		p.call("getAliasedSymbol", arguments{"symbol": s.Reference}, &aliased)
		s = aliased
	}
	if s == nil {
		return nil
	}
	var places []place
	for _, d := range s.Declarations {
		if nodes := p.tree(d); nodes.kind(d.index()) != indexSignature {
			places = append(places, place{Path: d.path(), End: nodes.nameEnd(d.index()), Size: nodes.end(rootNode)})
		}
	}
	return places
}

func (p *inquiry) tree(of handle) tree {
	nodes, ok := p.trees[of.file()]
	if !ok {
		var encoded struct{ Data []byte }
		if p.call("getSourceFile", arguments{"file": of.path()}, &encoded); p.err == nil {
			nodes = decodeTree(encoded.Data)
			p.trees[of.file()] = nodes
		}
	}
	return nodes
}
