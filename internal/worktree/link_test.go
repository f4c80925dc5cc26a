package worktree

import (
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func linkRules(name string) LinkRule {
	return map[string]LinkRule{
		".go": {Needed: true, Follow: true},
		".rs": {Needed: true, Follow: true, FollowFolders: true},
		".ts": {Needed: true},
	}[path.Ext(name)]
}

func (p project) link(name, target string) {
	p.Helper()
	p.check(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.check(os.Symlink(target, p.path(name)))
}

func (p project) expectRead(tree *Tree, name, want string, refusal error) {
	p.Helper()
	if text, err := tree.Read(name); string(text) != want || !cmp.Equal(err, refusal, cmpopts.EquateErrors()) {
		p.Errorf("Read(%q) = %q, %v; want %q, %v", name, text, err, want, refusal)
	}
}

func TestLinksAreFollowedOrNamed(t *testing.T) {
	scanningAndWatching(t, func(t *testing.T, o Options) {
		p := newProject(t, "a/a.ts", "a/m.rs", "src/lib.rs", "gen/x.go", "node_modules/x/x.ts")
		p.write(".gitignore", "gen/\nunwanted/\n")
		p.write("a/a.go", "first")
		p.write(p.home+"/out/o.go", "secret")
		p.write(p.home+"/cache/CACHEDIR.TAG", "")
		for name, target := range map[string]string{
			"b/relative.go": "../a/a.go", "b/absolute.go": p.path("a/a.go"), "b/chain.go": "relative.go",
			"b/alias.ts": "../a/a.ts", "b/folder": "../a", "src/module": "../a",
			"out.go": p.home + "/out/o.go", "ignored.go": "gen/x.go", "out.txt": p.home + "/out/o.go",
			"outside": p.home + "/out", "generated": "gen",
			".tool": p.home + "/out", "unwanted": p.home + "/out", "target": p.home + "/cache", "dependency": "node_modules/x",
			"self": ".", "up": "..", "src/around": "..", "loop": "loop", "dangling.go": "gen/later.go",
		} {
			p.link(name, target)
		}
		o.Links = linkRules
		tree := p.open(o)
		p.expect(tree, ".gitignore a/a.go a/a.ts a/m.rs b/absolute.go b/chain.go b/relative.go ignored.go out.go src/lib.rs src/module/m.rs")
		if diff := cmp.Diff(map[string]error{"outside": errLeadsOut, "generated": errLeadsIgnored}, tree.Unreadable(), cmpopts.EquateErrors()); diff != "" {
			t.Error(diff)
		}
		p.expectRead(tree, "b/absolute.go", "first", nil)
		p.expectRead(tree, "out.go", "", errLeadsOut)
		p.expectRead(tree, "ignored.go", "", errLeadsIgnored)

		p.write("a/a.go", "second")
		p.write("gen/later.go", "")
		changed, _, err := tree.Changes()
		p.check(err)
		if _, ok := changed["b/chain.go"]; !ok || !tree.Has("dangling.go") {
			t.Errorf("after its target was written, a link is not among %v", changed)
		}
		p.write("a/.gitignore", "a.go\n")
		_, _, err = tree.Changes()
		p.check(err)
		p.expectRead(tree, "b/relative.go", "", errLeadsIgnored)
	})
}

func TestRelativeKnowsTheRootByAnyWay(t *testing.T) {
	p := newProject(t, "a/b.go")
	p.link(p.home+"/way", p.root)
	p.link("out", p.home)
	tree := p.open(Options{})
	for given, want := range map[string]string{
		p.root: "", p.path("a/b.go"): "a/b.go", p.home + "/way/a/b.go:3": "a/b.go:3", p.path("out/x"): "out/x",
		p.root + "2/a": p.root + "2/a", p.home: p.home, "a/b.go": "a/b.go",
	} {
		if got := tree.Relative(given); got != want {
			t.Errorf("Relative(%q) = %q, want %q", given, got, want)
		}
	}
}

func TestSecretsAreIgnoredUnlessWanted(t *testing.T) {
	p := newProject(t, ".env", ".env.example", "a/.env.local", "a/.env.test.local", "b/.env")
	tree := p.open(Options{})
	p.expect(tree, ".env.example")
	p.write("b/.gitignore", "!.env\n")
	p.git("init", "-q")
	p.git("add", ".env")
	p.expect(tree, ".env .env.example b/.env b/.gitignore")
}
