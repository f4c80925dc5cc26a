package worktree

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDiffsAndPatches(t *testing.T) {
	const committed = `git init -q -b main; printf '1\n2\n3\n4\n5\n' > a.go; printf '\0\1' > logo.png; echo .env > .gitignore; git add -A; git commit -qm 1; `
	const five = "1\n2\n3\n4\n5\n"
	const submodule = committed + `git clone -q . .git/origin; git -c protocol.file.allow=always submodule -q add "$PWD/.git/origin" sub; git commit -qm 2; `
	const grownInside = submodule + "echo 6 >> sub/a.go; git -C sub commit -qam 2; "
	inside := []Edit{{"sub/a.go", "sub/a.go", five, five + "6\n", ""}}
	// odd has a name that git quotes, and a mark, Latin-1 and CRLF in it.
	const odd = committed + `printf '\357\273\2771\r\n\351\r\n' > 'é "b".go'; git add -A; git commit -qm 2; printf '3\r\n' >> 'é "b".go'; `
	oddGrown := []Edit{{`é "b".go`, `é "b".go`, "1\n\xe9\n", "1\n\xe9\n3\n", ""}}
	const excluded = committed + "mkdir left; cp a.go left; git add -A; git commit -qm 2; echo 6 >> left/a.go; "
	unshown := []Edit{{OldPath: "left/a.go", Path: "left/a.go"}}
	grown := []Edit{{"a.go", "a.go", five, five + "6\n", ""}}
	for name, c := range map[string]struct {
		script, root, patch, refusal string
		options                      DiffOptions
		want                         []Edit
	}{
		"empty":             {script: committed},
		"ignored":           {script: committed + "echo secret > .env"},
		"line endings only": {script: committed + `printf '1\r\n2\r\n3\r\n4\r\n5\r\n' > a.go`},
		"CRLF":              {script: committed + `printf '1\r\n2\r\n3\r\n4\r\n5\r\n6\r\n' > a.go`, want: grown},
		"renamed":           {script: committed + "git mv a.go 'é b.go'", want: []Edit{{"a.go", "é b.go", five, five, ""}}},
		"deleted and new":   {script: committed + "rm a.go; echo b > b.go", want: []Edit{{"a.go", "", five, "", ""}, {"", "b.go", "", "b\n", ""}}},
		"binary":            {script: committed + `printf '\0\2' > logo.png`, want: []Edit{{"logo.png", "logo.png", "", "", ""}}},
		"staged":            {script: committed + "echo 6 >> a.go; git add a.go; echo 7 >> a.go", options: DiffOptions{Staged: true}, want: grown},
		"a hook's index": {
			script:  committed + "echo 6 >> a.go; cp .git/index .git/next; GIT_INDEX_FILE=.git/next git add a.go",
			options: DiffOptions{Staged: true, IndexFile: ".git/next"}, want: grown,
		},
		"no commit":         {script: "git init -q; echo a > a.go", want: []Edit{{"", "a.go", "", "a\n", ""}}},
		"no commit, staged": {script: "git init -q; echo a > a.go; git add -A", options: DiffOptions{Staged: true}, want: []Edit{{"", "a.go", "", "a\n", ""}}},
		"no commit, a base": {script: "git init -q", options: DiffOptions{Base: "main"}, refusal: "no commit yet"},
		"no git":            {script: "echo a > a.go", refusal: "nothing to compare with"},
		"a base that went on": {
			script:  committed + "git branch work; echo b > b.go; git add -A; git commit -qm 2; git checkout -q work; echo 6 >> a.go; git commit -qam 3",
			options: DiffOptions{Base: "main"}, want: grown,
		},
		"an option as base": {script: committed, options: DiffOptions{Base: "--output=x"}, refusal: "takes one branch"},
		"shallow": {
			script: committed + `echo 6 >> a.go; git commit -qam 2; git clone -q --depth 1 "file://$PWD" clone`, root: "clone",
			options: DiffOptions{Base: "HEAD~1"}, refusal: "git fetch --unshallow",
		},
		"part of a repository": {
			script: committed + "mkdir sub; cp a.go sub; git add -A; git commit -qm 2; echo 6 | tee -a a.go >> sub/a.go", root: "sub", want: grown,
		},
		"an odd file": {script: odd, want: oddGrown},
		"excluded":    {script: excluded, want: unshown},
		"a linked file": {
			script: committed + "ln -s a.go b.go; git add -A; git commit -qm 2; echo 6 >> a.go",
			want:   []Edit{grown[0], {"b.go", "b.go", five, five + "6\n", ""}},
		},
		"a conflict, staged": {
			script:  committed + "git checkout -qb b; echo b > a.go; git commit -qam 2; git checkout -q main; echo c > a.go; git commit -qam 3; ! git merge b",
			options: DiffOptions{Staged: true}, want: []Edit{{OldPath: "a.go", Path: "a.go", Unread: "has a merge conflict"}},
		},
		"the repository's own filter": {script: committed + "echo '* filter=a=b' > .git/info/attributes; git config filter.a=b.clean false; git config filter.a=b.required true; touch -t 200101010000 logo.png"},

		"submodule, untouched": {script: submodule},
		"submodule, edited":    {script: submodule + "echo 6 >> sub/a.go", want: inside},
		"submodule, committed": {script: grownInside, want: inside},
		"submodule, staged":    {script: grownInside + "git add sub; echo 7 >> sub/a.go", options: DiffOptions{Staged: true}, want: inside},
		"submodule, absent": {
			script: grownInside + "git commit -qam 3; git submodule -q deinit -f sub", options: DiffOptions{Base: "HEAD~1"},
			want: []Edit{{OldPath: "sub", Path: "sub", Unread: "is a submodule that has changed and is not checked out"}},
		},
		"a nested clone":      {script: committed + "git clone -q . sub; echo 6 >> sub/a.go", want: inside},
		"a .git that is none": {script: committed + "mkdir -p sub/.git; cp a.go sub; git add -A; git commit -qm 2; echo 6 >> sub/a.go", want: inside},

		"patch, an odd file":        {script: odd + "git diff > .git/p", patch: ".git/p", want: oddGrown},
		"patch, an odd file, plain": {script: odd + "git diff | tail -n +3 > .git/p", patch: ".git/p", want: oddGrown},
		"patch, with a mark":        {script: committed + `echo 6 >> a.go; { printf '\357\273\277'; git diff; } > .git/p`, patch: ".git/p", want: grown},
		"patch, no prefix":          {script: committed + "mkdir sub; cp a.go sub; git add -A; echo 6 >> sub/a.go; git diff --no-prefix > .git/p", patch: ".git/p", want: inside},
		"patch, no prefix, renamed": {
			script: committed + "mkdir sub; mv a.go sub; git add -A; git commit -qm 2; git mv sub/a.go sub/b.go; echo 6 >> sub/b.go; git diff --no-prefix HEAD > .git/p",
			patch:  ".git/p", want: []Edit{{"sub/a.go", "sub/b.go", five, five + "6\n", ""}},
		},
		"patch, padded":      {script: committed + `echo 6 >> a.go; git diff | sed 's/$/ /' > .git/p`, patch: ".git/p", refusal: "does not fit a.go"},
		"patch, mailed":      {script: committed + "echo 6 >> a.go; git commit -qam 2; git format-patch -1 --stdout > .git/p", patch: ".git/p", want: grown},
		"patch, excluded":    {script: excluded + "git diff > .git/p", patch: ".git/p", want: unshown},
		"patch, applied":     {script: committed + "echo 6 >> a.go; git diff > .git/p", patch: ".git/p", want: grown},
		"patch, not applied": {script: committed + "echo 6 >> a.go; git diff > .git/p; git checkout -q .", patch: ".git/p", want: grown},
		"patch, overtaken":   {script: committed + "echo 6 >> a.go; git diff > .git/p; echo other > a.go", patch: ".git/p", want: grown},
		"patch, no context":  {script: committed + "echo 6 >> a.go; git diff -U0 > .git/p", patch: ".git/p", want: grown},
		"patch, coloured":    {script: committed + "echo 6 >> a.go; git diff --color > .git/p", patch: ".git/p", want: grown},
		"patch, CRLF":        {script: committed + `echo 6 >> a.go; git diff | perl -pe 's/\n/\r\n/' > .git/p`, patch: ".git/p", want: grown},
		"patch, plain":       {script: committed + "echo 6 >> a.go; git diff | tail -n +3 > .git/p", patch: ".git/p", want: grown},
		"patch, rename":      {script: committed + "git mv a.go b.go; git diff HEAD > .git/p", patch: ".git/p", want: []Edit{{"a.go", "b.go", five, five, ""}}},
		"patch, binary":      {script: committed + `printf '\0\2' > logo.png; git diff > .git/p`, patch: ".git/p", want: []Edit{{"logo.png", "logo.png", "", "", ""}}},
		"patch, empty":       {script: "touch p", patch: "p"},
		"patch, prose":       {script: "echo hello > p", patch: "p", refusal: "no unified diff"},
		"patch, misfit":      {script: `echo x > a.go; printf -- '--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-y\n+z\n' > p`, patch: "p", refusal: "does not fit a.go"},
		"patch, outside":     {script: `printf -- '--- ../a.go\n+++ ../a.go\n@@ -1 +1 @@\n-y\n+z\n' > p`, patch: "p", refusal: "outside the repository"},
	} {
		t.Run(name, func(t *testing.T) {
			shell := exec.Command("sh", "-ec", c.script)
			shell.Dir = t.TempDir()
			shell.Env = append(shell.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
				"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			if out, err := shell.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			tree, err := Open(filepath.Join(shell.Dir, c.root), Options{Exclude: []string{"left/"}, Links: linkRules})
			if err == nil {
				_, _, err = tree.Changes()
			}
			if err != nil {
				t.Fatal(err)
			}
			c.options.Wanted = func(path string) bool { return strings.HasSuffix(path, ".go") }
			var got []Edit
			if c.patch != "" {
				got, err = tree.ReadPatch(t.Context(), filepath.Join(shell.Dir, c.patch), c.options.Wanted)
			} else {
				got, err = tree.Diff(t.Context(), c.options)
			}
			if refused, ok := errors.AsType[*DiffError](err); (err != nil || c.refusal != "") && (!ok || c.refusal == "" || !strings.Contains(refused.Message, c.refusal)) {
				t.Fatalf("got the error %v, want %q", err, c.refusal)
			}
			for i, e := range got {
				got[i].Unread = e.Unread[:strings.IndexAny(e.Unread+";", ",;")]
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDifferingLooksInsideNestedRepositories(t *testing.T) {
	p := newProject(t, "same.go", "edited.go")
	p.git("init", "-q")
	p.commit()
	p.git("clone", "-q", ".", "sub")
	for _, file := range []string{"edited.go", "new.go", "sub/edited.go"} {
		p.write(file, "x")
	}
	tree := p.open(Options{})
	p.expect(tree, "edited.go new.go same.go sub/edited.go sub/same.go")
	differs, err := tree.Differing(t.Context(), "HEAD")
	p.check(err)
	for _, file := range tree.Files() {
		if differs[file] == strings.HasSuffix(file, "same.go") {
			t.Errorf("%s differs: %t", file, differs[file])
		}
	}
	if _, err := tree.Differing(t.Context(), "--output=x"); err == nil {
		t.Error("an option passed for a commit")
	}
}
