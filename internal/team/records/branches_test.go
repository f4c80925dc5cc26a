package records

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// nth returns a commit of a history without branches. A shallow checkout knows its time, and no ancestors.
func nth(n int, shallow bool) Commit {
	c := Commit{Hash: fmt.Sprintf("%040d", n)}
	if shallow {
		c.Made.Time = time.Unix(int64(1000+n), 0)
	}
	for i := n - 1; i > 0 && !shallow; i-- {
		c.Ancestors = append(c.Ancestors, fmt.Sprintf("%040d", i))
	}
	return c
}

func TestABranchNeverMovesBack(t *testing.T) {
	ctx := t.Context()
	db := must(Open(ctx, t.TempDir(), ""))
	defer func() { _ = db.Close() }()
	token, _, err := db.CreateToken(ctx, "acme", "", []string{ScopeAdmin})
	must(0, err)
	for seed := range uint64(6) {
		random, name := rand.New(rand.NewPCG(seed, 0)), fmt.Sprint("repo", seed)
		// Each commit is uploaded twice. Builds start after their upload, and end in any order.
		var ending []func()
		var repo Repository
		served := ""
		endOne := func() {
			i := random.IntN(len(ending))
			ending[i]()
			ending = append(ending[:i], ending[i+1:]...)
			now := must(db.Revision(ctx, repo.ID, "main")).Commit
			if now < served {
				t.Errorf("seed %d: main went from %s to %s", seed, served, now)
			}
			served = now
		}
		const commits = 4
		for _, n := range random.Perm(2 * commits) {
			c, key := nth(n/2+1, seed%2 == 0), NewID().String()
			must(0, db.Expect(ctx, key))
			must(db.AddUpload(ctx, token.Org, Upload{ID: NewID(), Repository: name, Kind: Bundle, SHA256: key, Key: key}, c, "main"))
			repo = must(db.Repository(ctx, token.Org, name))
			c, uploads, err := db.StartBuild(ctx, repo.ID, c.Hash)
			must(0, err)
			ending = append(ending, func() {
				built := Index{Key: key + "-index", Size: int64(len(uploads)), Level: LevelExact}
				must(0, db.Expect(ctx, built.Key, built.BundleKey()))
				must(0, db.Publish(ctx, repo.ID, c, Outcome{Index: built}))
			})
			if random.IntN(2) == 0 {
				endOne()
			}
		}
		for len(ending) > 0 {
			endOne()
		}
		if served != nth(commits, false).Hash {
			t.Errorf("seed %d: main ends at %s", seed, served)
		}
		for _, c := range must(db.Commits(ctx, repo.ID, commits)) {
			if c.Size != 2 {
				t.Errorf("seed %d: the index of %s has %d of its uploads", seed, c.Hash, c.Size)
			}
		}
	}
}

func TestWhichCommitAnswers(t *testing.T) {
	at := func(n int, level string, missing int, age time.Duration) *Commit {
		c := nth(n, false)
		c.Level, c.Missing, c.Created = level, missing, after(-age)
		return &c
	}
	for name, c := range map[string]struct {
		served, next *Commit
		want         bool
	}{
		"syntax after syntax":       {at(1, LevelSyntax, 1, 0), at(2, LevelSyntax, 2, 0), true},
		"syntax after exact":        {at(1, LevelExact, 0, 0), at(2, LevelSyntax, 1, 0), false},
		"exact before syntax":       {at(2, LevelSyntax, 1, 0), at(1, LevelExact, 0, 0), true},
		"a part after the whole":    {at(1, LevelExact, 0, 0), at(2, LevelExact, 1, 0), false},
		"a part that stays alone":   {at(1, LevelExact, 0, 0), at(2, LevelExact, 1, 2*partsWait), true},
		"as many parts as before":   {at(1, LevelExact, 1, 0), at(2, LevelExact, 1, 0), true},
		"the whole before the part": {at(2, LevelExact, 1, 0), at(1, LevelExact, 0, 0), false},
	} {
		if c.next.supersedes(c.served) != c.want {
			t.Errorf("%s: %v", name, !c.want)
		}
	}
}

func TestAMergedBranchDoesNotAnswerForMain(t *testing.T) {
	ctx := t.Context()
	db := must(Open(ctx, t.TempDir(), ""))
	defer func() { _ = db.Close() }()
	token, _, err := db.CreateToken(ctx, "acme", "", []string{ScopeAdmin})
	must(0, err)
	add := func(branch string, c Commit, build bool) Revision {
		key := NewID().String()
		built := Index{Key: key + "-index", Level: LevelExact}
		must(0, db.Expect(ctx, key, built.Key, built.BundleKey()))
		must(db.AddUpload(ctx, token.Org, Upload{ID: NewID(), Repository: "shop", Key: key}, c, branch))
		repo := must(db.Repository(ctx, token.Org, "shop"))
		if c.Generation = 1; build {
			must(0, db.Publish(ctx, repo.ID, c, Outcome{Index: built}))
		}
		return must(db.Revision(ctx, repo.ID, "main"))
	}
	root, main, topic, merge := nth(1, true), nth(2, true), nth(3, true), nth(4, true)
	main.Ancestors, topic.Ancestors, merge.Ancestors = Words{root.Hash}, Words{root.Hash}, Words{topic.Hash, main.Hash, root.Hash}
	add("main", main, true)
	add("topic", topic, true)
	if v := add("main", merge, false); v.Commit != main.Hash || v.Behind != 2 {
		t.Errorf("while the merge is built, main is at %+v", v)
	}
}
