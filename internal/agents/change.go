package agents

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/sextant-nav/sextant/internal/userfile"
)

// A Change is what happens to one file.
type Change struct {
	// Path is relative to the project, or starts with "~/" or "/".
	Path   string `json:"path"`
	Action Action `json:"action"`
	// Diff is in the unified format.
	Diff string `json:"diff"`

	file *userfile.File
	text string
	mode fs.FileMode
	// removals undo the edits that led to text.
	removals []func(string) (string, error)
	// keep is set for a file that stays although it is empty.
	keep bool
}

// An Action is the kind of a Change.
type Action string

// The actions.
const (
	Create Action = "create"
	Update Action = "update"
	Delete Action = "delete"
)

func (c *Change) describe() {
	before, after := c.Path, c.Path
	switch {
	case !c.file.Exists():
		c.Action, before = Create, os.DevNull
	case c.text == "" && !c.keep:
		c.Action, after = Delete, os.DevNull
	default:
		c.Action = Update
	}
	c.Diff = string(diff.Diff(before, []byte(c.file.Text), after, []byte(c.text)))
}

// Apply makes the changes. One that fails becomes a problem.
func (o *Outcome) Apply() {
	o.Changes = slices.DeleteFunc(o.Changes, func(c *Change) bool {
		var err error
		if c.Action != Delete {
			err = c.file.Write(c.text, c.mode)
		} else if err = os.Remove(c.file.Path); err == nil {
			o.removeEmptyFolders(filepath.Dir(c.file.Path))
		}
		if err != nil {
			o.Problems = append(o.Problems, fmt.Sprintf("%s was left alone: %v", c.Path, err))
		}
		return err != nil
	})
	if err := o.ledger.save(); err != nil {
		o.Notes = append(o.Notes, fmt.Sprintf("--remove may also drop what is empty now, since %v", err))
	}
}

// removeEmptyFolders goes up from folder until it meets one that is not empty, or was there before.
func (o *Outcome) removeEmptyFolders(folder string) {
	for folder != o.options.Root && folder != o.options.Home && !slices.Contains(o.ledger.Folders, folder) && os.Remove(folder) == nil {
		folder = filepath.Dir(folder)
	}
}
