package index_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

// file returns a file that declares one function, which calls others.
func file(path, name string, callees ...string) *fact.File {
	f := &fact.File{Path: path, Language: "go", Source: name + " " + strings.Join(callees, " ")}
	f.Hash = fact.Hash(f.Source)
	f.Decls = []fact.Decl{{ID: fact.NewID("go", "p", name), Name: name, Span: fact.NewSpan(0, len(f.Source)), NameSpan: fact.NewSpan(0, len(name))}}
	at := len(name) + 1
	for _, callee := range callees {
		f.Sites = append(f.Sites, fact.Site{
			Span: fact.NewSpan(at, at+len(callee)), Name: callee, Role: fact.RoleCall,
			Meaning: fact.Meaning{State: fact.Resolved, Targets: []fact.Target{{ID: fact.NewID("go", "p", callee)}}},
		})
		at += len(callee) + 1
	}
	f.Arrange()
	return f
}

func open(t *testing.T, dir string, disk vfs.FS) *index.Store {
	t.Helper()
	s, err := index.Open(dir, index.Options{FS: disk, CacheBytes: 4096})
	assert.NoError(t, err)
	return s
}

// contents verifies a store, and describes each of its files.
func contents(t *testing.T, s *index.Store) map[string]string {
	t.Helper()
	snapshot := s.Snapshot()
	defer snapshot.Close()
	if problems := snapshot.Verify(); len(problems) > 0 {
		t.Fatal(problems)
	}
	found := map[string]string{}
	for _, e := range snapshot.Entries() {
		f := snapshot.File(e.Path)
		found[e.Path] = fmt.Sprint(f.Source, f.Pending() > 0)
	}
	return found
}

// randomBatch returns a batch, and applies it to a model of the store.
func randomBatch(r *rand.Rand, model map[string]string) *index.Batch {
	var b index.Batch
	name := func() string { return fmt.Sprint("f", r.IntN(9)) }
	for _, n := range r.Perm(8)[:3] {
		switch path := fmt.Sprintf("%d.go", n); r.IntN(4) {
		case 0:
			b.Delete(path)
			delete(model, path)
		case 1:
			if b.Unsettle(path); model[path] != "" {
				model[path] = strings.Replace(model[path], "false", "true", 1)
			}
		default:
			f := file(path, name(), name(), name())
			b.Put(f)
			model[path] = fmt.Sprint(f.Source, false)
		}
	}
	return &b
}

func TestReplacingAFileLeavesNoKeyBehind(t *testing.T) {
	s := open(t, "store", vfs.NewMem())
	defer func() { assert.NoError(t, s.Close()) }()
	var first, second index.Batch
	first.Put(file("a.go", "A", "X"))
	first.Put(file("b.go", "B", "X", "XY"))
	assert.NoError(t, s.Commit(&first))
	before := s.Snapshot()
	defer before.Close()
	second.Put(file("a.go", "A", "Y"))
	assert.NoError(t, s.Commit(&second))
	after := s.Snapshot()
	defer after.Close()
	if got := before.Paths(index.Uses, "go p X"); !slices.Equal(got, []string{"a.go", "b.go"}) {
		t.Errorf("the older snapshot has %v", got)
	}
	if got := after.Paths(index.Uses, "go p X"); !slices.Equal(got, []string{"b.go"}) {
		t.Errorf("the newer snapshot has %v", got)
	}
}

