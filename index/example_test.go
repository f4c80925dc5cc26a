package index_test

import (
	"fmt"
	"log"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/sextant-nav/sextant/index"
	"github.com/sextant-nav/sextant/index/fact"
)

func Example() {
	store, err := index.Open("index", index.Options{FS: vfs.NewMem()})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = store.Close() }()

	get := fact.NewID("go", "net/http", "Get")
	f := &fact.File{Path: "main.go", Language: "go", Source: "package main\n\nvar r, err = http.Get(url)\n"}
	f.Hash = fact.Hash(f.Source)
	f.Sites = fact.Sites{{
		Span: fact.NewSpan(32, 35), Name: "Get", Role: fact.RoleCall,
		Meaning: fact.Meaning{State: fact.Resolved, Targets: []fact.Target{{ID: get}}},
	}}
	f.Arrange()
	var batch index.Batch
	batch.Put(f)
	if err := store.Commit(&batch); err != nil {
		log.Fatal(err)
	}

	snapshot := store.Snapshot()
	defer snapshot.Close()
	for _, path := range snapshot.Paths(index.Uses, string(get)) {
		f := snapshot.File(path)
		for _, site := range f.Sites {
			if site.Means(get) {
				fmt.Println(path, f.Lines().Line(site.Start), site.Use())
			}
		}
	}
	// Output: main.go 3 call
}
