package agents

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/sextant-nav/sextant/internal/userfile"
)

// A ledger makes removal exact. Removal drops whatever it leaves empty, and can't tell an object, file
// or folder that was made for Sextant from one that was there and empty. So those few are noted when
// they are filled. Without its ledger, as in a teammate's clone, a removal differs only in them.
type ledger struct {
	// Files are by path.
	Files   map[string]original `json:"files,omitempty"`
	Folders []string            `json:"folders,omitempty"`

	path    string
	changed bool
}

// An original is the text that a file had, if removal leads to Stripped. Both are bytes, since they
// need not be UTF-8.
type original struct {
	Text     []byte `json:"text"`
	Stripped []byte `json:"stripped"`
}

func readLedger(path string) *ledger {
	l := &ledger{path: path, Files: map[string]original{}}
	if data, err := os.ReadFile(path); err == nil && (json.Unmarshal(data, l) != nil || l.Files == nil) {
		l.Files = map[string]original{}
	}
	return l
}

// remember notes what undoing an addition would not bring back.
func (l *ledger) remember(c *Change) {
	if !c.file.Exists() {
		folder := filepath.Dir(c.file.Path)
		for !exists(folder) {
			folder = filepath.Dir(folder)
		}
		if entries, err := os.ReadDir(folder); err == nil && len(entries) == 0 && !slices.Contains(l.Folders, folder) {
			l.Folders, l.changed = append(l.Folders, folder), true
		}
		l.forget(c.file.Path)
		return
	}
	strip := func(text string) string {
		for _, remove := range c.removals {
			if next, err := remove(text); err == nil {
				text = next
			}
		}
		return text
	}
	before, stripped := c.file.Text, strip(c.text)
	if wasUnwired := strip(before) == before; wasUnwired && (stripped != before || before == "") {
		l.Files[c.file.Path], l.changed = original{[]byte(before), []byte(stripped)}, true
	}
}

// restore completes a removal, if the file has had no other change.
func (l *ledger) restore(c *Change) {
	if was, noted := l.Files[c.file.Path]; noted && string(was.Stripped) == c.text {
		c.text, c.keep = string(was.Text), true
		l.forget(c.file.Path)
	}
}

func (l *ledger) forget(path string) {
	if _, noted := l.Files[path]; noted {
		delete(l.Files, path)
		l.changed = true
	}
}

func (l *ledger) save() error {
	if !l.changed {
		return nil
	}
	data, err := json.Marshal(l)
	if err != nil {
		return err
	}
	file, err := userfile.Read(l.path)
	if err != nil {
		return err
	}
	return file.Write(string(data), 0o600) // an agent's settings can hold keys
}