func TestACrashAtEveryWriteLeavesSomeCommittedState(t *testing.T) {
	memory := vfs.NewCrashableMem()
	var mu sync.Mutex
	var crashes []*vfs.MemFS
	crashRandom := rand.New(rand.NewPCG(1, 1))
	disk := errorfs.Wrap(memory, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite {
			mu.Lock()
			defer mu.Unlock()
			crashes = append(crashes, memory.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * (len(crashes) % 3), RNG: crashRandom}))
		}
		return nil
	}))
	s := open(t, "store", disk)
	r := rand.New(rand.NewPCG(2, 2))
	model := map[string]string{}
	states := []map[string]string{{}}
	for i := range 24 {
		assert.NoError(t, s.Commit(randomBatch(r, model)))
		states = append(states, maps.Clone(model))
		if got := contents(t, s); !maps.Equal(got, model) {
			t.Fatalf("after batch %d: %v, want %v", i, got, model)
		}
		if i%3 == 0 {
			assert.NoError(t, s.Flush())
		}
	}
	assert.NoError(t, s.Compact(t.Context()))
	assert.NoError(t, s.Close())
	crashes = append(crashes, memory.CrashClone(vfs.CrashCloneCfg{}))

	var got map[string]string
	for i, crashed := range crashes {
		s := open(t, "store", crashed)
		got = contents(t, s)
		assert.NoError(t, s.Close())
		if !slices.ContainsFunc(states, func(state map[string]string) bool { return maps.Equal(state, got) }) {
			t.Fatalf("crash %d left %v, which was never committed", i, got)
		}
	}
	if len(crashes) < 50 || !maps.Equal(got, model) {
		t.Errorf("%d crashes; after the last the store has %v, want %v", len(crashes), got, model)
	}
}

// fillingDisk fails every write that needs room, once room writes were made.
func fillingDisk(memory vfs.FS, room *atomic.Int64) vfs.FS {
	return errorfs.Wrap(memory, errorfs.InjectorFunc(func(op errorfs.Op) error {
		switch op.Kind {
		case errorfs.OpCreate, errorfs.OpFileWrite, errorfs.OpFileSync, errorfs.OpFileSyncData:
			if op.Path != "store/data" && room.Add(-1) < 0 {
				return syscall.ENOSPC
			}
		}
		return nil
	}))
}

func TestAFullDiskLeavesAStoreThatOpens(t *testing.T) {
	for writes := range int64(12) {
		memory := vfs.NewMem()
		var room atomic.Int64
		room.Store(1 << 30)
		s := open(t, "store", fillingDisk(memory, &room))
		r, model := rand.New(rand.NewPCG(3, 3)), map[string]string{}
		states := []map[string]string{{}}
		room.Store(writes)
		var err error
		for err == nil {
			if err = s.Commit(randomBatch(r, model)); err == nil {
				states, err = append(states, maps.Clone(model)), s.Flush()
			}
		}
		if !errors.Is(err, index.ErrDiskFull) || !errors.Is(s.Close(), index.ErrDiskFull) {
			t.Fatalf("room for %d writes: %v", writes, err)
		}
		s = open(t, "store", memory)
		got := contents(t, s)
		assert.NoError(t, s.Close())
		if !slices.ContainsFunc(states, func(state map[string]string) bool { return maps.Equal(state, got) }) {
			t.Errorf("room for %d writes left %v, which was never committed", writes, got)
		}
	}
}

func TestAStoreRecoversWhenRoomIsMade(t *testing.T) {
	var room atomic.Int64
	room.Store(1 << 30)
	s := open(t, "store", fillingDisk(vfs.NewMem(), &room))
	var b index.Batch
	b.Put(file("a.go", "A"))
	assert.NoError(t, s.Commit(&b))
	room.Store(0)
	if err := s.Flush(); !errors.Is(err, index.ErrDiskFull) {
		t.Fatalf("flushing to a full disk: %v", err)
	}
	for room.Store(1 << 30); s.Flush() != nil; {
		time.Sleep(10 * time.Millisecond)
	}
	if got := contents(t, s); len(got) != 1 {
		t.Errorf("the store has %v", got)
	}
	assert.NoError(t, s.Close())
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, nil)
	if _, err := index.Open(dir, index.Options{}); !errors.Is(err, index.ErrLocked) {
		t.Errorf("opening twice: %v", err)
	}
	assert.NoError(t, s.Close())

	listing := func() (files []string) {
		assert.NoError(t, filepath.Walk(dir, func(path string, info os.FileInfo, err error) error {
			files = append(files, fmt.Sprint(path, info.Size(), info.ModTime()))
			return err
		}))
		return files
	}
	assert.NoError(t, os.WriteFile(filepath.Join(dir, "FORMAT"), fmt.Append(nil, index.Format+1), 0o600))
	before := listing()
	if _, err := index.Open(dir, index.Options{}); !errors.Is(err, index.ErrNewerFormat) {
		t.Errorf("opening a newer format: %v", err)
	}
	if !slices.Equal(before, listing()) {
		t.Error("the newer store was touched")
	}
}
