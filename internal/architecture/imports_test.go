package architecture

import (
	"slices"
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
)

func TestAnImportBelongsToTheNearestManifestThatListsIt(t *testing.T) {
	im := &Imports{Requirements: []lang.Requirement{{Manifest: "Cargo.toml", Name: "log"}, {Manifest: "own/Cargo.toml", Name: "log"}}}
	for _, path := range []string{"main.rs", "own/lib.rs", "other/lib.rs"} {
		im.All = append(im.All, Import{File: &fact.File{Path: path}, Link: lang.Link{Origin: lang.External, Name: "log"}})
	}
	for r, want := range map[lang.Requirement][]string{
		im.Requirements[0]: {"main.rs", "other/lib.rs"},
		im.Requirements[1]: {"own/lib.rs"},
		{Manifest: "Cargo.toml", Name: "log", Kind: lang.WorkspaceRequirement}: {"main.rs", "own/lib.rs", "other/lib.rs"},
	} {
		var got []string
		for _, user := range im.Users(r) {
			got = append(got, user.File.Path)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v is used by %v, want %v", r, got, want)
		}
	}
}
